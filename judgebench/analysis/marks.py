"""Pass or fail marks, and cases as wholes: a case passes only if all its marks do, on every turn."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from judgebench.analysis.estimator import WHOLE, By, Estimator, Observation, grouped
from judgebench.analysis.figures import PASS_RATE, SCORE
from judgebench.errors import InputError
from judgebench.messages import for_readers, worded
from judgebench.records import CHECKLIST, Estimate, Judgment, Mark, MarkRule

_PLAIN = MarkRule()


def turn_of(verdict: Judgment) -> int:
    """By which it is counted and paired. Tries of one case end at different turns."""
    return WHOLE if verdict.rule and verdict.rule.once else verdict.turn


def _observe(mark: Judgment, value: float | None, criterion: str | None) -> Observation:
    return Observation(
        mark.question_id, value, turn_of(mark), mark.category, criterion=criterion, samples=(mark.sample, 0)
    )


def marks_by_model(marks: Sequence[Judgment]) -> Mapping[str, list[Observation]]:
    return {
        model: [_observe(mark, None if mark.passed is None else float(mark.passed), mark.criterion) for mark in own]
        for model, own in grouped(marks, lambda mark: mark.model).items()
    }


def weighted_by_model(marks: Sequence[Judgment]) -> Mapping[str, list[Observation]]:
    """One observation for each answer. Empty unless the rubric has weights or must-pass criteria."""
    if not any(mark.rule and (mark.rule.weight != 1 or mark.rule.must_pass) for mark in marks):
        return {}
    return {
        model: [_observe(answer[0], _weighted(answer), None) for answer in _by_answer(own)]
        for model, own in grouped(marks, lambda mark: mark.model).items()
    }


def _by_answer(marks: Sequence[Judgment]) -> list[list[Judgment]]:
    return list(grouped(marks, lambda mark: (mark.rater, mark.question_id, mark.turn, mark.sample)).values())


def answer_values(verdicts: Sequence[Judgment]) -> dict[tuple[str | None, int, str, int], float | None]:
    """By question, turn, model and sample: its grade or reward, or its weighted share of the criteria."""

    def value(own: Sequence[Judgment]) -> float | None:
        each = [_weighted(rows) if rows[0].is_mark else rows[0].score for rows in _by_answer(own)]
        known = [one for one in each if one is not None]
        return fmean(known) if known else None

    answers = grouped(verdicts, lambda j: (j.question_id, j.turn, j.model, j.sample))
    return {place: value(own) for place, own in answers.items()}


def _meets_musts(marks: Sequence[Judgment]) -> bool | None:
    musts = [mark.passed for mark in marks if mark.rule and mark.rule.must_pass]
    return False if False in musts else None if None in musts else True


def _weighted(marks: Sequence[Judgment]) -> float | None:
    if _meets_musts(marks) is False:
        return 0.0
    if any(mark.passed is None for mark in marks):
        return None
    weights = [((mark.rule or _PLAIN).weight, mark.passed) for mark in marks]
    # A fault costs its points when it is found, which is when its mark fails.
    earned = sum(weight for weight, passed in weights if passed == (weight > 0))
    possible = sum(weight for weight, _ in weights if weight > 0)
    return earned / possible if possible else 1 - earned / sum(weight for weight, _ in weights)


def weighted_scale(observations: Iterable[Observation]) -> tuple[float, float]:
    """Faults can take an answer below zero."""
    return min([0.0, *(row.value for row in observations if row.value is not None)]), 1.0


def not_below_zero(estimate: Estimate) -> Estimate:
    """As in HealthBench, only the mean is clipped."""
    low, high = (None if end is None else max(end, 0.0) for end in (estimate.low, estimate.high))
    bounds = estimate.bounds and (max(estimate.bounds[0], 0.0), max(estimate.bounds[1], 0.0))
    if high == 0:
        low = high = None
    return replace(estimate, value=max(estimate.value, 0.0), low=low, high=high, bounds=bounds)


def grouped_criterion(criterion: str | None) -> str | None:
    """The third point of one case has nothing in common with that of another."""
    return CHECKLIST if criterion and re.fullmatch(rf"{CHECKLIST} \d+", criterion) else criterion


def criterion_in_words(mark: Judgment) -> str | None:
    """A checklist's point goes by its own words, and any other criterion by its name."""
    return (
        for_readers(mark.wording) or mark.criterion
        if grouped_criterion(mark.criterion) == CHECKLIST
        else mark.criterion
    )


def mark_estimates(marks: Sequence[Judgment], rater: By, estimator: Estimator) -> Iterator[Estimate]:
    plain, weighted = marks_by_model(marks), weighted_by_model(marks)
    for model, own in grouped(marks, lambda mark: mark.model).items():
        by = {"model": model} | rater
        rows = [row._replace(criterion=grouped_criterion(row.criterion)) for row in plain[model]]
        yield from estimator.means(PASS_RATE, by, rows, "turn", "category", "criterion")
        points = weighted.get(model, [])
        yield from map(
            not_below_zero,
            estimator.means(PASS_RATE, by | {"variant": "weighted"}, points, scale=weighted_scale(points)),
        )
        if any(mark.rule and mark.rule.must_pass for mark in own):
            musts = [_observe(answer[0], _meets_musts(answer), None) for answer in _by_answer(own)]
            yield from estimator.means(PASS_RATE, by | {"variant": "must_pass"}, musts)
        for criterion, given in grouped(own, lambda mark: mark.criterion or "").items():
            # Cases with scales of different lengths have no common mean.
            if len(scales := {(mark.rule or _PLAIN).scale for mark in given}) == 1 and (scale := scales.pop()):
                scores = [_observe(mark, mark.score, None) for mark in given if mark.score is not None or mark.error]
                yield from estimator.means(SCORE, by | {"criterion": criterion}, scores, "category", scale=scale)


def apply_rubric_rules(judgments: Sequence[Judgment]) -> list[Judgment]:
    """Puts people's marks on like terms with the judge's: its rubric's weights, pass marks and checks."""
    rules = {j.criterion: j.rule for j in judgments if j.rule}
    own = {(j.question_id, j.turn, j.criterion): j.rule for j in judgments if j.rule and j.rule.origin == "case"}
    ruled = [
        _ruled(j, own.get((j.question_id, j.turn, j.criterion)) or rules.get(j.criterion, _PLAIN))
        if j.is_mark and j.rule is None
        else j
        for j in judgments
    ]
    # An older sheet showed people a conversation cut off at a turn where only another try had ended.
    ends = {(_attempt(j), j.criterion): j.turn for j in ruled if j.rule and j.rule.once and not j.person}
    ruled = [j for j in ruled if not j.answers_hash or ends.get((_attempt(j), j.criterion), j.turn) == j.turn]
    return [*ruled, *_checks_for_people(ruled)]


def _checks_for_people(judgments: Sequence[Judgment]) -> Iterator[Judgment]:
    """A check's result holds whoever marks the rest, so it joins each person's marks on that answer."""
    checks = grouped((j for j in judgments if j.is_check and not j.person), _attempt)
    if not checks:
        return
    open_to_labels = {(_attempt(j), j.turn) for j in judgments if j.is_mark and not j.is_check}
    labels = grouped((j for j in judgments if j.is_mark and j.person), lambda j: (j.rater, _attempt(j)))
    for (_, attempt), own in labels.items():
        by_turn, marked = {label.turn: label for label in own}, {(label.turn, label.criterion) for label in own}
        # A jury and its members each have a copy of the same check.
        for place, check in {(j.turn, j.criterion): j for j in checks.get(attempt, ())}.items():
            if place not in marked and (check.turn in by_turn or (attempt, check.turn) not in open_to_labels):
                yield replace(check, source=by_turn.get(check.turn, own[0]).source, repeat=0)


def _attempt(mark: Judgment) -> tuple[str, str | None, int]:
    return mark.model, mark.question_id, mark.sample


def _ruled(mark: Judgment, rule: MarkRule) -> Judgment:
    mark = mark.on(rule=rule)
    if mark.score is None:
        return mark
    if rule.scale is None and mark.score in (0, 1):
        return replace(mark, verdict=Mark(mark.score == 1))
    if rule.scale is None or not rule.scale[0] <= mark.score <= rule.scale[1]:
        allowed = (
            worded("allowed_range", low=rule.scale[0], high=rule.scale[1]) if rule.scale else worded("allowed_marks")
        )
        raise InputError(
            worded(
                "mark_not_allowed",
                question_id=mark.question_id,
                criterion=mark.criterion,
                score=mark.score,
                allowed=allowed,
            )
        )
    return replace(mark, verdict=Mark(rule.passes(mark.score), mark.score, mark.reason))


def case_outcome(marks: Sequence[Judgment]) -> bool | None:
    """None if it could not be judged: a mark is missing, and none has failed."""
    passed = {mark.passed for mark in marks}
    return False if False in passed else None if None in passed else True


def by_case(marks: Sequence[Judgment]) -> dict[tuple[str, str | None], list[Judgment]]:
    """By model and question id."""
    return grouped(marks, lambda mark: (mark.model, mark.question_id))


def case_observations(marks: Sequence[Judgment]) -> list[Observation]:
    """Of one model. Each sample of a case is an attempt of its own."""
    attempts = grouped(marks, lambda mark: (mark.question_id, mark.sample)).values()
    return [Observation(rows[0].question_id, case_outcome(rows), category=rows[0].category) for rows in attempts]


def cases_by_model(marks: Sequence[Judgment]) -> Mapping[str, list[Observation]]:
    return {model: case_observations(own) for model, own in grouped(marks, lambda mark: mark.model).items()}
