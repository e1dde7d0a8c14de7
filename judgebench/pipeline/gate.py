"""Step 5: the release gate's floors and critical cases. What could not be judged never counts as passed."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from judgebench.analysis.estimator import Estimator, Observation
from judgebench.analysis.figures import CASE_PASS_RATE, SCORE, Figure
from judgebench.analysis.marks import by_case, case_observations, case_outcome
from judgebench.analysis.raters import Rater
from judgebench.credentials import printable
from judgebench.data.questions.columns import CATEGORY, ID, USUAL
from judgebench.data.tables.rows import column_name
from judgebench.errors import CallsFailedError, GateFailedError, InputError, JudgebenchError
from judgebench.messages import Phrases, some_of, worded
from judgebench.pipeline.settings import Critical, GateSettings, RunSettings
from judgebench.records import Estimate, GateState, Kind, Question
from judgebench.report.exports.ci import JUNIT_PROBLEMS, Check, junit
from judgebench.report.numbers import figure
from judgebench.report.result import Measured

State = Literal["failed", "incomplete", "passed"]
_MOST_CASES_NAMED, _MOST_CASES_LISTED = 20, 10


@dataclass(frozen=True)
class Ruling:
    state: State
    name: str
    sentence: str

    @property
    def check(self) -> Check:
        return Check(self.name, JUNIT_PROBLEMS[self.state], [self.sentence], ())


@dataclass(frozen=True)
class Gate:
    """How a run fared at its gate."""

    state: GateState
    # They come before any finding.
    sentences: Sequence[str]
    junit: str
    # To end with, once the run is saved.
    error: JudgebenchError | None


def gate(result: Measured, settings: RunSettings, baseline: str | None) -> Gate | None:
    """None if no gate is set."""
    if not settings.gate.is_set or settings.dry_run:
        return None
    own = [j for j in result.judgments if j.rater == result.rater and not j.person]
    rater, say = Rater(own[0].rater, own[0].mode, own), Phrases(result.language)
    ruled = list(rulings(settings.gate, rater, result.questions, baseline, settings.seed, say))
    cases = list(case_checks(rater))
    if error := gate_error(ruled):
        unpassed = [case for case in cases if case.problem]
        for case in unpassed[:_MOST_CASES_LISTED]:
            error.add_note(printable(f"{case.name}: {'; '.join(case.lines)}"))
        if more := unpassed[_MOST_CASES_LISTED:]:
            error.add_note(say("more_cases", count=len(more)))
    sentences = [ruling.sentence for ruling in sorted(ruled, key=lambda ruling: ruling.state == "passed")]
    return Gate(gravest(ruling.state for ruling in ruled), sentences, junit([r.check for r in ruled], cases), error)


def check_gate(gate: GateSettings, kind: Kind, scale: tuple[float, float], questions: Sequence[Question]) -> None:
    """Before any call."""
    if kind != "mark" and (gate.min_case_pass_rate is not None or gate.critical):
        raise InputError(worded("gate_needs_marks"))
    if kind != "grade" and gate.min_score is not None:
        raise InputError(worded("gate_needs_grades"))
    if gate.min_score is not None and not scale[0] <= gate.min_score <= scale[1]:
        raise InputError(worded("floor_off_the_scale", min_score=gate.min_score, low=scale[0], high=scale[1]))
    if gate.critical:
        critical_ids(gate.critical, questions)


def critical_ids(critical: Critical, questions: Sequence[Question]) -> list[str]:
    def plain(text: str | None) -> str:
        return unicodedata.normalize("NFKC", text or "").strip().casefold()

    name = column_name(critical.column)
    cells = {
        q.id: q.fields.get(
            name,
            q.category if name in CATEGORY + USUAL["category"] else q.id if name in ID + USUAL["question_id"] else None,
        )
        for q in questions
    }
    # A case with a point on each row has a line for each value of its rows.
    lines = {question: set(map(plain, (cell or "").split("\n"))) for question, cell in cells.items()}
    for value in critical.value:
        if not any(plain(value) in own for own in lines.values()):
            there = some_of(filter(None, cells.values())) or worded(
                "critical_column_absent", detail=some_of(["category", *questions[0].fields])
            )
            raise InputError(worded("no_critical_case", column=critical.column, value=value, there=there))
    return [question for question, own in lines.items() if own.intersection(map(plain, critical.value))]


def rulings(
    gate: GateSettings, rater: Rater, questions: Sequence[Question], exempt: str | None, seed: int, say: Phrases
) -> Iterator[Ruling]:
    """Every model but the `exempt` baseline is held to every question, answered or not."""
    check_gate(gate, rater.judgments[0].kind, rater.scale, questions)
    cases, estimator = by_case(rater.verdicts), Estimator(seed)
    for model, own in rater.standings.items():
        if model == exempt:
            continue
        judged = {row.question for row in own}
        missing = [Observation(question.id, None) for question in questions if question.id not in judged]
        if gate.min_case_pass_rate is not None:
            outcomes = [*case_observations([mark for mark in rater.marks if mark.model == model]), *missing]
            found = next(estimator.means(CASE_PASS_RATE, {}, outcomes), None)
            yield _floor(model, CASE_PASS_RATE, found, gate.min_case_pass_rate, say)
        if gate.min_score is not None:
            yield _floor(
                model,
                SCORE,
                next(estimator.means(SCORE, {}, [*own, *missing], scale=rater.scale), None),
                gate.min_score,
                say,
            )
        if gate.critical:
            ids = critical_ids(gate.critical, questions)
            passed = {key: case_outcome(cases[model, key]) if (model, key) in cases else None for key in ids}
            yield _critical(model, passed, say)


def _floor(model: str, measure: Figure, found: Estimate | None, floor: float, say: Phrases) -> Ruling:
    values = {"model": model, "measure": measure.title(say.language), "floor": measure.written(floor)}
    name = f"{model}: {measure.name}"
    if found is None:
        return Ruling("incomplete", name, say("floor_unmeasured", **values))
    lowest = found.bounds[0] if found.bounds else found.value
    state: State = "failed" if round(found.value, 9) < floor else "incomplete" if round(lowest, 9) < floor else "passed"
    shown = {"figure": figure(found), "failed": found.failed, "lowest": measure.written(lowest)}
    return Ruling(state, name, say(f"floor_{state}", **values, **shown))


def _critical(model: str, passed: Mapping[str, bool | None], say: Phrases) -> Ruling:
    failed, unjudged = ([key for key, outcome in passed.items() if outcome is which] for which in (False, None))
    state: State = "failed" if failed else "incomplete" if unjudged else "passed"
    cases = some_of(failed or unjudged, _MOST_CASES_NAMED)
    return Ruling(state, f"{model}: critical", say(f"critical_{state}", model=model, cases=cases, count=len(passed)))


def gravest(states: Iterable[GateState]) -> GateState:
    return min(states, key=list(JUNIT_PROBLEMS).index)


def gate_error(found: Sequence[Ruling]) -> GateFailedError | CallsFailedError | None:
    for state, error in (("failed", GateFailedError), ("incomplete", CallsFailedError)):
        if sentences := [ruling.sentence for ruling in found if ruling.state == state]:
            return error(" ".join(sentences))
    return None


def case_checks(rater: Rater) -> Iterator[Check]:
    """A JUnit test for each case. A grade or a vote has no pass mark, so there only a missing verdict is a problem."""
    cases = by_case(rater.verdicts)
    several = len({model for model, _ in cases}) > 1
    for (model, question), rows in cases.items():
        lines = [": ".join(filter(None, ["×", j.criterion, j.reason])) for j in rows if j.passed is False]
        errors = list(dict.fromkeys(j.error for j in rows if j.error))
        problem = JUNIT_PROBLEMS["failed" if lines else "incomplete" if errors else "passed"]
        yield Check(f"{model}: {question}" if several else f"{question}", problem, lines + errors, ())
