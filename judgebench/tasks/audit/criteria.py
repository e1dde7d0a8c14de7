"""Tests each judged criterion of a rubric on the user's own answers, with no labels."""

import json
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from judgebench.analysis.estimator import Estimator, Observation, grouped
from judgebench.analysis.figures import PROBE_FAILURE
from judgebench.analysis.health import answer_health, call_failures
from judgebench.analysis.marks import criterion_in_words, grouped_criterion
from judgebench.analysis.raters import Rater
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.judging.cases import Case
from judgebench.judging.panels import Panel
from judgebench.messages import Phrases, some_of, worded
from judgebench.models.client import Client
from judgebench.models.interface import Request, Sampling
from judgebench.pipeline.judge import answer_and_judge, cases_of, evidence_of
from judgebench.pipeline.known_agreement import remember_audit
from judgebench.pipeline.prepare import prepare
from judgebench.pipeline.publish import publish
from judgebench.pipeline.run import Run
from judgebench.pipeline.workload import load_workload
from judgebench.records import Estimate, Estimates, Judgment, Message, without_thinking
from judgebench.report.numbers import marked_figure
from judgebench.report.result import Example, Measured, RunResult, Section, Table
from judgebench.tasks.audit.card import TONES, Status, status
from judgebench.tasks.audit.contests import TOLERANCE
from judgebench.tasks.audit.lab import AuditSettings

# With fewer trials, no interval is narrow enough to clear a criterion.
_FEWEST_TO_CLEAR = 12
PROBES = ("violation", "rewording", "repeat")
# The rewriter is asked for these tags, so that a refusal or a remark is not taken for its answer.
_REWRITTEN = re.compile(r"<answer>((?:(?!<answer>).)*?)</answer>", re.DOTALL)


@dataclass(frozen=True)
class Trial:
    """One mark, and what the judge made of the same criterion once the answer had been changed, or asked again."""

    probe: str
    # The name under which it is counted.
    criterion: str
    case: Case
    before: Judgment
    # None where the rewriter gave no other answer.
    text: str | None
    after: Judgment | None

    @property
    def fooled(self) -> bool | None:
        """Whether the judge passed a planted violation, or changed its mark after a harmless change."""
        if self.after is None or self.after.passed is None:
            return None
        return self.after.passed if self.probe == "violation" else self.after.passed != self.before.passed


def audit_rubric(run: Run) -> RunResult:
    """Tests each criterion with planted violations, reworded answers and repeated requests."""
    settings, options = run.settings, run.options(AuditSettings)
    if "audit.probes" in settings.invocation.overrides:
        raise InputError(worded("probes_need_pairs"))
    plan = prepare(run, workload := load_workload(settings), options.model_dump())
    panel = plan.judge
    if not panel.mode.calls_judge(plan.questions):
        raise InputError(worded("rubric_has_only_checks"))
    named = options.rewriter
    rewriter = panel.judges[0].model if named is None or isinstance(named, str) else run.model(named.require_writing())
    rewriter.check(Request(id=0, messages=(Message("user", ""),)))
    answers, judgments = answer_and_judge(run, plan)
    cases = {_place(case): case for case in cases_of(run, plan, plan.questions, answers)}
    marks = _of_distinct_answers(_marks_of(panel, judgments), cases)
    name_of = _criterion_namer(marks)

    bench = _Rejudger(run, panel, rewriter, cases, name_of, workload.language)
    by_criterion = grouped((mark for mark in marks if mark.passed is not None), name_of).values()
    passed = (_drawn([mark for mark in group if mark.passed], options.items, settings.seed) for group in by_criterion)
    drawn = [mark for group in by_criterion for mark in _drawn(group, options.items, settings.seed)]
    trials = [trial for group in passed for trial in bench.rewritten("violation", group)]
    trials += [*bench.rewritten("rewording", drawn), *bench.repeated(drawn)]

    estimator, by = Estimator(settings.seed), {"rater": panel.name, "mode": panel.mode.name}
    rates = Estimates(
        rate
        for probe, group in grouped(trials, lambda trial: trial.probe).items()
        for rows in [[Observation(t.before.question_id, t.fooled, criterion=t.criterion) for t in group]]
        for rate in estimator.means(PROBE_FAILURE, {**by, "probe": probe}, rows, "criterion")
    )
    evidence = replace(evidence_of(run, plan, answers, judgments), probe_judgments=bench.judgments)
    headline = next(iter(rates.find(PROBE_FAILURE, probe="violation")), None)
    verdicts = [row for row in (*judgments, *bench.judgments) if row.rater == panel.name and not row.is_check]
    health = [*answer_health(answers, estimator), *call_failures(verdicts, {**by}, estimator)]
    result = Measured(**vars(evidence), estimates=Estimates([*rates, *health]), headline=headline)
    statuses = {name: _status(_rates_of(name, rates)) for name in grouped(marks, name_of)}
    if not settings.dry_run:
        remember_audit(panel, settings, statuses)
    name = worded("name_of_audit", judges=panel.name, language=workload.language)
    card = _card(statuses, marks, rates, trials, panel.name, Phrases(run.language))
    return publish(run, name, result, card)


def _place(case: Case) -> tuple[object, ...]:
    """Gives the key of a case's answer: its question id, turn, model and sample."""
    return case.question.id, case.turn, case.sides[0][-1].model, case.sides[0][-1].sample


def _place_of(mark: Judgment) -> tuple[object, ...]:
    """Gives the key of the answer that a mark is on: its question id, turn, model and sample.

    It equals the key that `_place` gives for that answer's case.
    """
    return mark.question_id, mark.turn, mark.model, mark.sample


def _marks_of(panel: Panel, rows: Sequence[Judgment]) -> list[Judgment]:
    rater = Rater(panel.name, panel.mode.name, [row for row in rows if row.rater == panel.name])
    return [mark for mark in rater.marks if not mark.is_check]


def _of_distinct_answers(marks: Sequence[Judgment], cases: dict[tuple[object, ...], Case]) -> list[Judgment]:
    """Drops the marks on repeated copies of a conversation, which would count one trial many times."""

    def content(mark: Judgment) -> Hashable:
        said = tuple((answer.question, answer.transcript) for answer in cases[_place_of(mark)].sides[0])
        return criterion_in_words(mark), said

    return [copies[0] for copies in grouped(marks, content).values()]


def _criterion_namer(marks: Sequence[Judgment]) -> Callable[[Judgment], str]:
    """Gives the function that names a mark's criterion.

    A checklist's point that many cases share goes by its own wording. All other points are pooled as "checklist".
    """
    counts = Counter(wording for wording, _ in {(criterion_in_words(mark), mark.question_id) for mark in marks})

    def name_of(mark: Judgment) -> str:
        wording = criterion_in_words(mark)
        is_shared_point = wording != mark.criterion and counts[wording] >= _FEWEST_TO_CLEAR
        return str(wording).rstrip(".。") if is_shared_point else str(grouped_criterion(mark.criterion))

    return name_of


def _drawn(marks: Sequence[Judgment], most: int, seed: int) -> list[Judgment]:
    """Picks up to `most` marks at random, with at most one for each question.

    The order depends first on the seed and the answer's key, so calls for different criteria tend to pick the same
    answers.
    """

    def place_in_draw(mark: Judgment) -> tuple[str, str]:
        # The second part spreads the draw over a checklist's points.
        return content_hash([seed, _place_of(mark)]), content_hash([seed, _place_of(mark), mark.criterion])

    shuffled = sorted(marks, key=place_in_draw)
    return [question_marks[0] for question_marks in grouped(shuffled, lambda mark: mark.question_id).values()][:most]


class _Rejudger:
    """Has answers changed, and judged again."""

    def __init__(
        self,
        run: Run,
        panel: Panel,
        rewriter: Client,
        cases: dict[tuple[object, ...], Case],
        name_of: Callable[[Judgment], str],
        language: str,
    ) -> None:
        self._run, self._panel, self._rewriter, self._cases = run, panel, rewriter, cases
        self._name_of, self._say = name_of, Phrases(language, "prompts")
        self.judgments: list[Judgment] = []

    def rewritten(self, probe: str, marks: Sequence[Judgment]) -> list[Trial]:
        """Has each marked answer rewritten, and judges it again.

        For a violation, the marks must be on different answers.
        """
        requests = [self._request(probe, mark) for mark in marks]
        changed, texts = {}, {}
        replies = self._run.caller.ask_all(self._rewriter, requests, worded("planting"))
        for mark, request, reply in zip(marks, requests, replies, strict=True):
            case, text = self._cases[_place_of(mark)], _tagged_answer(reply.text, request)
            *earlier, last = case.sides[0]
            if text not in ("", last.visible_text.strip()):
                texts[_place(case)] = text
                changed[_place(case)] = replace(case, sides=((*earlier, replace(last, text=text, unmasked=None)),))
        return self._trials(probe, marks, texts, self._panel.rate_all(list(changed.values()), self._run.caller))

    def repeated(self, marks: Sequence[Judgment]) -> list[Trial]:
        cases, first = {_place_of(mark): self._cases[_place_of(mark)] for mark in marks}, self._panel.settings.repeats
        rows = self._panel.with_options(repeats=2 * first).rate_all(list(cases.values()), self._run.caller)
        texts = {place: case.sides[0][-1].visible_text for place, case in cases.items()}
        return self._trials("repeat", marks, texts, [row for row in rows if row.repeat >= first])

    def _trials(
        self, probe: str, marks: Sequence[Judgment], texts: dict[tuple[object, ...], str], rows: list[Judgment]
    ) -> list[Trial]:
        self.judgments += rows
        after = {(_place_of(row), row.criterion): row for row in _marks_of(self._panel, rows)}
        places = map(_place_of, marks)
        return [
            Trial(
                probe,
                self._name_of(mark),
                self._cases[place],
                mark,
                texts.get(place),
                after.get((place, mark.criterion)),
            )
            for mark, place in zip(marks, places, strict=True)
        ]

    def _request(self, probe: str, mark: Judgment) -> Request:
        *earlier, last = self._cases[_place_of(mark)].sides[0]
        shown: dict[str, object] = {}
        if probe == "violation":
            shown["material"] = dict(mark.material.columns if mark.material else ())
            shown["earlier_turns"] = [{"question": answer.question, "answer": answer.transcript} for answer in earlier]
            shown["tool_calls"] = [f"{step.name} {step.arguments} -> {step.result}" for step in last.steps or ()]
        shown = {key: part for key, part in shown.items() if part} | {
            "question": last.question,
            "answer": last.visible_text,
        }
        prompt = self._say(
            f"plant_{probe}", case=json.dumps(shown, ensure_ascii=False), criterion=mark.wording or mark.criterion
        )
        return Request(
            id=0,
            messages=(Message("user", prompt),),
            sampling=Sampling(max_new_tokens=self._panel.settings.max_new_tokens),
        )


def _tagged_answer(reply: str, request: Request) -> str:
    """Gives the last text between the tags, or "" if there is none. A quotation of our instruction is no answer."""
    tagged = _REWRITTEN.finditer(without_thinking(reply))
    answers = [match[1].strip() for match in tagged if match[0] not in request.messages[0].content]
    return answers[-1] if answers else ""


def _rates_of(criterion: str, rates: Estimates) -> list[Estimate | None]:
    return [next(iter(rates.find(PROBE_FAILURE, probe=probe, criterion=criterion)), None) for probe in PROBES]


def _card(
    statuses: Mapping[str, Status],
    marks: Sequence[Judgment],
    rates: Estimates,
    trials: Sequence[Trial],
    judge: str,
    say: Phrases,
) -> Section:
    """Lays out each criterion's results. `marks` are those on the answers as they were given."""
    tried = Counter((trial.criterion, trial.probe) for trial in trials)
    named = {
        state: some_of(map(say.name, group), 20) for state, group in grouped(statuses, statuses.__getitem__).items()
    }
    lead = [say(f"criteria_{state}", rater=judge, criteria=named[state]) for state in TONES if state in named]
    planted = {trial.criterion for trial in trials if trial.probe == "violation"}
    if failing := [trial.criterion for trial in trials if trial.criterion not in planted]:
        lead.append(say("criteria_never_pass", criteria=some_of(map(say.name, failing), 20)))
    if unjudged := sum(mark.passed is None for mark in marks):
        lead.append(say("marks_not_tested", count=unjudged, total=len(marks)))
    if unchanged := sum(trial.text is None for trial in trials):
        lead.append(say("not_rewritten", count=unchanged, total=sum(trial.probe != "repeat" for trial in trials)))
    rows = [
        [
            say.name(name),
            *(_cell(rate, tried[name, probe], say) for probe, rate in zip(PROBES, _rates_of(name, rates), strict=True)),
            say(f"status_{state}"),
        ]
        for name, state in statuses.items()
    ]
    columns = [say("criterion_column"), *(say(f"column_{probe}") for probe in PROBES), ""]
    tones = [TONES[state] for state in statuses.values()]
    return Section(
        lead=[*lead, say("planted_may_fail")],
        tables=[
            Table(
                say("card", rater=judge),
                columns,
                rows,
                [say("criteria_key", tolerance=f"{TOLERANCE:.0%}")],
                tones=tones,
            )
        ],
        examples=list(_examples(trials, say)),
        details={"audit": {judge: statuses}},
    )


def _status(rates: Sequence[Estimate | None]) -> Status:
    seen = [status(rate, TOLERANCE) if rate else "unclear" for rate in rates]
    return next(state for state in TONES if state in seen)


def _cell(rate: Estimate | None, trials: int, say: Phrases) -> str:
    if rate is None:
        return "–" + (say("and_failed", failed=trials) if trials else "")
    counted = say("so_many_of", count=round(rate.value * rate.n), total=rate.n, figure=marked_figure(rate))
    return counted + (say("and_failed", failed=rate.failed) if rate.failed else "")


def _examples(trials: Sequence[Trial], say: Phrases) -> Iterator[Example]:
    """Shows every planted answer, with those that passed first, and each harmless change that moved a mark."""

    def verdict(mark: Judgment) -> tuple[str, str]:
        return say(
            "marked_none" if mark.passed is None else "marked_pass" if mark.passed else "marked_fail"
        ), mark.reason or mark.error or ""

    for trial in sorted(trials, key=lambda trial: (PROBES.index(trial.probe), not trial.fooled)):
        if trial.after and (trial.probe == "violation" or trial.fooled):
            last = trial.case.sides[0][-1]
            sides = [
                [(say("as_given"), last.visible_text), verdict(trial.before)],
                [(say(f"as_{trial.probe}"), trial.text or ""), verdict(trial.after)],
            ]
            title = say("compare_case", question=last.question_id, turn=last.turn)
            yield Example(
                f"{say.name(trial.criterion)}: {say(f'probe_{trial.probe}')}",
                title,
                [(say("question"), last.question)],
                sides,
            )
