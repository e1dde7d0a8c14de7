"""Measures how each model did with one rater: scores, win rates, and paired differences between models."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from math import hypot
from statistics import fmean
from typing import TypeVar

import numpy as np

from judgebench.analysis.estimator import By, Estimator, Observation, grouped, question_totals, to_estimate
from judgebench.analysis.figures import DIFFERENCE, INCONSISTENT_RATE, RANK, TIE_RATE, WIN_RATE, Figure, figure_of
from judgebench.analysis.multiplicity import adjusted, is_above, pairs_of
from judgebench.analysis.votes import Vote
from judgebench.messages import note
from judgebench.records import Estimate, Estimates, Judgment, Standing
from judgebench.stats.intervals import FEWEST_QUESTIONS, Interval
from judgebench.stats.sign_flip import sign_flip_p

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
            for grade in model_grades
        ]
        for model, model_grades in grouped(grades, lambda grade: grade.model).items()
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
    """Gives each model's mean score, the differences between the models, and their ranks."""
    scores = Estimates(
        estimate
        for model, observations in by_model.items()
        for estimate in estimator.means(figure, {"model": model} | by, observations, "turn", "category", scale=scale)
    )
    differences = list(model_differences(by_model, by | {"of": figure.name}, scale[1] - scale[0], estimator))
    scores = Estimates(placed(scores, figure, differences))
    yield from (*scores, *differences)
    if len(levels := scores.find(figure)) > 1:
        yield from ranks(levels, shown_leads(differences))


def win_rate_estimates(by_model: ByModel, by: By, estimator: Estimator) -> Iterator[Estimate]:
    """Gives each model's win rates. Between just two models, the head-to-head rate is tested against one half."""
    for model, points in by_model.items():
        for rate in estimator.means(WIN_RATE, {"model": model} | by, points, "turn", "category", "opponent"):
            if len(by_model) == 2 and "opponent" in rate.by and rate.has_interval:
                leads = question_totals(points).less(0.5)
                rate = replace(rate, p_value=sign_flip_p(leads.sums, leads.copies), spread=leads.spread)
            yield rate


def shown_leads(differences: Iterable[Estimate]) -> list[tuple[str, str]]:
    """Lists each model with each opponent that it is shown to beat."""
    return [(str(e.by["model"]), str(e.by["opponent"])) for e in differences if is_above(e)]


def in_shown_order(order: Sequence[str], leads: Collection[tuple[str, str]]) -> list[str]:
    """Keeps the order, except that no model stands above one that is shown to beat it."""
    waiting, settled = list(order), []
    while waiting:
        unbeaten = (model for model in waiting if not any((rival, model) in leads for rival in waiting))
        settled.append(next(unbeaten, waiting[0]))
        waiting.remove(settled[-1])
    return settled


def placed(estimates: Estimates, figure: Figure, differences: Sequence[Estimate]) -> list[Estimate]:
    """Gives the estimates a `standing` where the paired differences contradict the order of the means.

    That can happen because a model that lacks the hard questions has a high mean.
    """
    by_mean = [str(level.by["model"]) for level in figure.best_first(estimates.find(figure))]
    if (order := in_shown_order(by_mean, set(shown_leads(differences)))) == by_mean:
        return list(estimates)
    return [
        replace(e, standing=Standing(order.index(str(e.by["model"])) + 1, beaten=None, partial=False))
        for e in estimates
    ]


def ranks(levels: Sequence[Estimate], leads: Iterable[tuple[str, str]]) -> Iterator[Estimate]:
    """Gives each model's rank by `levels`, with the range that is left by who is shown to beat whom."""
    place = {level.by["model"]: number for number, level in enumerate(levels)}
    beats = np.zeros((len(levels), len(levels)), dtype=bool)
    for winner, loser in leads:
        beats[place[winner], place[loser]] = True
    # A model also beats those that are beaten by one that it beats.
    for between in range(len(levels)):
        beats |= np.outer(beats[:, between], beats[between])
    beats &= ~beats.T
    tolerance = 1e-9 if figure_of(levels[0]).scale else 1e-3
    for number, level in enumerate(levels):
        best, worst = 1 + int(beats[:, number].sum()), len(levels) - int(beats[number].sum())
        rank = level.standing.place if level.standing else 1 + sum(e.value > level.value + tolerance for e in levels)
        low, high = (best, worst) if level.questions >= FEWEST_QUESTIONS else (None, None)
        interval = Interval(float(min(max(rank, best), worst)), low, high, level.questions)
        yield replace(to_estimate(RANK, level.by, interval, level.n, level.failed), standing=level.standing)


def tie_estimates(votes: Sequence[Vote], by: By, estimator: Estimator) -> Iterator[Estimate]:
    for figure, winner in ((TIE_RATE, "tie"), (INCONSISTENT_RATE, "inconsistent")):
        if winner == "tie" or any(vote.orders or vote.winner == winner for vote in votes):
            shares = [vote.observe(None if vote.winner is None else vote.winner == winner) for vote in votes]
            yield from estimator.means(figure, by, shares)


def per_item(observations: Sequence[Observation]) -> dict[ItemKey, Observation]:
    """Gives one observation for each item: the mean of those that did not fail."""
    items = {}
    for (question, turn, criterion), rows in grouped(observations, lambda o: (o.question, o.turn, o.criterion)).items():
        if question is not None:
            values = [row.value for row in rows if row.value is not None]
            mean = fmean(values) if values else None
            items[question, turn, criterion] = Observation(question, mean, turn, rows[0].category, criterion=criterion)
    return items


def paired(first: Mapping[ItemKey, Observation], second: Mapping[ItemKey, Observation]) -> list[Observation]:
    """Subtracts the second's value from the first's, on the items that both have."""
    return [
        one._replace(value=None if one.value is None or other.value is None else one.value - other.value)
        for key, one in first.items()
        if (other := second.get(key))
    ]


def compared_pairs(ranked: Sequence[Name], most: int = _MOST_MODELS_FOR_ALL_PAIRS) -> list[tuple[Name, Name]]:
    """Lists the pairs to compare: all of them, or with many models only neighbours and the leader against each."""
    if len(ranked) <= most:
        return list(combinations(ranked, 2))
    return [*pairwise(ranked), *((ranked[0], other) for other in ranked[2:])]


def both_ways(differences: Sequence[Estimate], models: int) -> Iterator[Estimate]:
    """Yields each difference in both directions, with its p value adjusted for all the pairs of models."""
    for difference in adjusted(differences, pairs_of(models)):
        yield from (difference, mirrored(difference))


def model_differences(by_model: ByModel, by: By, widest: float, estimator: Estimator) -> Iterator[Estimate]:
    """Gives the paired differences between models, and notes where two were judged on different items."""
    items = {model: per_item(observations) for model, observations in by_model.items()}
    means = {
        model: totals.mean
        for model, observations in by_model.items()
        if (totals := question_totals(observations)).questions
    }
    ranked = sorted(means, key=lambda model: (-means[model], model))
    differences = [
        estimate
        for model, opponent in compared_pairs(ranked)
        for estimate in estimator.differences(
            {"model": model, "opponent": opponent} | by, paired(items[model], items[opponent]), widest=widest
        )
    ]
    yield from both_ways(differences, len(ranked))
    uneven = [e for e in differences if items[str(e.by["model"])].keys() != items[str(e.by["opponent"])].keys()]
    if uneven and by["of"] != WIN_RATE.name:
        note("uneven", **uneven[0].by, questions=uneven[0].questions)


def unpaired_difference(first: Estimate, second: Estimate, by: By) -> Estimate:
    """Subtracts the second estimate from the first, using their own intervals (Zou and Donner's MOVER).

    It serves a figure that is not a mean of items. Shared questions make two figures rise and fall together, so the
    interval is wider than a paired one.
    """
    value, low, high = first.value - second.value, None, None
    if first.low is not None and first.high is not None and second.low is not None and second.high is not None:
        low = value - hypot(first.value - first.low, second.high - second.value)
        high = value + hypot(first.high - first.value, second.value - second.low)
    interval = Interval(value, low, high, min(first.questions, second.questions))
    bounds = None
    if first.bounds or second.bounds:
        ours, theirs = (estimate.bounds or (estimate.value, estimate.value) for estimate in (first, second))
        bounds = ours[0] - theirs[1], ours[1] - theirs[0]
    by = by | {"of": first.name}
    return to_estimate(DIFFERENCE, by, interval, min(first.n, second.n), first.failed + second.failed, bounds)


def mirrored(difference: Estimate) -> Estimate:
    """Gives the same difference from the opponent's side."""
    return replace(
        difference,
        by=difference.by | {"model": difference.by["opponent"], "opponent": difference.by["model"]},
        value=0.0 - difference.value,
        low=None if difference.high is None else -difference.high,
        high=None if difference.low is None else -difference.low,
        bounds=difference.bounds and (-difference.bounds[1], -difference.bounds[0]),
    )
