"""Predicts what people would say of each item, from what a run knows of it and their labels on other questions."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr

from judgebench.analysis.estimator import Observation
from judgebench.analysis.labels import Item
from judgebench.analysis.raters import Rater
from judgebench.analysis.standings import ByModel
from judgebench.analysis.style import Styles
from judgebench.stats.intervals import Array
from judgebench.stats.prediction_powered import cross_fitted, standardised

AnswerKey = tuple[str, str | None, int, int]
# Beyond this, a judge's certainty tells nothing more.
_LEAST_CHANCE = 0.001
_BEYOND_CHANCE = 0.001


class Feature(NamedTuple):
    """One input of the regression, as a function of the item."""

    # The judge that it comes from. Lengths have none.
    rater: str | None
    of: Callable[[Item], float | None]
    # Whether it is a judge's verdict on this very item.
    direct: bool = False


def item_of(model: str, seen: Observation) -> Item:
    """Gives the item that an observation of this model is about. A pair is two items, one for each of its models."""
    return Item(seen.question or "", seen.turn, model, seen.opponent, seen.criterion, seen.samples)


def means(values: Iterable[tuple[Hashable, float | None]]) -> dict[Hashable, float]:
    """Averages the values under each key, leaving out None."""
    groups = defaultdict(list)
    for key, value in values:
        if value is not None:
            groups[key].append(value)
    return {key: fmean(group) for key, group in groups.items()}


def item_values(by_model: ByModel) -> dict[Hashable, float]:
    return means(
        (item_of(model, seen), seen.value) for model, observations in by_model.items() for seen in observations
    )


def features(judges: Sequence[Rater], styles: Styles) -> list[Feature]:
    """Lists the regression's inputs: what each judge said, and the answers' lengths."""
    lengths = {answer: math.log1p(style[0]) for answer, style in styles.items()}
    return [*(feature for judge in judges for feature in _from_judge(judge)), Feature(None, _by_answer(lengths.get))]


def _by_answer(value: Callable[[AnswerKey], float | None]) -> Callable[[Item], float | None]:
    """Makes a feature from a value of answers: the answer's value, minus the opponent's if there is one."""

    def of(item: Item) -> float | None:
        ours = value((item.model, item.question, item.turn, item.samples[0]))
        other = 0.0 if item.opponent is None else value((item.opponent, item.question, item.turn, item.samples[1]))
        return None if ours is None or other is None else ours - other

    return of


def _from_judge(judge: Rater) -> Iterator[Feature]:
    rows = [(model, seen) for model, observations in judge.standings.items() for seen in observations]
    verdicts = item_values(judge.standings) | (item_values(judge.points) if judge.grades else {})
    yield Feature(judge.name, verdicts.get, direct=True)
    standing = means((model, seen.value) for model, seen in rows)
    yield Feature(judge.name, _by_answer(lambda answer: standing.get(answer[0])))
    # The answer's overall value lets one kind of verdict predict another, such as a grade a vote.
    overall = means(((model, seen.question, seen.turn, seen.samples[0]), seen.value) for model, seen in rows)
    yield Feature(judge.name, _by_answer(overall.get))
    chances = list(_expected_points(judge))
    yield Feature(judge.name, means(chances).get, direct=True)
    yield Feature(judge.name, means((item, _log_odds(chance)) for item, chance in chances).get, direct=True)
    yield Feature(judge.name, means(_scaled_scores(judge)).get, direct=True)


def _expected_points(judge: Rater) -> Iterator[tuple[Item, float]]:
    """Yields the points that each side of a pair can expect, in each order that was asked."""
    for j in judge.verdicts:
        if j.probabilities and j.opponent is not None and (total := sum(j.probabilities)):
            points = (j.probabilities[0] + j.probabilities[2] / 2) / total
            question, samples = j.question_id or "", (j.sample, j.opponent_sample)
            yield Item(question, j.turn, j.model, j.opponent, samples=samples), points
            yield Item(question, j.turn, j.opponent, j.model, samples=samples[::-1]), 1 - points


def _log_odds(chance: float) -> float:
    return math.log(max(chance, _LEAST_CHANCE) / max(1 - chance, _LEAST_CHANCE))


def _scaled_scores(judge: Rater) -> Iterator[tuple[Item, float]]:
    """Yields the score behind each scaled mark, as a share of its scale."""
    for mark in judge.marks:
        if mark.score is not None and mark.rule and (scale := mark.rule.scale):
            item = Item(mark.question_id or "", mark.turn, mark.model, None, mark.criterion, (mark.sample, 0))
            yield item, (mark.score - scale[0]) / (scale[1] - scale[0])


class Prediction(NamedTuple):
    values: Array
    # The judges that it draws on.
    raters: set[str]
    # Those whose features were set aside for some model. None stands for the lengths.
    uneven: set[str | None]


class Predictor:
    """Predicts people's labels with one regression for all models.

    The caller corrects each model's figure by its own labels.
    """

    def __init__(self, items: Sequence[Item], features: Sequence[Feature]) -> None:
        columns = np.array([[feature.of(item) for item in items] for feature in features], dtype=float)
        some = ~np.isnan(columns).all(axis=1)
        self._features = [feature for feature, known in zip(features, some, strict=True) if known]
        self._table = columns[some].T
        self._question = np.unique([item.question for item in items], return_inverse=True)[1]
        model = np.unique([item.model for item in items], return_inverse=True)[1]
        self._models = [np.flatnonzero(model == number) for number in range(model.max() + 1)]

    def predict(self, labels: Array, scale: tuple[float, float]) -> Prediction:
        """Predicts a label for every item. `labels` has an entry for each item, which is NaN where it has no label."""
        table, set_aside = self._table.copy(order="F"), np.zeros(len(self._features), dtype=bool)
        if np.isnan(table).any():
            for rows in self._models:
                uneven = _follows_the_labels(~np.isnan(table[rows]), ~np.isnan(labels[rows]), self._question[rows])
                table[rows] = _filled(np.where(uneven, np.nan, table[rows]))
                set_aside |= uneven
        used = ~np.isnan(table).all(axis=0)
        table = standardised(np.nan_to_num(_filled(table)))
        # With few labels, the fit falls back on the judges' mean opinion.
        direct = np.array([feature.direct for feature in self._features], dtype=float)
        design = np.column_stack([np.ones(len(table)), standardised(table @ direct), table])
        return Prediction(
            np.clip(cross_fitted(design, 2, labels, self._question), *scale),
            {feature.rater for feature, kept in zip(self._features, used, strict=True) if kept and feature.rater},
            {feature.rater for feature, uneven in zip(self._features, set_aside, strict=True) if uneven},
        )


def _filled(table: Array) -> Array:
    """Replaces each missing value with its column's mean.

    Any stand-in for a failed verdict keeps the correction unbiased; leaving the item out would not.
    """
    if not (unknown := np.isnan(table)).any():
        return table
    counts = (~unknown).sum(axis=0)
    return np.where(unknown, np.nansum(table, axis=0) / np.where(counts, counts, np.nan), table)


def _follows_the_labels(
    known: NDArray[np.bool_], labelled: NDArray[np.bool_], question: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Says of each feature whether its presence depends on an item's being labelled.

    Such a feature would shrink the errors on the labelled items, and say nothing of the others.
    """
    if labelled.all() or not labelled.any():
        return np.zeros(known.shape[1], dtype=bool)
    trials, share = len(np.unique(question[labelled])), known.mean(axis=0)
    hits = np.rint(known[labelled].mean(axis=0) * trials)
    return np.asarray(np.minimum(bdtr(hits, trials, share), bdtr(trials - hits, trials, 1 - share)) < _BEYOND_CHANCE)
