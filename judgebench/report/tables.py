"""Lays out the tables that stand beside a leaderboard: figures corrected by labels, and those on several tries."""

from collections.abc import Iterator
from math import sqrt

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import CASE_PASS_RATE, PASS_K, PASS_RATE, SCORE, WIN_RATE, Figure
from judgebench.analysis.marks import apply_rubric_rules
from judgebench.analysis.ranking import comparable
from judgebench.analysis.raters import raters_of
from judgebench.analysis.reliability import tries_by_case
from judgebench.messages import Phrases
from judgebench.records import HUMAN, Estimate, try_name
from judgebench.report.numbers import figure, number
from judgebench.report.result import Measured, Table
from judgebench.stats.intervals import Z
from judgebench.stats.prediction_powered import FEWEST_LABELLED, labels_for_width

_USUAL_WIDTHS = {SCORE: 0.5, WIN_RATE: 0.1, CASE_PASS_RATE: 0.1, PASS_RATE: 0.1}
_MOST_LISTED = 50


def calibration_tables(result: Measured, wanted_width: float | None) -> Iterator[Table]:
    say = Phrases(result.language)
    judges = {judgment.rater for judgment in result.judgments if not judgment.person}
    notes = [say("corrected_note")] + [say("corrected_by_all")] * (len(judges) > 1)
    for measure, usual_width in _USUAL_WIDTHS.items():
        wanted = wanted_width or usual_width
        for of_rater in grouped(
            comparable(result.find(measure.calibrated)), lambda e: (e.by["rater"], e.by["mode"])
        ).values():
            rows = [
                _row(result, e, measure, wanted, say) for e in sorted(of_rater, key=lambda estimate: -estimate.value)
            ]
            more = say("more_labels", width=number(of_rater[0], wanted))
            columns = ["", say("judge_alone"), say("people_alone"), say("corrected"), say("labels"), more]
            yield Table(
                say(f"corrected_{measure.name}", rater=say.rater_of(of_rater[0])),
                columns,
                rows,
                notes,
                supplement=True,
            )


def _width(estimate: Estimate) -> float:
    return 0.0 if estimate.low is None or estimate.high is None else estimate.high - estimate.low


def _row(result: Measured, corrected: Estimate, measure: Figure, wanted: float, say: Phrases) -> list[str]:
    model = str(corrected.by["model"])
    judge, people = result.find(measure, **corrected.by), result.find(measure, model=model, rater=HUMAN)
    if corrected.low is None or not judge:
        more = say("too_few_labels", count=max(0, FEWEST_LABELLED - corrected.questions))
    else:
        items = judge[0].n + corrected.failed
        # What is left with every item labelled: the choice of questions, as people's spread and the judge's show it.
        by_people = _width(people[0]) * sqrt(min(1, people[0].n / items)) if people else 0.0
        if measure is CASE_PASS_RATE:
            by_people = 2 * Z * sqrt(corrected.value * (1 - corrected.value) / (items + Z**2))
        floor = max(by_people, min(_width(judge[0]), _width(corrected)))
        needed = labels_for_width(wanted, _width(corrected), floor, corrected.n, items)
        more = say("needs_more_questions") if needed is None else str(needed - corrected.n)
    return [
        model,
        *(figure(estimates[0]) if estimates else "-" for estimates in (judge, people)),
        figure(corrected),
        str(corrected.n),
        more,
    ]


def reliability_tables(result: Measured) -> Iterator[Table]:
    if not (estimates := [e for e in comparable(result.find(PASS_K)) if result.rater in (None, e.by["rater"])]):
        return
    say, raters = Phrases(result.language), raters_of(apply_rubric_rules(result.judgments))
    for (name, mode), of_rater in grouped(estimates, lambda e: (e.by["rater"], e.by["mode"])).items():
        by = say.rater_of(of_rater[0])
        rows = [[str(e.by["model"]), str(e.by["k"]), figure(e), str(e.n), str(e.failed)] for e in of_rater]
        columns = [say("tries_model"), "k", "pass^k", say("tries_cases"), say("tries_too_few")]
        yield Table(say("pass_k_title", rater=by), columns, rows, [say("pass_k_note")], supplement=True)
        rater = next(candidate for candidate in raters if (candidate.name, candidate.mode) == (name, mode))
        failed = sorted((mark for mark in rater.marks if mark.passed is False), key=lambda mark: -mark.sample)
        failing = {(mark.model, mark.question_id): try_name(mark.question_id or "", mark.sample) for mark in failed}
        unsteady = [
            (tries.count(True) / len(tries), [model, case, f"{tries.count(True)} / {len(tries)}", failing[model, case]])
            for model, attempts in rater.cases.items()
            for case, tries in tries_by_case(attempts).items()
            if True in tries and False in tries
        ]
        if listed := [row for _, row in sorted(unsteady, key=lambda entry: entry[0])[:_MOST_LISTED]]:
            title = say("sometimes_title", count=len(unsteady))
            title += say("first_of", shown=len(listed), total=len(unsteady)) if len(listed) < len(unsteady) else ""
            columns = [say(f"tries_{column}") for column in ("model", "case", "passed", "failing")]
            yield Table(title, columns, listed, supplement=True, ends_in_a_try=True)
