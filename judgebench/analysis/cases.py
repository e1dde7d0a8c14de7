"""Cases as wholes: one passes only if all its marks do, on every turn."""

from collections.abc import Iterator, Sequence

from judgebench.analysis.estimator import By, Estimator, Observation, grouped
from judgebench.analysis.figures import CASE_PASS_RATE
from judgebench.records import Estimate, Judgment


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


def case_estimates(marks: Sequence[Judgment], rater: By, estimator: Estimator) -> Iterator[Estimate]:
    for model, own in grouped(marks, lambda mark: mark.model).items():
        yield from estimator.means(CASE_PASS_RATE, {"model": model} | rater, case_observations(own), "category")
