"""Step 5: the release gate. It passes only what it has checked, and says what became of every case."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import get_args

from judgebench.analysis.account import CaseResult, State, account, peoples_fails, tally, with_peoples_fails
from judgebench.analysis.estimator import By, grouped
from judgebench.analysis.figures import CASE_PASS_RATE, PASS_K, PASS_RATE, SCORE, Figure, unit_of
from judgebench.analysis.marks import criterion_in_words
from judgebench.analysis.ranking import corrected, upper_limit_from_labels
from judgebench.analysis.raters import Rater
from judgebench.analysis.reliability import chance_all_pass
from judgebench.credentials import printable
from judgebench.data.questions.columns import CATEGORY, ID, USUAL
from judgebench.data.tables.rows import column_name
from judgebench.errors import CallsFailedError, GateFailedError, InputError, JudgebenchError
from judgebench.messages import Phrases, some_of, worded
from judgebench.pipeline.settings import Critical, GateSettings, RunSettings
from judgebench.records import Estimate, Estimates, GateState, Judgment, Kind, Question
from judgebench.report.examples import gate_examples
from judgebench.report.exports.ci import JUNIT_PROBLEMS, Check, case_checks, junit
from judgebench.report.numbers import figure
from judgebench.report.result import Example, Measured
from judgebench.stats.intervals import RATE_SCALE

_MOST_CASES_NAMED, _MOST_CASES_LISTED = 20, 10


@dataclass(frozen=True)
class Ruling:
    """Holds what one part of a gate found. Its sentence gives the reason, but not the verdict."""

    state: GateState
    name: str
    sentence: str

    @property
    def check(self) -> Check:
        return Check(self.name, JUNIT_PROBLEMS[self.state], [self.sentence], ())


@dataclass(frozen=True)
class Gate:
    """Holds the result of a run's gate."""

    state: GateState
    # They come before any finding.
    sentences: Sequence[str]
    junit: str
    # To end with, once the run is saved.
    error: JudgebenchError | None
    examples: Sequence[Example] = ()


def gate(result: Measured, settings: RunSettings, baseline: str | None, failure: Exception | None) -> Gate | None:
    """Rules on the run, if a gate is set. A run that ends in a `failure` cannot pass, whatever was judged before it."""
    if not settings.gate.is_set or settings.dry_run:
        return None
    by_judge = [j for j in result.judgments if j.rater == result.rater and not j.person]
    rater, say = Rater(by_judge[0].rater, by_judge[0].mode, by_judge), Phrases(result.language)
    cases = account(rater.verdicts, result.scope)
    gated = [case for case in cases if case.model != baseline]
    labels = [j for j in result.judgments if j.person]
    faults = peoples_fails(rater.marks, labels)
    ruled = list(rulings(settings.gate, rater, gated, result.estimates, labels, faults, say))
    if failure and gravest(ruling.state for ruling in ruled) == "passed":
        ruled.append(Ruling("incomplete", "run", str(failure)))
    checks = case_checks(with_peoples_fails(cases, faults), say)
    if error := gate_error(ruled, say):
        unpassed = [check for check in checks if check.problem in ("failure", "error")]
        for check in unpassed[:_MOST_CASES_LISTED]:
            error.add_note(printable(f"{check.name}: {'; '.join(check.lines)}"))
        if more := unpassed[_MOST_CASES_LISTED:]:
            error.add_note(say("more_cases", count=len(more)))
    return Gate(
        gravest(ruling.state for ruling in ruled),
        verdict_with_reasons(ruled, say),
        junit([ruling.check for ruling in ruled], checks),
        error,
        # A report on marks leads with its failed cases anyway.
        gate_examples(gated, result.answers, settings.gate.min_score, say) if error and rater.grades else (),
    )


def check_gate(
    gate: GateSettings, kind: Kind, scale: tuple[float, float], questions: Sequence[Question], tries: int
) -> None:
    """Refuses gate settings that this run could not apply, before any call.

    `tries` is the fewest tries that any model has of a case.
    """
    if kind != "mark" and (gate.min_case_pass_rate is not None or gate.min_pass_k is not None or gate.critical):
        raise InputError(worded("gate_needs_marks"))
    if gate.k is not None and gate.min_pass_k is None:
        raise InputError(worded("k_needs_floor"))
    if gate.min_pass_k is not None and tries < max(gate.k or 2, 2):
        raise InputError(worded("pass_k_needs_tries", k=max(gate.k or 2, 2), tries=tries))
    if kind != "grade" and gate.min_score is not None:
        raise InputError(worded("gate_needs_grades"))
    if gate.min_score is not None and not scale[0] <= gate.min_score <= scale[1]:
        raise InputError(worded("floor_off_the_scale", min_score=gate.min_score, low=scale[0], high=scale[1]))
    if gate.critical:
        critical_ids(gate.critical, questions)


def critical_ids(critical: Critical, questions: Sequence[Question]) -> list[str]:
    def plain(text: str | None) -> str:
        return unicodedata.normalize("NFKC", text or "").strip().rstrip(".。").casefold()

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
    for question in questions:
        lines[question.id] |= {plain(turn_fields.get(name)) for turn_fields in question.turn_fields}
    for value in critical.value:
        if not any(plain(value) in cell_lines for cell_lines in lines.values()):
            there = some_of(filter(None, cells.values())) or worded(
                "critical_column_absent", detail=some_of(["category", *questions[0].fields])
            )
            raise InputError(worded("no_critical_case", column=critical.column, value=value, there=there))
    return [question for question, cell_lines in lines.items() if cell_lines.intersection(map(plain, critical.value))]


def rulings(
    gate: GateSettings,
    rater: Rater,
    cases: Sequence[CaseResult],
    estimates: Estimates,
    labels: Sequence[Judgment],
    faults: Sequence[Judgment],
    say: Phrases,
) -> Iterator[Ruling]:
    """Rules on each floor, the critical cases and the must-pass criteria.

    A floor goes by the run's own estimate, and must hold whatever became of the cases that were not judged.
    `faults` are the labels that are fails, and each counts against a critical case or a must-pass criterion.
    """
    for model, models_cases in grouped(cases, lambda case: case.model).items():
        by, labelled = {"model": model} | rater.by, with_peoples_fails(models_cases, faults)
        if gate.min_case_pass_rate is not None:
            rate, floor = next(iter(estimates.find(CASE_PASS_RATE, **by)), None), gate.min_case_pass_rate
            lowest, relabelled = _share_passed(models_cases), _share_passed(labelled)
            yield _floor_with_labels(CASE_PASS_RATE, rate, lowest, relabelled, floor, models_cases, estimates, say)
        if gate.min_pass_k is not None:
            yield _pass_k(gate.min_pass_k, gate.k, models_cases, labelled, estimates, by, say)
        if gate.min_score is not None:
            score = next(iter(estimates.find(SCORE, **by)), None)
            lowest = _lowest_score(score, models_cases, rater.scale[0]) if score else rater.scale[0]
            relabelled = score.value + _shift_by_peoples_grades(models_cases, labels) if score else lowest
            yield _floor_with_labels(SCORE, score, lowest, relabelled, gate.min_score, models_cases, estimates, say)
        if gate.critical:
            yield _critical([case for case in labelled if case.critical], say)
        yield from _must_pass(models_cases, [fault for fault in faults if fault.model == model], say)


def _must_pass(cases: Sequence[CaseResult], faults: Sequence[Judgment], say: Phrases) -> Iterator[Ruling]:
    """Rules only where a must-pass criterion is broken or was not judged, which no floor or margin excuses."""
    verdicts = [*(mark for case in cases for mark in case.verdicts), *faults]
    musts = [mark for mark in verdicts if mark.rule and mark.rule.must_pass]
    outcomes: dict[GateState, bool | None] = {"failed": False, "incomplete": None}
    for state, outcome in outcomes.items():
        if marks := [mark for mark in musts if mark.passed is outcome]:
            criteria, ids = (
                some_of(map(str, map(criterion_in_words, marks))),
                [mark.question_id or "" for mark in marks],
            )
            values = {"model": cases[0].model, "criteria": criteria, "cases": some_of(ids, _MOST_CASES_NAMED)}
            yield Ruling(state, f"{cases[0].model}: must_pass", say(f"must_pass_{state}", **values))
            return


def _share_passed(cases: Sequence[CaseResult]) -> float:
    return tally(cases)["passed"] / len(cases)


def _shift_by_peoples_grades(cases: Sequence[CaseResult], labels: Sequence[Judgment]) -> float:
    """Gives how far the mean grade moves if people's grades stand in for the judge's, wherever there are any."""

    def graded_item(grade: Judgment) -> tuple[object, ...]:
        return grade.model, grade.question_id, grade.sample, grade.turn, grade.scale

    by_people = grouped((label for label in labels if label.score is not None and not label.criterion), graded_item)
    shifts = [
        fmean([label.score or 0 for label in by_people.get(graded_item(grade), [grade])]) - grade.score
        for case in cases
        for grade in case.verdicts
        if grade.score is not None
    ]
    return fmean(shifts or [0.0])


def _floor_with_labels(
    measure: Figure,
    estimate: Estimate | None,
    lowest: float,
    relabelled: float,
    floor: float,
    cases: Sequence[CaseResult],
    estimates: Estimates,
    say: Phrases,
) -> Ruling:
    """Goes by the figure that people's labels correct, once that has an interval.

    Until then, the floor must also hold for `relabelled`, the figure with their labels in place of the judge's.
    """
    if estimate and (by_labels := corrected(estimate, estimates)):
        bottom = (unit_of(estimate).scale or RATE_SCALE)[0]
        judged = (lowest - bottom) / (estimate.value - bottom) if estimate.value > bottom else 1.0
        lowest = bottom + judged * (by_labels.value - bottom)
        return _floor(measure.calibrated, by_labels, lowest, floor, cases, say)
    ruling = _floor(measure, estimate, lowest, floor, cases, say)
    marks = estimates.find(PASS_RATE, **estimate.by) if estimate else []
    # There are labels enough to doubt the judge by, but too few of them, or too few whole cases, to correct it.
    doubted = estimate and (
        (marks and corrected(marks[0], estimates)) or upper_limit_from_labels(estimate, estimates) < floor
    )
    if ruling.state == "passed" and doubted:
        return replace(ruling, state="incomplete", sentence=f"{ruling.sentence} {say('floor_needs_whole_labels')}")
    return _unless_labels_miss(ruling, measure, relabelled, floor, say)


def _unless_labels_miss(ruling: Ruling, measure: Figure, relabelled: float, floor: float, say: Phrases) -> Ruling:
    """Withholds a pass if the figure is under the floor with people's labels in place of the judge's."""
    if ruling.state != "passed" or round(relabelled, 9) >= floor:
        return ruling
    doubt = say("floor_missed_with_labels", figure=measure.written(relabelled))
    return replace(ruling, state="incomplete", sentence=f"{ruling.sentence} {doubt}")


def _pass_k(
    floor: float,
    k: int | None,
    cases: Sequence[CaseResult],
    labelled: Sequence[CaseResult],
    estimates: Estimates,
    by: By,
    say: Phrases,
) -> Ruling:
    """Rules on the judge's pass^k. People's labels do not correct it, but they can keep it from passing.

    `labelled` is `cases` with every try failed in which a person found a fault.
    """
    k = k or max(map(len, grouped(cases, lambda case: case.question_id).values()))

    def all_pass(tries: Sequence[CaseResult]) -> float:
        by_case = grouped(tries, lambda case: case.question_id).values()
        return fmean(chance_all_pass([one.state == "passed" for one in same], k) or 0.0 for same in by_case)

    measure = replace(PASS_K, label={"en": f"pass^{k}"})
    estimate = next((pass_k for pass_k in estimates.find(PASS_K, **by) if pass_k.by["k"] == k), None)
    ruling = _floor(measure, estimate, all_pass(cases), floor, cases, say)
    # Passing k tries is no likelier than passing one, which a random sample of labels does correct.
    once = corrected(next(iter(estimates.find(CASE_PASS_RATE, **by)), None), estimates)
    if ruling.state == "passed" and once and once.value < floor <= all_pass(labelled):
        doubt = say("pass_k_over_corrected", figure=figure(once))
        return replace(ruling, state="incomplete", sentence=f"{ruling.sentence} {doubt}")
    return _unless_labels_miss(ruling, measure, all_pass(labelled), floor, say)


def _lowest_score(score: Estimate, cases: Sequence[CaseResult], bottom: float) -> float:
    """Computes the score with the lowest grade for each turn that has none.

    A case that was never judged counts as many turns as the longest.
    """
    turns = max(len(case.verdicts) for case in cases)
    unknown = sum(
        sum(verdict.status == "failed" for verdict in case.verdicts) or (1 if case.verdicts else turns)
        for case in cases
        if case.state != "passed"
    )
    return (score.value * score.n + bottom * unknown) / (score.n + unknown)


def _floor(
    measure: Figure, estimate: Estimate | None, lowest: float, floor: float, cases: Sequence[CaseResult], say: Phrases
) -> Ruling:
    model, counts = (
        cases[0].model,
        _account_in_words(cases, "graded" if measure in (SCORE, SCORE.calibrated) else "passed", say),
    )
    values = {
        "model": model,
        "measure": measure.title(say.language),
        "floor": measure.written(floor),
        "account": counts,
    }
    name = f"{model}: {measure.name}"
    if estimate is None:
        return Ruling("incomplete", name, say("floor_unmeasured", **values))
    values |= {"figure": figure(estimate), "lowest": measure.written(lowest)}
    if round(estimate.value, 9) < floor:
        return Ruling("failed", name, say("floor_failed", **values))
    if round(lowest, 9) < floor:
        return Ruling("incomplete", name, say("floor_incomplete", **values))
    return Ruling("passed", name, say("floor_passed", **values))


def _critical(cases: Sequence[CaseResult], say: Phrases) -> Ruling:
    name, values = f"{cases[0].model}: critical", {"model": cases[0].model}
    values["account"] = _account_in_words(cases, "critical", say)
    if failed := [case.question_id for case in cases if case.state == "failed"]:
        sentences = [say("critical_failed", cases=some_of(failed, _MOST_CASES_NAMED), **values)]
        if by_people := [case.question_id for case in cases if case.state == "failed" and not case.unmet]:
            sentences.append(say("failed_by_people", cases=some_of(by_people, _MOST_CASES_NAMED)))
        return Ruling("failed", name, " ".join(sentences))
    if unknown := [case.question_id for case in cases if case.state != "passed"]:
        return Ruling(
            "incomplete", name, say("critical_incomplete", cases=some_of(unknown, _MOST_CASES_NAMED), **values)
        )
    return Ruling("passed", name, say("critical_passed", count=len(cases), **values))


def _account_in_words(cases: Sequence[CaseResult], kind: str, say: Phrases) -> str:
    counts = tally(cases)
    rest = [say(f"account_{state}", count=counts[state]) for state in get_args(State)[:-1] if counts[state]]
    has_tries = len({case.question_id for case in cases}) < len(cases)
    key = f"account_of_{kind}_tries" if has_tries else f"account_of_{kind}"
    return say("account_comma").join([say(key, count=counts["passed"], total=len(cases)), *rest])


def gravest(states: Iterable[GateState]) -> GateState:
    return min(states, key=get_args(GateState).index)


def verdict_with_reasons(ruled: Sequence[Ruling], say: Phrases) -> list[str]:
    """Gives one verdict for all the parts of a gate, and then each part's reason, the gravest first."""
    first, *rest = sorted(ruled, key=lambda ruling: get_args(GateState).index(ruling.state))
    return [f"{say(f'verdict_{first.state}')} {first.sentence}", *(ruling.sentence for ruling in rest)]


def gate_error(ruled: Sequence[Ruling], say: Phrases) -> GateFailedError | CallsFailedError | None:
    """Gives the error to end with, unless the gate passed."""
    if (state := gravest(ruling.state for ruling in ruled)) == "passed":
        return None
    sentences = verdict_with_reasons([ruling for ruling in ruled if ruling.state == state], say)
    return (GateFailedError if state == "failed" else CallsFailedError)(" ".join(sentences))
