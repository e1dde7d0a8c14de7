"""Gathers the question browser's data. A case is one answer, or one pair, on one turn, with its verdicts."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from judgebench.analysis.account import Scope
from judgebench.analysis.estimator import grouped
from judgebench.analysis.marks import apply_rubric_rules, grouped_criterion
from judgebench.messages import Phrases, section
from judgebench.records import Answer, Judgment, Material, sample_name, try_name
from judgebench.report.criteria import leading_marker
from judgebench.report.examples import outcomes_shown
from judgebench.report.html.templates import script_json
from judgebench.report.html.verdicts import Verdict, check_name, verdicts
from judgebench.report.material import material_of
from judgebench.report.result import RunResult

MOST_BYTES = 4_800_000
_LONGEST_TEXT = 20_000
# Roughly what the JSON of a question and its turn takes, beside its texts and cases.
_QUESTION_BYTES = 150
_OUTCOMES = {False: "unmet", None: "unjudged", True: "met"}
_INTEREST = {"unmet": 4, "unjudged": 3}


class Case(NamedTuple):
    question: str
    turn: int
    models: tuple[str, ...]


class _Texts:
    """Collects the page's texts, so that each is embedded once and referred to by its position."""

    def __init__(self) -> None:
        self.positions: dict[str, int] = {}
        self.size = 0

    def add(self, text: str | None) -> int:
        text = text or ""
        if len(text) > _LONGEST_TEXT:
            # A judge's verdict comes last, so the middle goes.
            text = f"{text[: _LONGEST_TEXT // 2]}\n[…]\n{text[-_LONGEST_TEXT // 2 :]}"
        if text not in self.positions:
            self.positions[text] = len(self.positions)
            self.size += len(script_json(text).encode()) + 1
        return self.positions[text]


def _with_tries_apart(result: RunResult) -> RunResult:
    """Lists each try as a case of its own, since that is what is counted. In pairs, a try is shown as another model."""
    if any(j.opponent for j in result.judgments):
        judgments = [
            j.on(
                model=sample_name(j.model, j.sample), opponent=j.opponent and sample_name(j.opponent, j.opponent_sample)
            )
            if j.sample or j.opponent_sample
            else j
            for j in result.judgments
        ]
        answers = [replace(a, model=sample_name(a.model, a.sample)) if a.sample else a for a in result.answers]
        return replace(result, answers=answers, judgments=judgments)
    tries = dict.fromkeys([(a.question_id, a.model, a.sample) for a in result.answers])
    tries |= dict.fromkeys((j.question_id, j.model, j.sample) for j in result.judgments if j.question_id)
    open_ended, names = {question.id for question in result.questions if question.open_ended}, {}
    by_case = grouped(list(tries), lambda attempt: attempt[0])
    for case, case_tries in by_case.items():
        # Tries in which the user says different things cannot stand under the same turns.
        by_model = case in open_ended and len({model for _, model, _ in case_tries}) > 1
        numbered = any(sample for _, _, sample in case_tries)
        for _, model, sample in case_tries:
            names[case, model, sample] = (try_name(case, sample) if numbered else case) + f" · {model}" * by_model
    if all(name == case for (case, _, _), name in names.items()):
        return result

    def of_tries(case: str) -> list[str]:
        return list(dict.fromkeys(names[attempt] for attempt in by_case.get(case, ()))) or [case]

    return replace(
        result,
        questions=[replace(question, id=name) for question in result.questions for name in of_tries(question.id)],
        answers=[replace(a, question_id=names[a.question_id, a.model, a.sample], sample=0) for a in result.answers],
        judgments=[
            j.on(question_id=names[j.question_id, j.model, j.sample], sample=0) if j.question_id else j
            for j in result.judgments
        ],
        scope=Scope(
            **{kind: [name for case in ids for name in of_tries(case)] for kind, ids in vars(result.scope).items()}
        ),
    )


def _judgments_by_case(result: RunResult) -> dict[Case, list[Judgment]]:
    cases: dict[Case, list[Judgment]] = defaultdict(list)
    for j in apply_rubric_rules(result.judgments):
        if j.question_id is not None:
            models = (j.model,) if j.opponent is None else tuple(sorted((j.model, j.opponent)))
            cases[Case(j.question_id, j.turn, models)].append(j)
    # A turn with no verdict of its own is shown on the way to a later one that has.
    judged = {(case.question, n, model) for case in cases for model in case.models for n in range(1, case.turn + 1)}
    for answer in result.answers:
        if (answer.question_id, answer.turn, answer.model) not in judged:
            cases[Case(answer.question_id, answer.turn, (answer.model,))] = []
    return dict(cases)


class _Cases:
    def __init__(self, result: RunResult, say: Phrases) -> None:
        self.say = say
        self.judgments = _judgments_by_case(result)
        self.answers = {(answer.question_id, answer.turn, answer.model): answer for answer in result.answers}
        self.questions = {question.id: question for question in result.questions}
        marker = leading_marker(result)
        # By model and question, as the case pass rate counts them.
        cases = outcomes_shown(result, marker.marks if marker else ())
        self.outcomes = {(case.model, case.question_id): _OUTCOMES[passed] for case, passed in cases}
        self.critical = set(result.scope.critical)
        self.verdicts = cache(self._verdicts)
        self.texts = _Texts()
        self.shown: dict[str, dict[str, Any]] = {}

    def _verdicts(self, case: Case) -> list[Verdict]:
        sides = case.models if len(case.models) > 1 else ()
        grades = [self.judgments.get(Case(case.question, case.turn, (model,)), []) for model in sides]
        return verdicts(self.judgments[case], grades, self.say)

    def outcome(self, case: Case) -> str | None:
        return self.outcomes.get((case.models[0], case.question)) if len(case.models) == 1 else None

    def _interest(self, case: Case, judges: bool) -> int:
        if interest := _INTEREST.get(self.outcome(case) or ""):
            return interest + len(_INTEREST) * (case.question in self.critical)
        judgments = self.judgments[case]
        answer = self.answers.get((case.question, case.turn, case.models[0]))
        if any(judgment.status == "failed" for judgment in judgments) or (answer and answer.status == "failed"):
            return 2
        if judges and any(judgment.person for judgment in judgments):
            return 2 if any(verdict.disagrees for verdict in self.verdicts(case)) else 1
        return 0

    def by_interest(self) -> list[Case]:
        """Sorts the cases: fails, then errors and disagreements, then what people also rated, then the rest.

        Each group is spread over the questions.
        """
        judges = any(not judgment.person for judgments in self.judgments.values() for judgment in judgments)
        seen: Counter[tuple[int, str, int]] = Counter()
        order = {}
        for case in self.judgments:
            group = (self._interest(case, judges), case.question, case.turn)
            seen[group] += 1
            order[case] = (-group[0], seen[group])
        return sorted(order, key=order.__getitem__)

    def _turn(self, case: Case) -> tuple[dict[str, Any], list[Answer]]:
        """Embeds a case's question and answers, and returns its turn's entry with those answers."""
        known, add = self.questions.get(case.question), self.texts.add
        answers = [answer for model in case.models if (answer := self.answers.get((case.question, case.turn, model)))]
        turns = self.shown[case.question]["turns"]
        if case.turn not in turns:
            wordings = [answer.question for answer in answers] + list(known.turns[case.turn - 1 :] if known else ())
            self.texts.size += _QUESTION_BYTES + len(case.question.encode(errors="replace"))
            text = add(next(filter(None, wordings), None))
            turns[case.turn] = {"text": text, "reference": add(None), "answers": {}, "cases": []}
        for answer in answers:
            flag = "failed" if answer.status == "failed" else "truncated" if answer.truncated else None
            turns[case.turn]["answers"][answer.model] = [add(answer.error or answer.transcript), flag]
        return turns[case.turn], answers

    def show(self, case: Case) -> None:
        known, add, judged = self.questions.get(case.question), self.texts.add, self.judgments[case]
        category = known.category if known else next((j.category for j in judged), None)
        self.shown.setdefault(case.question, {"id": case.question, "category": category, "turns": {}})
        if case.question in self.critical:
            self.shown[case.question]["critical"] = True
        self.texts.size += len(str(category).encode(errors="replace"))
        for earlier in range(1, case.turn):
            self._turn(case._replace(turn=earlier))
        turn, answers = self._turn(case)
        material = material_of(known, answers, judged) if known and answers else Material()
        if reference := material.reference(case.turn):
            turn["reference"] = add(reference)
        # Rows, since keys would take most of the room; static/cases.js names their fields.
        rows = [
            [add(v.rater), int(v.person), v.kind, add(v.label), add(v.winner), int(v.disagrees)]
            + [[add(v.criterion), add(grouped_criterion(v.criterion)), add(v.wording)] if v.is_mark else 0]
            + [[add(heading), add(text)] for heading, text in v.reasons]
            for v in self.verdicts(case)
        ]
        seen = material.columns if any(j.prompt or j.material for j in judged) else ()
        turn["cases"].append([case.models, rows, self.outcome(case), [[add(name), add(text)] for name, text in seen]])
        self.texts.size += len(script_json(turn["cases"][-1]).encode())


def browser_data(result: RunResult, say: Phrases, most_bytes: int = MOST_BYTES) -> dict[str, Any] | None:
    cases = _Cases(_with_tries_apart(result), say)
    if not cases.judgments:
        return None
    shown, ranked = 0, cases.by_interest()
    for case in ranked:
        if cases.texts.size > most_bytes:
            break
        cases.show(case)
        shown += 1
    order = dict.fromkeys([*cases.questions, *(case.question for case in cases.judgments)])
    left_out = {(case.question, case.models): cases.outcome(case) for case in ranked[shown:]}
    return {
        # The model whose try each such name stands for.
        "tries": {sample_name(a.model, a.sample): a.model for a in result.answers if a.sample},
        "check_names": {
            j.criterion: check_name(j.criterion, say) for j in result.judgments if j.is_check and j.criterion
        },
        "marked": bool(cases.outcomes),
        "left_out": {outcome: [*left_out.values()].count(outcome) for outcome in _OUTCOMES.values()},
        "questions": [cases.shown[question] for question in order if question in cases.shown],
        "texts": list(cases.texts.positions),
        "shown": shown,
        "total": len(cases.judgments),
        "words": section(say.language, "page_script"),
    }
