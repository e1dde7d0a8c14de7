"""How each model did with one rater: scores, win rates, and paired differences between models."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from math import hypot
from statistics import fmean
from typing import TypeVar

from judgebench.analysis.estimator import By, Estimator, Observation, grouped, question_totals, to_estimate
from judgebench.analysis.figures import DIFFERENCE, INCONSISTENT_RATE, TIE_RATE, WIN_RATE, Figure
from judgebench.analysis.multiplicity import adjusted, pairs_of
from judgebench.analysis.votes import Vote
from judgebench.messages import note
from judgebench.records import Estimate, Judgment
from judgebench.stats.bootstrap import Interval

# Past this many models, a model gets a difference only from its neighbours in the ranking and from the leader.
_MOST_MODELS_FOR_ALL_PAIRS = 12

# A question, a turn, and a criterion if there is one.
ItemKey = tuple[str, int, str | None]
Name = TypeVar("Name")
ByModel = Mapping[str, Sequence[Observation]]


def grades_by_model(grades: Sequence[Judgment]) -> ByModel:
    return {
        model: [
            Observation(grade.question_id, grade.score, grade.turn, grade.category, samples=(grade.sample, 0))
            for grade in own
        ]
        for model, own in grouped(grades, lambda grade: grade.model).items()
    }


def points_by_model(votes: Sequence[Vote]) -> ByModel:
    points = defaultdict(list)
    for vote in votes:
        for model in (vote.model, vote.opponent):
            points[model].append(vote.seen_by(model))
    return dict(points)


def score_estimates(
    figure: Figure, by_model: ByModel, by: By, scale: tuple[float, float], estimator: Estimator
) -> Iterator[Estimate]:
    for model, own in by_model.items():
        yield from estimator.means(figure, {"model": model} | by, own, "turn", "category", scale=scale)
    yield from model_differences(by_model, by | {"of": figure.name}, scale[1] - scale[0], estimator)


def win_rate_estimates(by_model: ByModel, by: By, estimator: Estimator) -> Iterator[Estimate]:
    for model, own in by_model.items():
        yield from estimator.means(WIN_RATE, {"model": model} | by, own, "turn", "category", "opponent")


def tie_estimates(votes: Sequence[Vote], by: By, estimator: Estimator) -> Iterator[Estimate]:
    for figure, winner in ((TIE_RATE, "tie"), (INCONSISTENT_RATE, "inconsistent")):
        if winner == "tie" or any(vote.orders or vote.winner == winner for vote in votes):
            shares = [vote.observe(None if vote.winner is None else vote.winner == winner) for vote in votes]
            yield from estimator.means(figure, by, shares)


def per_item(observations: Sequence[Observation]) -> dict[ItemKey, Observation]:
    """One observation for each item: the mean of those that did not fail."""
    items = {}
    for (question, turn, criterion), rows in grouped(observations, lambda o: (o.question, o.turn, o.criterion)).items():
        if question is not None:
            values = [row.value for row in rows if row.value is not None]
            mean = fmean(values) if values else None
            items[question, turn, criterion] = Observation(question, mean, turn, rows[0].category, criterion=criterion)
    return items


def paired(first: Mapping[ItemKey, Observation], second: Mapping[ItemKey, Observation]) -> list[Observation]:
    """First less second, on the items that both have."""
    return [
        one._replace(value=None if one.value is None or other.value is None else one.value - other.value)
        for key, one in first.items()
        if (other := second.get(key))
    ]


def compared_pairs(ranked: Sequence[Name], most: int = _MOST_MODELS_FOR_ALL_PAIRS) -> list[tuple[Name, Name]]:
    if len(ranked) <= most:
        return list(combinations(ranked, 2))
    return [*pairwise(ranked), *((ranked[0], other) for other in ranked[2:])]


def both_ways(differences: Sequence[Estimate], models: int) -> Iterator[Estimate]:
    for difference in adjusted(differences, pairs_of(models)):
        yield from (difference, mirrored(difference))


def model_differences(by_model: ByModel, by: By, widest: float, estimator: Estimator) -> Iterator[Estimate]:
    items = {model: per_item(own) for model, own in by_model.items()}
    means = {model: totals.mean for model, own in by_model.items() if (totals := question_totals(own)).questions}
    ranked = sorted(means, key=lambda model: (-means[model], model))
    found = [
        estimate
        for model, opponent in compared_pairs(ranked)
        for estimate in estimator.differences(
            {"model": model, "opponent": opponent} | by, paired(items[model], items[opponent]), widest=widest
        )
    ]
    yield from both_ways(found, len(ranked))
    uneven = [e for e in found if items[str(e.by["model"])].keys() != items[str(e.by["opponent"])].keys()]
    if uneven and by["of"] != WIN_RATE.name:
        note("uneven", **uneven[0].by, questions=uneven[0].questions)


def unpaired_difference(first: Estimate, second: Estimate, by: By) -> Estimate:
    """First less second from their own intervals (Zou and Donner's MOVER), for a figure that is no mean of items.

    Shared questions make two figures rise and fall together, so this is wider than a paired interval.
    """
    value, low, high = first.value - second.value, None, None
    if first.low is not None and first.high is not None and second.low is not None and second.high is not None:
        low = value - hypot(first.value - first.low, second.high - second.value)
        high = value + hypot(first.high - first.value, second.value - second.low)
    interval = Interval(value, low, high, min(first.questions, second.questions))
    bounds = None
    if first.bounds or second.bounds:
        ours, theirs = (each.bounds or (each.value, each.value) for each in (first, second))
        bounds = ours[0] - theirs[1], ours[1] - theirs[0]
    by = by | {"of": first.name}
    return to_estimate(DIFFERENCE, by, interval, min(first.n, second.n), first.failed + second.failed, bounds)


def mirrored(difference: Estimate) -> Estimate:
    return replace(
        difference,
        by=difference.by | {"model": difference.by["opponent"], "opponent": difference.by["model"]},
        value=0.0 - difference.value,
        low=None if difference.high is None else -difference.high,
        high=None if difference.low is None else -difference.low,
        bounds=difference.bounds and (-difference.bounds[1], -difference.bounds[0]),
    )
