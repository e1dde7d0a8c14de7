"""Splits the variance of one verdict into the parts from the question, from sampling the answer, and from the judge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from judgebench.analysis.estimator import By, Observation, grouped, to_estimate
from judgebench.analysis.figures import VARIANCE_SHARE
from judgebench.analysis.marks import mark_observations_by_model
from judgebench.analysis.raters import Rater
from judgebench.analysis.standings import grades_by_model, points_by_model
from judgebench.analysis.votes import to_votes
from judgebench.records import HUMAN, Estimate
from judgebench.stats.bootstrap import interval_on_scale, resampled_totals
from judgebench.stats.intervals import FEWEST_QUESTIONS, Array

# An item's verdicts: for each sample, its repeats.
_Item = list[list[float]]


def variance_shares(rater: Rater, seed: int) -> Iterator[Estimate]:
    """Gives each model's shares of variance, if the run has several samples or repeats."""
    rows = rater.judgments
    if rater.name == HUMAN or not any(j.repeat or j.sample or j.opponent_sample for j in rows):
        return
    unpooled = points_by_model(to_votes(rows)) or (grades_by_model if rater.grades else mark_observations_by_model)(
        rows
    )
    for model, observations in unpooled.items():
        yield from shares_of_variance(observations, {"model": model} | rater.by, seed)


def shares_of_variance(observations: Sequence[Observation], by: By, seed: int) -> Iterator[Estimate]:
    usable = [o for o in observations if o.value is not None and o.question is not None]
    items = [
        (
            key[0] or "",
            [
                [o.value or 0.0 for o in repeated_verdicts]
                for repeated_verdicts in grouped(rows, lambda o: o.samples).values()
            ],
        )
        for key, rows in grouped(usable, lambda o: o.item).items()
    ]
    # Only an item with several samples can tell its question from its sampling.
    sampled = [(question, item) for question, item in items if len(item) > 1]
    items = sampled or items
    repeated = any(len(repeats) > 1 for _, item in items for repeats in item)
    by_question = grouped(items, lambda entry: entry[0])
    if len(by_question) < FEWEST_QUESTIONS or not (sampled or repeated):
        return
    sums = np.array([np.sum([_sums(item) for _, item in by_question[q]], axis=0) for q in sorted(by_question)])
    shares = _components(np.vstack([sums.sum(axis=0), resampled_totals(sums, seed)]))
    if not np.isfinite(shares[0, 0]):
        return
    sources = (
        "questions" if sampled else "questions_and_sampling",
        None if not sampled else "sampling" if repeated else "sampling_and_judge",
        "judge" if repeated else None,
    )
    n = sum(len(repeats) for _, item in items for repeats in item)
    # Where a few questions hold all the variance, the shares rest on those few. Their number is halved because a share
    # is a ratio of variances.
    squares = (sums[:, 1] / sums[:, 0] - sums[:, 1].sum() / sums[:, 0].sum()) ** 2 + sums[:, 5] + sums[:, 3]
    effective_questions = round(squares.sum() ** 2 / max(squares @ squares, 1e-18) / 2)
    for source, share in zip(sources, shares, strict=True):
        if source:
            interval = replace(interval_on_scale(float(share[0]), share[1:], effective_questions), questions=len(sums))
            yield to_estimate(VARIANCE_SHARE, by | {"source": source}, interval, n)


def _variance(values: Sequence[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values) / max(len(values) - 1, 1)


def _sums(item: _Item) -> list[float]:
    means = [fmean(repeats) for repeats in item]
    mean, per_repeat, per_sample = fmean(means), fmean(1 / len(repeats) for repeats in item), 1 / len(item)
    among_repeats = [_variance(repeats) for repeats in item if len(repeats) > 1]
    spreads = [sum(among_repeats), len(among_repeats), _variance(means)]
    return [1, mean, mean**2, *spreads, per_repeat, per_sample, per_repeat * per_sample]


def _components(totals: Array) -> Array:
    """Estimates the three shares by the method of moments, for each row of totals. A negative estimate becomes 0."""
    items, means, squares, among_repeats, repeated, among_samples, per_repeat, per_sample, per_both = totals.T
    judge = among_repeats / np.maximum(repeated, 1)
    sampling = np.maximum(among_samples - judge * per_repeat, 0) / items
    between = (squares - means**2 / items) / np.maximum(items - 1, 1)
    parts = np.maximum([between - (sampling * per_sample + judge * per_both) / items, sampling, judge], 0)
    total = parts.sum(axis=0)
    return parts / np.where(total > 1e-9, total, np.nan)
