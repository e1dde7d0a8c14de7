"""Signs of a biased or undiscerning judge that any run can show without extra calls."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import pstdev
from typing import Literal

from judgebench.analysis.estimator import By, Estimator
from judgebench.analysis.figures import (
    LONGER_WIN_RATE,
    POSITION_CONSISTENCY,
    POSITION_FIRST,
    POSITION_SECOND,
    POSITION_UNREADABLE,
    SCORE_SPREAD,
)
from judgebench.analysis.style import Styles, sides
from judgebench.analysis.votes import Vote
from judgebench.records import GRADE_SCALE, Estimate, Judgment, Winner

Leaning = Literal["consistency", "first", "second", "unreadable"]

_LEANINGS = {
    "consistency": POSITION_CONSISTENCY,
    "first": POSITION_FIRST,
    "second": POSITION_SECOND,
    "unreadable": POSITION_UNREADABLE,
}
_FAVOUR: dict[Winner, int] = {"model": 1, "opponent": -1}


def leaning(orders: tuple[Winner | None, Winner | None]) -> Leaning:
    """Says whether a judge favoured the first or the second position, from its winners in the two orders."""
    shown_first, shown_second = orders
    if shown_first is None or shown_second is None:
        return "unreadable"
    gain = _FAVOUR.get(shown_first, 0) - _FAVOUR.get(shown_second, 0)
    return "first" if gain > 0 else "second" if gain < 0 else "consistency"


def position_estimates(votes: Sequence[Vote], by: By, estimator: Estimator, *fields: str) -> Iterator[Estimate]:
    """Gives the shares of pairs that were consistent, favoured either position, or were unreadable.

    It counts every pair that was put to the judge in both orders.
    """
    asked = [(vote, leaning(vote.orders)) for vote in votes if vote.orders and vote.failed_stage != "generation"]
    unreadable = sum(lean == "unreadable" for _, lean in asked)
    for kind, figure in _LEANINGS.items():
        shares = [vote.observe(lean == kind) for vote, lean in asked]
        for estimate in estimator.means(figure, by, shares, *fields):
            yield replace(estimate, failed=unreadable) if estimate.by == by else estimate


def longer_side(vote: Vote, styles: Styles) -> Winner | None:
    """Says which side's answer is longer. None if the two are equally long, or one is missing."""
    both = sides(vote, styles)
    if both is None or both[0][0] == both[1][0]:
        return None
    return "model" if both[0][0] > both[1][0] else "opponent"


def longer_win_rate(votes: Sequence[Vote], styles: Styles, by: By, estimator: Estimator) -> Iterator[Estimate]:
    """Gives the share of decided votes that the longer answer won."""
    shares = [
        vote.observe(vote.winner == longer if vote.decided else None)
        for vote in votes
        if (vote.decided or vote.winner is None) and (longer := longer_side(vote, styles))
    ]
    return estimator.means(LONGER_WIN_RATE, by, shares)


def score_spread(grades: Sequence[Judgment], by: By) -> Iterator[Estimate]:
    """Gives the standard deviation of a rater's grades, which is small if it grades everything alike."""
    scores = [grade.score for grade in grades if grade.score is not None]
    if len(scores) > 1:
        questions = len({grade.question_id for grade in grades if grade.score is not None})
        failed = len(grades) - len(scores)
        yield Estimate(
            scale=None if grades[0].scale == GRADE_SCALE else grades[0].scale,
            name=SCORE_SPREAD.name,
            by=by,
            value=pstdev(scores),
            n=len(scores),
            questions=questions,
            failed=failed,
        )
