"""Measures how well two raters agree: as a plain rate, corrected for chance, and as a rank correlation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from judgebench.analysis.estimator import By, Estimator, Observation, breakdowns, grouped, question_totals, to_estimate
from judgebench.analysis.figures import AGREEMENT, ALPHA, KAPPA, KENDALL, SPEARMAN, Figure
from judgebench.analysis.labels import LabelPair, Labels, Scale
from judgebench.analysis.raters import Rater
from judgebench.analysis.standings import ByModel
from judgebench.records import Estimate
from judgebench.stats.bootstrap import interval_from_draws, resampled_totals
from judgebench.stats.concordance import cohens_kappa, kendall, krippendorffs_alpha, spearman
from judgebench.stats.intervals import RATE_SCALE, ROUGH_BELOW, Array
from judgebench.stats.means import QuestionTotals, mean_interval

_CORRELATIONS = {SPEARMAN: spearman, KENDALL: kendall}
_CORRELATION_ROUNDS = 400
_FEWEST_RANKED = 3
_PRIOR_QUESTIONS = 2


def agreement_rates(
    pairs: Sequence[LabelPair], scale: Scale, by: By, estimator: Estimator, *fields: str, figure: Figure = AGREEMENT
) -> Iterator[Estimate]:
    """Gives the share of pairs whose two labels fall in the same class, overall and by each of `fields`."""

    def agrees(pair: LabelPair) -> bool | None:
        if pair.first is None or pair.second is None:
            return None
        return scale.class_of(pair.first) == scale.class_of(pair.second)

    observations = [
        Observation(
            pair.item.question, agrees(pair), pair.turn, pair.category, None, pair.times, criterion=pair.criterion
        )
        for pair in pairs
    ]
    for estimate in estimator.means(figure, by, observations, *fields):
        yield replace(estimate, chance=1 / scale.classes)


def beyond_chance(pairs: Sequence[LabelPair], scale: Scale, by: By, seed: int, *fields: str) -> Iterator[Estimate]:
    """Gives Cohen's kappa and Krippendorff's alpha, overall and by each of `fields`."""
    for breakdown, part in breakdowns(pairs, *fields):
        if used := [pair for pair in part if not pair.failed]:
            n, failed = sum(pair.times for pair in used), sum(pair.times for pair in part if pair.failed)
            yield from chance_corrected(_confusion_tables(used, scale), scale, by | breakdown, seed, n, failed)


def chance_corrected(counts: Array, scale: Scale, by: By, seed: int, n: int, failed: int) -> Iterator[Estimate]:
    """Computes kappa and alpha, with bootstrap intervals.

    `counts[0]` holds each question's confusion table, and `counts[1]` the same under Krippendorff's weights.
    """
    if scale.mirror:
        counts = counts + counts[:, :, scale.mirror][:, :, :, scale.mirror]
    confusion, coincidences = counts[0], counts[1] + counts[1].swapaxes(1, 2)
    if by["rater"] == by["other"] and "other_mode" not in by:
        # Among people, neither of a pair is the first rater.
        confusion = confusion + confusion.swapaxes(1, 2)
    for figure, statistic, tables in ((KAPPA, cohens_kappa, confusion), (ALPHA, krippendorffs_alpha, coincidences)):
        value = float(statistic(tables.sum(axis=0), scale.distance))
        if np.isfinite(value):
            totals = resampled_totals(tables.reshape(len(tables), -1), seed).reshape(-1, *tables.shape[1:])
            # No resample fills a cell that no question did, so a second set of draws has Jeffreys' prior on the cells.
            size = tables.sum() / len(tables)
            prior = size * np.random.default_rng(seed).gamma(_PRIOR_QUESTIONS / tables[0].size, size=totals.shape)
            draws = np.stack([statistic(resamples, scale.distance) for resamples in (totals, totals + prior)])
            interval = interval_from_draws(value, draws, len(tables), (-1, 1))
            yield to_estimate(figure, by, interval, n, failed)


def _confusion_tables(pairs: Sequence[LabelPair], scale: Scale) -> Array:
    questions, question = np.unique([pair.item.question for pair in pairs], return_inverse=True)
    first, second = np.array([[scale.class_of(p.first or 0), scale.class_of(p.second or 0)] for p in pairs]).T
    tables = np.zeros((2, len(questions), scale.classes, scale.classes))
    np.add.at(tables[0], (question, first, second), [pair.times for pair in pairs])
    np.add.at(tables[1], (question, first, second), [pair.share * pair.times for pair in pairs])
    return tables


def grade_correlations(pairs: Sequence[LabelPair], by: By, seed: int) -> Iterator[Estimate]:
    """Gives Spearman's and Kendall's correlations between two raters' grades, unless one rater's never vary."""
    by_question = grouped((pair for pair in pairs if not pair.failed), lambda pair: pair.item.question)
    groups = [np.array([(pair.first, pair.second) for pair in by_question[key]]) for key in sorted(by_question)]
    if not groups:
        return
    grades = np.vstack(groups)
    if np.ptp(grades, axis=0).min() == 0:
        return
    question = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    rng = np.random.default_rng(seed)
    draws: dict[Figure, list[Array]] = {figure: [] for figure in _CORRELATIONS}
    for _ in range(_CORRELATION_ROUNDS):
        times = np.bincount(rng.integers(len(groups), size=len(groups)), minlength=len(groups))
        drawn = np.repeat(grades, times[question], axis=0)
        for figure, correlation in _CORRELATIONS.items():
            draws[figure].append(correlation(*drawn.T) if np.ptp(drawn, axis=0).min() else np.array(np.nan))
    for figure, correlation in _CORRELATIONS.items():
        interval = interval_from_draws(
            float(correlation(*grades.T)), np.array(draws[figure]), len(groups), (-1, 1), ROUGH_BELOW
        )
        yield to_estimate(figure, by, interval, len(grades), len(pairs) - len(grades))


def ranking_correlations(first: ByModel, second: ByModel, by: By, seed: int) -> Iterator[Estimate]:
    """Correlates two raters' means over the models that both rated. `n` counts models."""
    models = [
        m for m in sorted(first.keys() & second.keys()) if all(question_totals(s[m]).questions for s in (first, second))
    ]
    if len(models) < _FEWEST_RANKED:
        return
    columns = [[o for o in side[model] if o.value is not None] for side in (first, second) for model in models]
    ids = sorted({observation.question or "" for column in columns for observation in column})
    place = {question: number for number, question in enumerate(ids)}
    totals = np.zeros((len(ids), 2, len(columns)))
    for number, column in enumerate(columns):
        rows = [place[observation.question or ""] for observation in column]
        np.add.at(totals[:, :, number], rows, [((o.value or 0) * o.weight, o.weight) for o in column])
    drawn = resampled_totals(totals.reshape(len(ids), -1), seed)[:_CORRELATION_ROUNDS].reshape(-1, 2, len(columns))
    # Votes with no question cannot be resampled together with the other rater's.
    stack = np.concatenate([totals.sum(axis=0)[None], drawn[: 0 if "" in place else None]])
    stack = stack[(stack[:, 1] > 0).all(axis=1)]
    means = (stack[:, 0] / stack[:, 1]).reshape(-1, 2, len(models))
    for figure, correlation in _CORRELATIONS.items():
        values = correlation(means[:, 0], means[:, 1])
        if np.isfinite(values[0]):
            interval = interval_from_draws(float(values[0]), values[1:], len(ids), (-1, 1), ROUGH_BELOW)
            yield to_estimate(figure, by | {"of": "ranking"}, interval, len(models))


def overall_agreement(
    judges: Sequence[Rater], labels: Sequence[Labels], scale: Scale, of: By, seed: int
) -> Iterator[Estimate]:
    """Gives the agreement, kappa and alpha of every pair of judges, with no breakdowns."""
    # By question, so that each question's items are one slice.
    order = sorted({item for rater_labels in labels for item in rater_labels}, key=lambda item: item.question)
    places = {item: place for place, item in enumerate(order)}
    _, starts = np.unique([item.question for item in order], return_index=True)

    def tally(rater_labels: Labels) -> Array:
        """Counts each item's labels in each class. The last class is failure."""
        counts = np.zeros((len(order), scale.classes + 1))
        for item, item_labels in rater_labels.items():
            for label in item_labels:
                counts[places[item], -1 if label.value is None else scale.class_of(label.value)] += 1
        return counts

    tallies = [(judge, tally(rater_labels)) for judge, rater_labels in zip(judges, labels, strict=True) if rater_labels]
    for (first, these), (second, those) in combinations(tallies, 2):
        whole = np.add.reduceat(these[:, :, None] * those[:, None, :], starts)
        tables = whole[:, :-1, :-1]
        tables = tables[tables.any(axis=(1, 2))]
        if n := int(tables.sum()):
            by, failed = first.by | {"other": second.name, "other_mode": second.mode} | of, int(whole.sum()) - n
            agreed = np.trace(tables, axis1=1, axis2=2)
            totals = QuestionTotals(agreed, tables.sum(axis=(1, 2)), np.ones(len(tables)))
            bounds = (agreed.sum() / (n + failed), (agreed.sum() + failed) / (n + failed)) if failed else None
            rate = to_estimate(AGREEMENT, by, mean_interval(totals, RATE_SCALE), n, failed, bounds)
            yield replace(rate, chance=1 / scale.classes)
            yield from chance_corrected(np.stack([tables, tables]), scale, by, seed, n, failed)
