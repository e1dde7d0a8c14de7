"""The judge alone, people alone and the corrected figure, side by side."""

from collections.abc import Iterator
from math import sqrt

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import CASE_PASS_RATE, PASS_RATE, SCORE, WIN_RATE, Figure
from judgebench.analysis.ranking import comparable
from judgebench.messages import Phrases
from judgebench.records import HUMAN, Estimate
from judgebench.report.numbers import figure, number
from judgebench.report.result import Measured, Table
from judgebench.stats.intervals import Z
from judgebench.stats.prediction_powered import FEWEST_LABELLED, labels_for_width

_USUAL_WIDTHS = {SCORE: 0.5, WIN_RATE: 0.1, CASE_PASS_RATE: 0.1, PASS_RATE: 0.1}


def calibration_tables(result: Measured, wanted_width: float | None) -> Iterator[Table]:
    say = Phrases(result.language)
    judges = {judgment.rater for judgment in result.judgments if not judgment.person}
    notes = [say("corrected_note")] + [say("corrected_by_all")] * (len(judges) > 1)
    for measure, usual_width in _USUAL_WIDTHS.items():
        wanted = wanted_width or usual_width
        for own in grouped(
            comparable(result.find(measure.calibrated)), lambda e: (e.by["rater"], e.by["mode"])
        ).values():
            rows = [_row(result, e, measure, wanted, say) for e in sorted(own, key=lambda estimate: -estimate.value)]
            more = say("more_labels", width=number(own[0], wanted))
            columns = ["", say("judge_alone"), say("people_alone"), say("corrected"), say("labels"), more]
            yield Table(
                say(f"corrected_{measure.name}", rater=say.rater_of(own[0])),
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
        *(figure(found[0]) if found else "-" for found in (judge, people)),
        figure(corrected),
        str(corrected.n),
        more,
    ]
