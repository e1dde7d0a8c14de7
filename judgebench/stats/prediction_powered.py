"""Corrects the mean of predictions by a random sample of labels, with PPI++ (Angelopoulos, Duchi and Zrnic 2023)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from judgebench.stats.intervals import ROUGH_BELOW, Array, Interval
from judgebench.stats.means import QuestionTotals, mean_interval

FEWEST_LABELLED = ROUGH_BELOW
FOLDS = 10
# For columns of unit variance, for each labelled row. The first leaves only the free columns, and wins a draw.
_PENALTIES = np.array([1e6, 10, 3, 1, 0.3, 0.1, 0.03, 0.01, 0.001])


@dataclass(frozen=True)
class Labelled:
    """Holds a row for each label, and for each item that has none, where `people` is NaN. Questions count from 0."""

    question: NDArray[np.intp]
    predicted: Array
    people: Array

    @property
    def has_label(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.people)

    @property
    def labelled_questions(self) -> int:
        return len(np.unique(self.question[self.has_label]))

    @property
    def trust(self) -> float:
        """Gives the predictions' weight that minimises the variance: 0 if they are useless, or all are labelled."""
        labelled, unlabelled = self.has_label.sum(), (~self.has_label).sum()
        if not unlabelled or np.ptp(self.predicted) == 0:
            return 0.0
        if np.allclose(self.people[self.has_label], self.predicted[self.has_label]):
            # Nothing needs correcting, and this weight gives the predictions' own mean.
            return float(unlabelled / (labelled + unlabelled))
        covariance = np.cov(self.people[self.has_label], self.predicted[self.has_label], ddof=0)[0, 1]
        return float(np.clip(covariance / ((1 + labelled / unlabelled) * self.predicted.var(ddof=1)), 0, 1))

    def totals(self, questions: int) -> Array:
        """Gives each question the sum and count of its corrections, then those of its unlabelled predictions."""
        labelled, weighted = self.has_label, self.trust * self.predicted
        columns = (np.where(labelled, self.people - weighted, 0), labelled, np.where(labelled, 0, weighted), ~labelled)
        return np.column_stack([np.bincount(self.question, column, questions) for column in columns])

    def pulls(self, questions: int) -> Array:
        """Writes the corrected mean as a mean of one term for each question. The number of labels counts as fixed."""
        totals = self.totals(questions)
        sums, counts = totals[:, 0::2], totals[:, 1::2]
        rows = np.maximum(counts.sum(axis=0), 1)
        means = sums.sum(axis=0) / rows
        return means.sum() + questions * ((sums - means * counts) / rows).sum(axis=1)


def _interval(pulls: Array, labelled: int, unseen: tuple[float, float], limits: tuple[float, float]) -> Interval:
    """Gives the score interval, in which a label that was not drawn could lie `unseen` below or above the figure."""
    mean, weight = float(pulls.mean()), len(pulls) / labelled
    value = float(np.clip(mean, *limits))
    if labelled < FEWEST_LABELLED:
        return Interval(value, None, None, labelled)
    ends = min(mean - weight * unseen[0], pulls.min()), max(mean + weight * unseen[1], pulls.max())
    interval = mean_interval(QuestionTotals.of_values(pulls), ends)
    assert interval.low is not None and interval.high is not None
    return Interval(
        value, max(value + interval.low - mean, limits[0]), min(value + interval.high - mean, limits[1]), labelled
    )


def corrected_mean(sample: Labelled, scale: tuple[float, float]) -> Interval:
    pulls = sample.pulls(int(sample.question.max()) + 1)
    return _interval(pulls, sample.labelled_questions, (pulls.mean() - scale[0], scale[1] - pulls.mean()), scale)


def corrected_difference(first: Labelled, second: Labelled, widest: float) -> Interval:
    """Pairs the two by question, so both must number their questions alike."""
    questions = max(int(sample.question.max()) for sample in (first, second)) + 1
    labelled = min(first.labelled_questions, second.labelled_questions)
    return _interval(first.pulls(questions) - second.pulls(questions), labelled, (widest, widest), (-widest, widest))


def labels_for_width(wanted: float, width: float, floor: float, labels: int, items: int) -> int | None:
    """Gives how many labels in all would narrow an interval to `wanted`, or None if no number will do.

    The squared width falls with 1/labels, and the width reaches `floor` when every item is labelled.
    """
    if wanted >= width:
        return labels
    if wanted <= floor or labels >= items or floor >= width:
        return None
    slope = (width**2 - floor**2) / (1 / labels - 1 / items)
    return int(np.ceil(1 / ((wanted**2 - floor**2) / slope + 1 / items)))


def standardised(columns: Array) -> Array:
    spread = columns.std(axis=0)
    return (columns - columns.mean(axis=0)) / np.where(spread > 1e-9, spread, np.inf)


def cross_fitted(design: Array, free: int, labels: Array, question: NDArray[np.intp]) -> Array:
    """Predicts each row's label by a ridge regression that was fitted on the other folds of questions.

    `labels` is NaN where there is none. The first `free` columns have no penalty. Questions count from 0.
    """
    # Questions draw their folds in the order of their content, so that their ids play no part.
    content = [np.bincount(question, column) for column in (*design.T, np.nan_to_num(labels), np.isnan(labels))]
    place = np.argsort(np.lexsort(np.round(content, 6)))
    fold = (np.random.default_rng(0).permutation(len(place)) % FOLDS)[place][question]
    known = np.flatnonzero(~np.isnan(labels))
    parts = [known[fold[known] == number] for number in range(FOLDS)]
    squares = np.stack([design[part].T @ design[part] for part in parts])
    products = np.stack([design[part].T @ labels[part] for part in parts])
    penalties = _PENALTIES[:, None] * len(known) * (np.arange(design.shape[1]) >= free) + 1e-9 * len(known)
    ridges = penalties[:, :, None] * np.eye(design.shape[1])
    weights = [_fit(np.delete(squares, held, 0), np.delete(products, held, 0), ridges) for held in range(FOLDS)]
    return np.einsum("ij,ij->i", design, np.stack(weights)[fold])


def _fit(squares: Array, products: Array, ridges: Array) -> Array:
    """Fits a ridge regression from each fold's X'X and X'y, with the penalty that best predicts each fold from the
    others.
    """
    square, product = squares.sum(axis=0), products.sum(axis=0)
    tried = np.linalg.solve(square - squares + ridges[:, None], (product - products)[None, :, :, None])[..., 0]
    errors = np.einsum("pfi,fij,pfj->p", tried, squares, tried) - 2 * np.einsum("pfi,fi->p", tried, products)
    return np.asarray(np.linalg.solve(square + ridges[errors.argmin()], product), dtype=float)
