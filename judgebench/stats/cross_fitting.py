"""A ridge regression whose prediction for an item never saw a label on that item's question."""

import numpy as np
from numpy.typing import NDArray

from judgebench.stats.intervals import Array

FOLDS = 10
# For columns of unit variance, for each labelled row. The first leaves only the free columns, and wins a draw.
_PENALTIES = np.array([1e6, 10, 3, 1, 0.3, 0.1, 0.03, 0.01, 0.001])


def standardised(columns: Array) -> Array:
    spread = columns.std(axis=0)
    return (columns - columns.mean(axis=0)) / np.where(spread > 1e-9, spread, np.inf)


def cross_fitted(design: Array, free: int, labels: Array, question: NDArray[np.intp]) -> Array:
    """`labels` is NaN where there is none. The first `free` columns have no penalty. Questions count from 0."""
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
    """From each fold's X'X and X'y, with the penalty that best predicts each of these folds from the others."""
    square, product = squares.sum(axis=0), products.sum(axis=0)
    tried = np.linalg.solve(square - squares + ridges[:, None], (product - products)[None, :, :, None])[..., 0]
    errors = np.einsum("pfi,fij,pfj->p", tried, squares, tried) - 2 * np.einsum("pfi,fi->p", tried, products)
    return np.asarray(np.linalg.solve(square + ridges[errors.argmin()], product), dtype=float)
