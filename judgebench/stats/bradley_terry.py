"""Fits Bradley-Terry strengths, for many bootstrap rounds at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from judgebench.stats.intervals import Array

Indices = NDArray[np.intp]

POINTS_PER_LOG_ODDS = 400 / float(np.log(10))
_TOLERANCE = 1e-7
# Keeps a style feature's coefficient finite when it alone predicts every vote.
_FEATURE_RIDGE = 1.0
_CELLS_PER_CHUNK = 2_000_000


@dataclass(frozen=True)
class Games:
    """Holds one row for each vote, or for `weight` identical ones.

    `first` earns `points`, and is less than `second`.
    """

    models: int
    first: Indices
    second: Indices
    points: Array
    weight: Array
    # The question of each row, and how many questions each of those stands for.
    unit: Indices
    copies: Array
    # Rows by style features, each changing sign with the order of the two answers.
    features: Array | None = None


class BradleyTerry:
    """Fits each model's strength, and any style coefficients, to pairwise votes."""

    def __init__(self, games: Games) -> None:
        self.games = games
        met, self.pair_of_row = np.unique(games.first * games.models + games.second, return_inverse=True)
        self.first, self.second = np.divmod(met, games.models)
        pairs, rows = len(met), np.arange(len(games.first))
        sides = np.concatenate([self.first, self.second])
        design = sparse.csr_array((np.repeat([1.0, -1.0], pairs), (np.tile(np.arange(pairs), 2), sides)))
        # A cell is a row of the regression. The pairs come first; with features, each vote has its own too.
        cell = self.pair_of_row
        if games.features is not None:
            cell = pairs + rows
            features = np.vstack([np.zeros((pairs, games.features.shape[1])), games.features])
            design = sparse.hstack([sparse.vstack([design, design[self.pair_of_row]]), features], format="csr")
        self._design = design
        self._pair_of_cell = None
        if games.features is not None:
            self._pair_of_cell = sparse.csr_array(
                (np.ones(len(rows)), (self.pair_of_row, cell)), (pairs, design.shape[0])
            )
        weight_per_copy = games.weight / games.copies[games.unit]
        shape = (design.shape[0], len(games.copies))
        self._won = sparse.csr_array((weight_per_copy * games.points, (cell, games.unit)), shape)
        self._played = sparse.csr_array((weight_per_copy, (cell, games.unit)), shape)
        # The block of ones fixes the strengths' mean, which the votes leave free.
        self._penalty = np.diag(np.full(design.shape[1], _FEATURE_RIDGE))
        self._penalty[: games.models, : games.models] = 1.0

    def groups(self) -> Indices:
        """Gives each model the number of its group. Models in different groups never met, even through others."""
        return self._components(self.first, self.second, "weak")[1]

    def fit(self) -> "Fit":
        return self._fit(self.games.copies[:, None], np.zeros(self._design.shape[1]))

    def score_covariance(self, fit: "Fit") -> Array:
        """Gives the covariance, over questions, of their pulls on the coefficients."""
        chance = expit(self._design @ fit.coefficients[0])
        pulls = self._design.T @ (self._won - self._played.multiply(chance[:, None]))
        return np.asarray((pulls.multiply(self.games.copies) @ pulls.T).toarray())

    @property
    def votes_per_meeting(self) -> float:
        """Gives how many votes a pair of models usually has on one question."""
        return float(np.mean(self._played.data))

    def resampled(self, fit: "Fit", rounds: int, seed: int) -> Iterator["Fit"]:
        """Fits on resampled questions, a chunk of rounds at a time."""
        rng, copies = np.random.default_rng(seed), self.games.copies
        chunk = max(1, _CELLS_PER_CHUNK // max(self._won.shape))
        for done in range(0, rounds, chunk):
            size = min(chunk, rounds - done)
            if copies.max() > 1:
                drawn = rng.multinomial(int(copies.sum()), copies / copies.sum(), size=size).T
            else:
                picks = rng.integers(len(copies), size=(len(copies), size)) * size + np.arange(size)
                drawn = np.bincount(picks.ravel(), minlength=len(copies) * size).reshape(-1, size)
            yield self._fit(np.ascontiguousarray(drawn, dtype=float), fit.coefficients[0], fit.curvature)

    def _fit(self, drawn: Array, start: Array, curvature: Array | None = None) -> "Fit":
        won, played = self._won @ drawn, self._played @ drawn
        by_pair = self._pair_of_cell
        pair_won, pair_played = (won.copy(), played.copy()) if by_pair is None else (by_pair @ won, by_pair @ played)
        lopsided = self._lopsided(pair_won, pair_played)
        won[: len(self.first), lopsided] += 0.5
        played[: len(self.first), lopsided] += 1.0
        coefficients = np.tile(start[:, None], drawn.shape[1])
        unsettled = np.ones(drawn.shape[1], dtype=bool)
        if curvature is not None:
            unsettled = self._settle_together(coefficients, won, played, curvature)
        for column in np.flatnonzero(unsettled):
            coefficients[:, column], curvature = self._newton(start, won[:, column], played[:, column])
        assert curvature is not None
        return Fit(coefficients.T, self.games.models, pair_won.T, pair_played.T, bool(lopsided.any()), curvature)

    def _lopsided(self, won: Array, played: Array) -> NDArray[np.bool_]:
        """Finds the rounds with no finite fit, as some models never lose to the rest. Each pair gets one tie there."""
        scored, conceded = won > 1e-9, played - won > 1e-9
        steady = (scored & conceded).all(axis=1)
        if self._components(self.first[steady], self.second[steady], "weak")[0] == 1:
            return np.zeros(won.shape[1], dtype=bool)
        patterns, pattern_of_round = np.unique(np.vstack([scored, conceded]), axis=1, return_inverse=True)
        winners, losers = np.concatenate([self.first, self.second]), np.concatenate([self.second, self.first])
        split = [self._components(winners[beat], losers[beat], "strong")[0] > 1 for beat in patterns.T]
        return np.array(split)[pattern_of_round.ravel()]

    def _components(self, sources: Indices, targets: Indices, connection: str) -> tuple[int, Indices]:
        graph = sparse.csr_array((np.ones(len(sources)), (sources, targets)), (self.games.models,) * 2)
        # It is slow to import, and only ratings need it.
        from scipy.sparse.csgraph import connected_components

        return connected_components(graph, connection=connection)

    def _gradient(self, coefficients: Array, won: Array, played: Array) -> Array:
        return self._design.T @ (won - played * expit(self._design @ coefficients)) - self._penalty @ coefficients

    def _settle_together(self, coefficients: Array, won: Array, played: Array, curvature: Array) -> NDArray[np.bool_]:
        """Steps every round with the full data's curvature, which is nearly its own. Returns the unsettled ones."""
        inverse = np.linalg.inv(curvature)
        moving = np.arange(coefficients.shape[1])
        for _ in range(40):
            step = inverse @ self._gradient(coefficients[:, moving], won, played)
            coefficients[:, moving] += step
            still = np.abs(step).max(axis=0) > 100 * _TOLERANCE
            if not still.all():
                moving, won, played = moving[still], won[:, still], played[:, still]
            if not len(moving):
                break
        return np.isin(np.arange(coefficients.shape[1]), moving)

    def _newton(self, start: Array, won: Array, played: Array) -> tuple[Array, Array]:
        coefficients = start.copy()
        for _ in range(200):
            chance = expit(self._design @ coefficients)
            weighted = self._design.multiply((played * chance * (1 - chance))[:, None])
            curvature = (self._design.T @ weighted).toarray() + self._penalty
            step = np.linalg.solve(curvature, self._gradient(coefficients, won, played))
            # A full step can overshoot far from the answer.
            coefficients += step / max(1.0, np.abs(step).max())
            if np.abs(step).max() < _TOLERANCE:
                break
        return coefficients, curvature


@dataclass(frozen=True)
class Fit:
    """Holds the fitted coefficients and the votes behind them, with one row for each round."""

    coefficients: Array
    models: int
    pair_won: Array
    pair_played: Array
    tie_added: bool
    curvature: Array

    @property
    def strengths(self) -> Array:
        return self.coefficients[:, : self.models]
