"""Puts cases to one judge model and records its verdicts."""

from collections.abc import Sequence
from dataclasses import replace

from judgebench.identity import content_hash
from judgebench.judging import rubric_marks
from judgebench.judging.cases import Case
from judgebench.judging.forms import FORMS, Verdict
from judgebench.judging.prompt_set import PromptSet
from judgebench.judging.references import with_own_references
from judgebench.models.caller import Caller
from judgebench.models.interface import Model, Reply, Request, Sampling
from judgebench.records import Judgment, Message, Traits, swap

# A judge's other options, which tell it apart only when they are on.
_REMEDIES = {"few_shot", "solve_first", "repeats", "rename_assistants", "factcheck"}
_CUT_OFF = "the judge's reply was cut off (raise judge.max_new_tokens, or use judge.verdict=logprobs)"
_UNREADABLE = "the judge's reply has no readable verdict (a small judge needs judge.verdict=logprobs)"


class Judge:
    def __init__(self, name: str, model_traits: Traits, model: Model, prompts: PromptSet, seed: int) -> None:
        self.name, self.model_traits, self.model, self.prompts, self.seed = name, model_traits, model, prompts, seed
        self.settings = settings = prompts.settings
        self.form = FORMS[settings.mode]
        remedies = settings.model_dump(include=_REMEDIES, exclude_defaults=True)
        self.traits = model_traits | {
            "language": prompts.language,
            "prompts": f"{prompts.name}~{prompts.hash[:6]}",
            "verdict": settings.verdict,
            "references": settings.references,
            "temperature": str(settings.temperature),
            **{name: str(value) for name, value in remedies.items()},
        }

    def using(self, prompts: PromptSet) -> "Judge":
        return Judge(self.name, self.model_traits, self.model, prompts, self.seed)

    def request(self, number: int, messages: tuple[Message, ...], repeat: int = 0, case: Case | None = None) -> Request:
        sampling = Sampling(max_new_tokens=self.settings.max_new_tokens, temperature=self.settings.temperature)
        request = Request(id=number, messages=messages, sampling=sampling, seed=self.seed, sample=repeat)
        criteria = case.criteria if case else ()
        if self.settings.verdict == "text":
            return replace(request, json_schema=rubric_marks.marks_schema(criteria)) if criteria else request
        symbols = rubric_marks.mark_symbols(criteria[0]) if criteria else self.form.symbols
        return replace(request, symbols=symbols, symbol_lead=self.form.leads[self.prompts.language])

    def rate(self, cases: Sequence[Case], caller: Caller) -> list[Judgment]:
        """A judgment for each case, repeat and criterion. A case that cannot be judged fails, and costs no call."""
        checks: list[Judgment] = []
        if self.settings.writes_references:
            cases = with_own_references(cases, self.model, self.settings.max_new_tokens, caller)
        if self.settings.checks_facts_first:
            cases, checks = self._with_findings(cases, caller)
        calls: list[tuple[Case, list[Judgment]]] = []
        requests = []
        for case in self._with_criteria(cases):
            unrated = self._unrated(case)
            messages = self.prompts.messages(case) if unrated.status == "ok" else ()
            for repeat in range(self.settings.repeats):
                if messages:
                    requests.append(self.request(len(calls), messages, repeat, case))
                row = replace(unrated, repeat=repeat, prompt=messages)
                calls.append((case, [replace(row, criterion=c.name, rule=c.rule) for c in case.criteria] or [row]))
        for reply in caller.ask(self.model, requests, f"{self.name} judges"):
            case, rows = calls[reply.id]
            rows[:] = [self._recorded(*each, reply) for each in zip(rows, self._verdicts(case, reply), strict=True)]
        return [row for _, rows in calls for row in rows] + checks

    def _with_criteria(self, cases: Sequence[Case]) -> Sequence[Case]:
        """One call marks a whole rubric, but token probabilities give only one mark a call."""
        if self.prompts.rubric is None:
            return cases
        criteria = self.prompts.rubric.criteria
        groups = [criteria] if self.settings.verdict == "text" else [(criterion,) for criterion in criteria]
        return [replace(case, criteria=group) for case in cases for group in groups]

    def _with_findings(self, cases: Sequence[Case], caller: Caller) -> tuple[list[Case], list[Judgment]]:
        """Checks each answer alone, once however many pairs it is in."""
        alone = {(c.question.id, c.turn, side[-1].model): replace(c, sides=(side,)) for c in cases for side in c.sides}
        checker = self.using(self.prompts.with_settings(self.settings.for_fact_checks()))
        checks = dict(zip(alone, checker.rate(list(alone.values()), caller), strict=True))
        informed = [
            replace(c, checks=tuple(checks[c.question.id, c.turn, side[-1].model] for side in c.sides)) for c in cases
        ]
        return informed, list(checks.values())

    def _unrated(self, case: Case) -> Judgment:
        first, last = case.sides[0][-1], case.sides[-1][-1]
        judgment = Judgment(
            rater=self.name,
            rater_traits=self.traits,
            mode=self.settings.mode,
            question_id=case.question.id,
            question_hash=content_hash(case.question.turns + case.question.unasked),
            turn=case.turn,
            category=case.question.category,
            model=first.model,
            model_traits=first.traits,
            opponent=last.model if case.is_pair else None,
            opponent_traits=last.traits if case.is_pair else {},
            one_order=case.is_pair,
        )
        if answer := case.failed_answer:
            error = f"{answer.model} gave no answer: {answer.error}"
            return replace(judgment, status="failed", failed_stage="generation", error=error)
        if self.settings.writes_references and case.reference is None:
            return _failed(judgment, "the judge could not write a reference")
        if check := next((check for check in case.checks if check.status == "failed"), None):
            return _failed(judgment, f"the fact check failed: {check.error}")
        return judgment

    def _verdicts(self, case: Case, reply: Reply) -> Sequence[Verdict | None]:
        chances = reply.symbol_probabilities
        if case.criteria:
            if chances:
                return [rubric_marks.mark_from_chances(case.criteria[0], chances)]
            return rubric_marks.read_marks(reply.text, case.criteria)
        if chances:
            return [self.form.from_chances(chances)]
        # A verdict in the middle of a reply that was cut off may be a quotation or a first thought.
        return [None if reply.truncated and not reply.text.rstrip().endswith("]]") else self.form.from_text(reply.text)]

    def _recorded(self, judgment: Judgment, verdict: Verdict | None, reply: Reply) -> Judgment:
        if reply.error is not None:
            return _failed(replace(judgment, sent=reply.sent), reply.error)
        judgment = replace(judgment, reply=reply.text, sent=reply.sent, **verdict or {})
        if verdict is None:
            return _failed(judgment, _CUT_OFF if reply.truncated else _UNREADABLE)
        return _by_position(judgment) if self.settings.rename_assistants else judgment


def _failed(judgment: Judgment, error: str) -> Judgment:
    return replace(judgment, status="failed", failed_stage="judging", error=error)


def _by_position(judgment: Judgment) -> Judgment:
    """With the assistants renamed, A is the second answer."""
    chances = judgment.probabilities
    return replace(
        judgment, winner=swap(judgment.winner), probabilities=chances and (chances[1], chances[0], chances[2])
    )
