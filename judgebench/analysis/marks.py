"""Computes pass rates from marks. A case passes only if all its marks do, on every turn."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from judgebench.analysis.estimator import WHOLE, By, Estimator, Observation, grouped
from judgebench.analysis.figures import PASS_RATE, SCORE
from judgebench.errors import InputError
from judgebench.messages import for_readers, worded
from judgebench.records import CHECKLIST, Estimate, Judgment, Mark, MarkRule

_DEFAULT_RULE = MarkRule()


def turn_of(verdict: Judgment) -> int:
    """Gives the turn under which a verdict is counted and paired.

    A mark that is given once for a conversation gets WHOLE, because tries of one case end at different turns.
    """
    return WHOLE if verdict.rule and verdict.rule.once else verdict.turn


def _observe(mark: Judgment, value: float | None, criterion: str | None) -> Observation:
    return Observation(
        mark.question_id, value, turn_of(mark), mark.category, criterion=criterion, samples=(mark.sample, 0)
    )


def mark_observations_by_model(marks: Sequence[Judgment]) -> Mapping[str, list[Observation]]:
    return {
        model: [
            _observe(mark, None if mark.passed is None else float(mark.passed), mark.criterion) for mark in model_marks
        ]
        for model, model_marks in grouped(marks, lambda mark: mark.model).items()
    }


def weighted_by_model(marks: Sequence[Judgment]) -> Mapping[str, list[Observation]]:
    """Gives each answer's weighted share of the criteria, by model.

    Empty unless the rubric has weights or must-pass criteria.
    """
    if not any(mark.rule and (mark.rule.weight != 1 or mark.rule.must_pass) for mark in marks):
        return {}
    return {
        model: [_observe(answer[0], _weighted_share(answer), None) for answer in _by_answer(model_marks)]
        for model, model_marks in grouped(marks, lambda mark: mark.model).items()
    }


def _by_answer(marks: Sequence[Judgment]) -> list[list[Judgment]]:
    return list(grouped(marks, lambda mark: (mark.rater, mark.question_id, mark.turn, mark.sample)).values())


def answer_values(verdicts: Sequence[Judgment]) -> dict[tuple[str | None, int, str, int], float | None]:
    """Gives each answer's grade, reward or weighted share of the criteria, by question, turn, model and sample."""

    def value(answer_verdicts: Sequence[Judgment]) -> float | None:
        by_rater = [_weighted_share(rows) if rows[0].is_mark else rows[0].score for rows in _by_answer(answer_verdicts)]
        known = [one for one in by_rater if one is not None]
        return fmean(known) if known else None

    answers = grouped(verdicts, lambda j: (j.question_id, j.turn, j.model, j.sample))
    return {place: value(answer_verdicts) for place, answer_verdicts in answers.items()}


def _meets_musts(marks: Sequence[Judgment]) -> bool | None:
    musts = [mark.passed for mark in marks if mark.rule and mark.rule.must_pass]
    return False if False in musts else None if None in musts else True


def _weighted_share(marks: Sequence[Judgment]) -> float | None:
    if _meets_musts(marks) is False:
        return 0.0
    if any(mark.passed is None for mark in marks):
        return None
    weights = [((mark.rule or _DEFAULT_RULE).weight, mark.passed) for mark in marks]
    # A fault costs its points when it is found, which is when its mark fails.
    earned = sum(weight for weight, passed in weights if passed == (weight > 0))
    possible = sum(weight for weight, _ in weights if weight > 0)
    return earned / possible if possible else 1 - earned / sum(weight for weight, _ in weights)


def weighted_scale(observations: Iterable[Observation]) -> tuple[float, float]:
    """Gives the scale of weighted pass rates. Its low end is under zero if faults took an answer there."""
    return min([0.0, *(row.value for row in observations if row.value is not None)]), 1.0


def not_below_zero(estimate: Estimate) -> Estimate:
    """Clips an estimate at zero. As in HealthBench, the mean is clipped and single answers are not."""
    low, high = (None if end is None else max(end, 0.0) for end in (estimate.low, estimate.high))
    bounds = estimate.bounds and (max(estimate.bounds[0], 0.0), max(estimate.bounds[1], 0.0))
    if high == 0:
        low = high = None
    return replace(estimate, value=max(estimate.value, 0.0), low=low, high=high, bounds=bounds)


def grouped_criterion(criterion: str | None) -> str | None:
    """Gives the name under which a criterion is pooled, which is one name for all checklist points.

    The third point of one case has nothing in common with that of another.
    """
    return CHECKLIST if criterion and re.fullmatch(rf"{CHECKLIST} \d+", criterion) else criterion


def criterion_in_words(mark: Judgment) -> str | None:
    """Names a mark's criterion for a reader: a checklist's point by its wording, and any other by its name."""
    is_point = grouped_criterion(mark.criterion) == CHECKLIST
    return (is_point and for_readers(mark.wording)) or mark.criterion


def mark_estimates(marks: Sequence[Judgment], rater: By, estimator: Estimator) -> Iterator[Estimate]:
    """Gives each model's pass rates (plain, weighted and must-pass), and the mean score of each scaled criterion."""
    plain, weighted = mark_observations_by_model(marks), weighted_by_model(marks)
    for model, model_marks in grouped(marks, lambda mark: mark.model).items():
        by = {"model": model} | rater
        rows = [row._replace(criterion=grouped_criterion(row.criterion)) for row in plain[model]]
        yield from estimator.means(PASS_RATE, by, rows, "turn", "category", "criterion")
        points = weighted.get(model, [])
        yield from map(
            not_below_zero,
            estimator.means(PASS_RATE, by | {"variant": "weighted"}, points, scale=weighted_scale(points)),
        )
        if any(mark.rule and mark.rule.must_pass for mark in model_marks):
            musts = [_observe(answer[0], _meets_musts(answer), None) for answer in _by_answer(model_marks)]
            yield from estimator.means(PASS_RATE, by | {"variant": "must_pass"}, musts)
        for criterion, criterion_marks in grouped(model_marks, lambda mark: mark.criterion or "").items():
            # Cases with scales of different lengths have no common mean.
            if len(scales := {(mark.rule or _DEFAULT_RULE).scale for mark in criterion_marks}) == 1 and (
                scale := scales.pop()
            ):
                scores = [
                    _observe(mark, mark.score, None) for mark in criterion_marks if mark.score is not None or mark.error
                ]
                yield from estimator.means(SCORE, by | {"criterion": criterion}, scores, "category", scale=scale)


def apply_rubric_rules(judgments: Sequence[Judgment]) -> list[Judgment]:
    """Applies the rubric's weights, pass marks and checks to people's marks, so that they compare with the judge's."""
    rules = {j.criterion: j.rule for j in judgments if j.rule}
    case_rules = {(j.question_id, j.turn, j.criterion): j.rule for j in judgments if j.rule and j.rule.origin == "case"}
    ruled = [
        _with_rule(j, case_rules.get((j.question_id, j.turn, j.criterion)) or rules.get(j.criterion, _DEFAULT_RULE))
        if j.is_mark and j.rule is None
        else j
        for j in judgments
    ]
    # An older sheet showed people a conversation cut off at a turn where only another try had ended.
    ends = {(_try_key(j), j.criterion): j.turn for j in ruled if j.rule and j.rule.once and not j.person}
    ruled = [j for j in ruled if not j.answers_hash or ends.get((_try_key(j), j.criterion), j.turn) == j.turn]
    return [*ruled, *_checks_for_people(ruled)]


def _checks_for_people(judgments: Sequence[Judgment]) -> Iterator[Judgment]:
    """Copies each check's result into each person's marks on that answer, since it holds whoever marks the rest."""
    checks = grouped((j for j in judgments if j.is_check and not j.person), _try_key)
    if not checks:
        return
    open_to_labels = {(_try_key(j), j.turn) for j in judgments if j.is_mark and not j.is_check}
    labels = grouped((j for j in judgments if j.is_mark and j.person), lambda j: (j.rater, _try_key(j)))
    for (_, attempt), person_labels in labels.items():
        by_turn, marked = (
            {label.turn: label for label in person_labels},
            {(label.turn, label.criterion) for label in person_labels},
        )
        # A jury and its members each have a copy of the same check.
        for place, check in {(j.turn, j.criterion): j for j in checks.get(attempt, ())}.items():
            if place not in marked and (check.turn in by_turn or (attempt, check.turn) not in open_to_labels):
                yield replace(check, source=by_turn.get(check.turn, person_labels[0]).source, repeat=0)


def _try_key(mark: Judgment) -> tuple[str, str | None, int]:
    return mark.model, mark.question_id, mark.sample


def _with_rule(mark: Judgment, rule: MarkRule) -> Judgment:
    """Attaches the rule, and turns the mark's score into a pass or fail.

    Raises if the rule does not allow that score.
    """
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
    """Says whether a case passed. None if it could not be judged: a mark is missing, and none has failed."""
    passed = {mark.passed for mark in marks}
    return False if False in passed else None if None in passed else True


def by_case(marks: Sequence[Judgment]) -> dict[tuple[str, str | None], list[Judgment]]:
    """Groups marks by model and question id."""
    return grouped(marks, lambda mark: (mark.model, mark.question_id))


def case_observations(marks: Sequence[Judgment]) -> list[Observation]:
    """Gives whether each try of each case passed, from one model's marks."""
    attempts = grouped(marks, lambda mark: (mark.question_id, mark.sample)).values()
    return [Observation(rows[0].question_id, case_outcome(rows), category=rows[0].category) for rows in attempts]


def case_observations_by_model(marks: Sequence[Judgment]) -> Mapping[str, list[Observation]]:
    return {
        model: case_observations(model_marks) for model, model_marks in grouped(marks, lambda mark: mark.model).items()
    }
