"""Ratings, ranks and average win rates: what needs every model's votes at once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from judgebench.analysis.estimator import By, grouped, to_estimate
from judgebench.analysis.figures import AVERAGE_WIN_RATE, RANK, RATING, RATING_GAP, WIN_RATE, Figure
from judgebench.analysis.multiplicity import adjusted, pairs_of
from judgebench.analysis.standings import compared_pairs
from judgebench.analysis.style import Styles, style_features
from judgebench.analysis.votes import Vote
from judgebench.messages import note, some_of
from judgebench.records import Estimate
from judgebench.stats.bootstrap import FEWEST_QUESTIONS, Array, Interval, interval_from_draws, p_value_of_zero, widening
from judgebench.stats.bradley_terry import BradleyTerry, Fit, Games, as_ratings
from judgebench.stats.means import fitted_rate_interval, interval_on_scale

ROUNDS = 1000
# A controlled fit has a row for each vote, so with many votes it gets fewer rounds.
_CONTROLLED_CELLS, _FEWEST_ROUNDS = 5_000_000, 200


class _League:
    """One rater's usable votes as arrays, with the counts that go beside each model's figures."""

    def __init__(self, votes: Sequence[Vote], styles: Styles | None = None) -> None:
        used = sorted(
            (v for v in votes if v.winner), key=lambda v: (v.question_id or "", v.model, v.opponent, v.points or 0)
        )
        self.names = sorted({name for vote in used for name in (vote.model, vote.opponent)})
        place = {name: number for number, name in enumerate(self.names)}
        # Votes with no question are resampled as counts.
        keys = [vote.question_id or (vote.model, vote.opponent, vote.points) for vote in used]
        units = {key: number for number, key in enumerate(dict.fromkeys(keys))}
        unit = np.array([units[key] for key in keys], dtype=np.intp)
        weight = np.array([vote.weight for vote in used], dtype=float)
        loose = np.array([not isinstance(key, str) for key in units], dtype=bool)
        self.games = Games(
            models=len(self.names),
            first=np.array([place[vote.model] for vote in used], dtype=np.intp),
            second=np.array([place[vote.opponent] for vote in used], dtype=np.intp),
            points=np.array([vote.points for vote in used], dtype=float),
            weight=weight,
            unit=unit,
            copies=np.where(loose, np.bincount(unit, weight), 1.0),
            features=style_features(used, styles) if styles and used else None,
        )
        plays = [(self.games.first == number) | (self.games.second == number) for number in range(len(self.names))]
        self.n = [int(weight[rows].sum()) for rows in plays]
        self.questions = [int(self.games.copies[np.unique(unit[rows])].sum()) for rows in plays]
        lost = [vote for vote in votes if not vote.winner]
        self.failed = [sum(name in (vote.model, vote.opponent) for vote in lost) for name in self.names]

    def estimate(self, figure: Figure, model: int, by: By, interval: Interval) -> Estimate:
        return to_estimate(figure, {"model": self.names[model]} | by, interval, self.n[model], self.failed[model])


def _model_means(solver: BradleyTerry, rate: Array, weight: Array) -> Array:
    """Each model's weighted mean over its pairs, given the first model's rate in each pair."""
    identity = sparse.eye_array(solver.games.models, format="csr")
    first, second = identity[solver.first], identity[solver.second]
    total = weight @ (first + second)
    return ((rate * weight) @ first + ((1 - rate) * weight) @ second) / np.where(total > 0, total, np.nan)


def _win_rates(solver: BradleyTerry, fit: Fit) -> Array:
    """The average over opponents; or, with style features, the pooled rate that equal styles would give."""
    if solver.games.features is None:
        return _model_means(
            solver, fit.pair_won / np.maximum(fit.pair_played, 1e-12), (fit.pair_played > 0).astype(float)
        )
    return _model_means(
        solver, expit(fit.strengths[:, solver.first] - fit.strengths[:, solver.second]), fit.pair_played
    )


def rating_estimates(votes: Sequence[Vote], by: By, seed: int, styles: Styles | None = None) -> Iterator[Estimate]:
    """With `styles`, the figures are controlled for length and Markdown."""
    league = _League(votes, styles)
    if not league.names:
        return
    solver = BradleyTerry(league.games)
    groups = grouped(zip(league.names, solver.groups(), strict=True), lambda member: member[1])
    if len(groups) > 1:
        if styles is None:
            apart = "; ".join(some_of(name for name, _ in group) for group in groups.values())
            note("never_met", rater=by["rater"], groups=apart)
            for group in groups.values():
                names = {name for name, _ in group}
                own = rating_estimates([vote for vote in votes if {vote.model, vote.opponent} <= names], by, seed)
                yield from (estimate for estimate in own if estimate.name == AVERAGE_WIN_RATE.name)
        return
    fit = solver.fit()
    if fit.tie_added and styles is None:
        note("tie_added", rater=by["rater"])
    rounds = ROUNDS if styles is None else min(ROUNDS, max(_FEWEST_ROUNDS, _CONTROLLED_CELLS // len(votes)))
    chunks = [(as_ratings(each.strengths), _win_rates(solver, each)) for each in solver.resampled(fit, rounds, seed)]
    rating_draws, rate_draws = (np.vstack(parts) for parts in zip(*chunks, strict=True))
    ratings, rates = as_ratings(fit.strengths)[0], _win_rates(solver, fit)[0]

    intervals = [interval_from_draws(float(r), rating_draws[:, m], league.questions[m]) for m, r in enumerate(ratings)]
    for model, interval in enumerate(intervals):
        # What is left to move such a rating is the style of the answers, and not who won.
        if styles is not None and fit.tie_added:
            interval = replace(interval, low=None, high=None)
        yield league.estimate(RATING, model, by, interval)
        rate_interval = interval_on_scale if styles is None else fitted_rate_interval
        rate = rate_interval(float(rates[model]), rate_draws[:, model], league.questions[model])
        yield league.estimate(AVERAGE_WIN_RATE if styles is None else WIN_RATE, model, by, rate)
    if styles is None:
        yield from _ranks(league, by, intervals, rating_draws)
        yield from adjusted(list(_gaps(league, by, ratings, rating_draws)), pairs_of(len(league.names)))


def _ranks(league: _League, by: By, intervals: Sequence[Interval], draws: Array) -> Iterator[Estimate]:
    ratings = np.array([interval.value for interval in intervals])
    factors = np.array([widening(max(questions, FEWEST_QUESTIONS)) for questions in league.questions])
    widened = ratings + factors * (draws - ratings)
    # A model with no interval could lie anywhere, so it may pass or trail any other.
    unsure = np.array([interval.low is None for interval in intervals])
    for model, interval in enumerate(intervals):
        rank = Interval(float(1 + np.sum(ratings > ratings[model] + 1e-3)), None, None, interval.questions)
        if interval.low is not None:
            lead = (widened - widened[:, [model]])[:, ~unsure]
            best = np.quantile(1 + (lead > 1e-3).sum(axis=1), 0.025, method="lower")
            worst = np.quantile((lead > -1e-3).sum(axis=1), 0.975, method="higher") + unsure.sum()
            rank = replace(rank, low=min(float(best), rank.value), high=max(float(worst), rank.value))
        yield league.estimate(RANK, model, by, rank)


def _gaps(league: _League, by: By, ratings: Array, draws: Array) -> Iterator[Estimate]:
    """Between neighbours in the ranking, and from the leader to each other model."""
    for ahead, behind in compared_pairs(np.argsort(-ratings.round(3), kind="stable").tolist(), most=0):
        questions = min(league.questions[ahead], league.questions[behind])
        gap, gap_draws = float(ratings[ahead] - ratings[behind]), draws[:, ahead] - draws[:, behind]
        interval = interval_from_draws(gap, gap_draws, questions)
        if interval.low is not None:
            interval = replace(interval, p_value=p_value_of_zero(gap, gap_draws, questions))
        yield league.estimate(RATING_GAP, ahead, {"opponent": league.names[behind]} | by, interval)
