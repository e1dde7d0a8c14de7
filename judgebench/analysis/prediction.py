"""What people would probably say of each item, from the features to it and their labels on other questions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr

from judgebench.analysis.features import Feature
from judgebench.analysis.labels import Item
from judgebench.stats.cross_fitting import cross_fitted, standardised
from judgebench.stats.intervals import Array

_BEYOND_CHANCE = 0.001


class Prediction(NamedTuple):
    values: Array
    # The judges that it draws on.
    raters: set[str]
    # Those whose features were set aside for some model. None stands for the lengths.
    uneven: set[str | None]


class Predictor:
    """One regression serves all models. It only predicts: each model is still corrected by its own labels alone."""

    def __init__(self, items: Sequence[Item], features: Sequence[Feature]) -> None:
        columns = np.array([[feature.of(item) for item in items] for feature in features], dtype=float)
        some = ~np.isnan(columns).all(axis=1)
        self._features = [feature for feature, known in zip(features, some, strict=True) if known]
        self._table = columns[some].T
        self._question = np.unique([item.question for item in items], return_inverse=True)[1]
        model = np.unique([item.model for item in items], return_inverse=True)[1]
        self._models = [np.flatnonzero(model == number) for number in range(model.max() + 1)]

    def predict(self, labels: Array, scale: tuple[float, float]) -> Prediction:
        """`labels` has one for each item, or NaN."""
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
    """Any stand-in for a failed verdict keeps the correction unbiased; leaving the item out would not."""
    if not (unknown := np.isnan(table)).any():
        return table
    counts = (~unknown).sum(axis=0)
    return np.where(unknown, np.nansum(table, axis=0) / np.where(counts, counts, np.nan), table)


def _follows_the_labels(
    known: NDArray[np.bool_], labelled: NDArray[np.bool_], question: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """For each feature. One that came with the labels would shrink their errors and say nothing of the other items."""
    if labelled.all() or not labelled.any():
        return np.zeros(known.shape[1], dtype=bool)
    trials, share = len(np.unique(question[labelled])), known.mean(axis=0)
    found = np.rint(known[labelled].mean(axis=0) * trials)
    return np.asarray(np.minimum(bdtr(found, trials, share), bdtr(trials - found, trials, 1 - share)) < _BEYOND_CHANCE)
