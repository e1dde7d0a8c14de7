"""Turns pairwise judgments into votes, in which the two orders of a pair become one."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product

from judgebench.analysis.estimator import Observation, grouped
from judgebench.records import Judgment, Stage, Winner, paired_samples, swap

_POINTS: dict[Winner | None, float] = {"model": 1.0, "opponent": 0.0, "tie": 0.5, "inconsistent": 0.5}
# A server leaves unlikely labels out of its top log-probabilities.
_LEAST_PROBABILITY = 1e-9


@dataclass(frozen=True, slots=True, kw_only=True)
class Vote:
    """One rater's verdict on a pair of answers. `model` sorts before `opponent`. A `winner` of None is a failure."""

    rater: str
    mode: str
    question_id: str | None
    turn: int
    category: str | None
    model: str
    opponent: str
    winner: Winner | None
    failed_stage: Stage | None = None
    # Where both orders were asked: the winner with `model` shown first, and with it shown second.
    orders: tuple[Winner | None, Winner | None] | None = None
    weight: int = 1
    samples: tuple[int, int] = (0, 0)

    @property
    def points(self) -> float | None:
        """Gives what `model` earns: 1 for a win, 0.5 for a tie and 0 for a loss."""
        return _POINTS.get(self.winner)

    @property
    def decided(self) -> bool:
        return self.winner in ("model", "opponent")

    def observe(self, value: float | None) -> Observation:
        return Observation(self.question_id, value, self.turn, self.category, None, self.weight)

    def seen_by(self, model: str) -> Observation:
        """Gives the vote as points for one of its two models."""
        first = model == self.model
        points = self.points if first or self.points is None else 1 - self.points
        opponent = self.opponent if first else self.model
        samples = self.samples if first else self.samples[::-1]
        return Observation(self.question_id, points, self.turn, self.category, opponent, self.weight, samples=samples)


def to_votes(judgments: Iterable[Judgment]) -> list[Vote]:
    """Turns the judgments of pairs into votes, combining the two orders of each."""
    pairs = [judgment for judgment in judgments if judgment.opponent is not None]
    both_orders = grouped(
        (judgment for judgment in pairs if judgment.one_order),
        lambda j: (j.rater, j.mode, j.question_id, j.turn, frozenset(j.sides), j.repeat),
    )
    return [_vote(judgment) for judgment in pairs if not judgment.one_order] + [
        _combined(orders) for orders in both_orders.values()
    ]


def votes_from_grades(grades: Iterable[Judgment]) -> list[Vote]:
    """Derives votes from grades: where one rater graded two models on the same turn, the higher grade wins."""
    votes = []
    graded = grouped((g for g in grades if g.question_id is not None), lambda g: (g.rater, g.question_id, g.turn))
    for turn_grades in graded.values():
        for first, second in _grade_pairs(turn_grades):
            winner: Winner | None = None
            if first.score is not None and second.score is not None:
                winner = "tie" if first.score == second.score else "model" if first.score > second.score else "opponent"
            votes.append(
                Vote(
                    rater=first.rater,
                    mode=first.mode,
                    question_id=first.question_id,
                    turn=first.turn,
                    category=first.category,
                    model=first.model,
                    opponent=second.model,
                    winner=winner,
                    failed_stage=first.failed_stage or second.failed_stage,
                    samples=(first.sample, second.sample),
                )
            )
    return votes


def _grade_pairs(grades: Iterable[Judgment]) -> Iterator[tuple[Judgment, Judgment]]:
    by_model = grouped(sorted(grades, key=lambda grade: grade.model), lambda grade: grade.model)
    for first, second in combinations(
        [grouped(model_grades, lambda grade: grade.sample) for model_grades in by_model.values()], 2
    ):
        for one, other in paired_samples(first, second):
            yield from product(first[one], second[other])


def _vote(judgment: Judgment) -> Vote:
    (model, sample), (opponent, opponent_sample) = sorted(judgment.sides)
    return Vote(
        rater=judgment.rater,
        mode=judgment.mode,
        question_id=judgment.question_id,
        turn=judgment.turn,
        category=judgment.category,
        model=model,
        opponent=opponent,
        winner=judgment.winner if model == judgment.model else swap(judgment.winner),
        failed_stage=judgment.failed_stage,
        weight=judgment.weight,
        samples=(sample, opponent_sample),
    )


def _combined(orders: list[Judgment]) -> Vote:
    vote = _vote(orders[0])
    first = next((j for j in orders if j.model == vote.model), None)
    second = next((j for j in orders if j.model == vote.opponent), None)
    winners = (first.winner if first else None, swap(second.winner) if second else None)
    if first is None or second is None or None in winners:
        stage = next((j.failed_stage for j in orders if j.failed_stage), None) or "judging"
        return replace(vote, winner=None, failed_stage=stage, orders=winners)
    if first.probabilities and second.probabilities:
        return replace(vote, winner=_averaged(first.probabilities, second.probabilities), orders=winners)
    return replace(vote, winner=winners[0] if winners[0] == winners[1] else "inconsistent", orders=winners)


def verdict_of(first: Judgment, second: Judgment) -> Winner | None:
    """Combines the two orders of a pair into one winner, as seen from the first."""
    vote = _combined([first, second])
    return vote.winner if vote.model == first.model else swap(vote.winner)


def _averaged(first: tuple[float, float, float], second: tuple[float, float, float]) -> Winner:
    """Picks the winner from the two orders' probabilities.

    Adding their log-odds cancels a constant liking for either position.
    """
    if first[2] + second[2] > max(first[0] + second[1], first[1] + second[0]):
        return "tie"
    log_odds = _log_odds(first) - _log_odds(second)
    return "inconsistent" if abs(log_odds) < 1e-6 else "model" if log_odds > 0 else "opponent"


def _log_odds(chances: tuple[float, float, float]) -> float:
    return math.log(max(chances[0], _LEAST_PROBABILITY) / max(chances[1], _LEAST_PROBABILITY))
