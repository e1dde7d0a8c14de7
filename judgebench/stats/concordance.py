"""Computes kappa, alpha and rank correlations. Each takes a stack of inputs, one for each bootstrap round."""

import numpy as np

from judgebench.stats.intervals import Array


def _corrected_for_chance(observed: Array, expected: Array) -> Array:
    """Gives 1 - observed / expected disagreement.

    It is NaN where the raters used one label only, so that chance would agree every time too.
    """
    return 1 - observed / np.where(expected > 1e-12, expected, np.nan)


def cohens_kappa(confusion: Array, distance: Array) -> Array:
    """Gives Cohen's kappa, weighted by `distance`.

    `confusion[..., a, b]` counts the first rater's a against the second's b.
    """
    total = np.maximum(confusion.sum(axis=(-2, -1)), 1e-12)
    expected = np.einsum("...a,...b,ab->...", confusion.sum(axis=-1), confusion.sum(axis=-2), distance) / total
    return _corrected_for_chance((confusion * distance).sum(axis=(-2, -1)), expected)


def krippendorffs_alpha(coincidences: Array, distance: Array) -> Array:
    uses = coincidences.sum(axis=-1)
    expected = np.einsum("...a,...b,ab->...", uses, uses, distance) / np.maximum(uses.sum(axis=-1) - 1, 1e-12)
    return _corrected_for_chance((coincidences * distance).sum(axis=(-2, -1)), expected)


def _cosine(first: Array, second: Array) -> Array:
    size = np.sqrt((first**2).sum(axis=-1) * (second**2).sum(axis=-1))
    return (first * second).sum(axis=-1) / np.where(size > 0, size, np.nan)


def spearman(first: Array, second: Array) -> Array:
    # scipy.stats takes most of a second to import, and most runs never need it.
    from scipy.stats import rankdata

    ranks = rankdata(np.round([first, second], 9), axis=-1)
    ranks -= ranks.mean(axis=-1, keepdims=True)
    return _cosine(ranks[0], ranks[1])


def kendall(first: Array, second: Array) -> Array:
    """Gives Kendall's tau-b, which allows for ties."""
    from scipy.stats import kendalltau

    # The quick p-value, which is not used, divides by zero on two items.
    method = "asymptotic" if first.shape[-1] > 2 else "auto"
    return np.asarray(kendalltau(np.round(first, 9), np.round(second, 9), axis=-1, method=method).statistic)
