"""Computes ratings, ranks and average win rates, which need every model's votes at once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.special import expit

from judgebench.analysis.estimator import By, grouped, to_estimate
from judgebench.analysis.figures import AVERAGE_WIN_RATE, RATING, RATING_GAP, WIN_RATE, Figure
from judgebench.analysis.multiplicity import among, holm
from judgebench.analysis.standings import compared_pairs, ranks
from judgebench.analysis.style import Styles, style_features
from judgebench.analysis.votes import Vote
from judgebench.messages import note, some_of
from judgebench.records import Estimate
from judgebench.stats.bootstrap import interval_on_scale, percentile_bounds
from judgebench.stats.bradley_terry import POINTS_PER_LOG_ODDS, BradleyTerry, Fit, Games
from judgebench.stats.intervals import FEWEST_QUESTIONS, LEVEL, RATE_SCALE, ROUGH_BELOW, Array, Interval
from judgebench.stats.means import QuestionTotals, mean_interval, with_exact_test
from judgebench.stats.profile_likelihood import Profile

# A controlled fit has a row for each vote, so with many votes it gets fewer rounds.
_MOST_ROUNDS, _FEWEST_ROUNDS, _CONTROLLED_CELLS = 1000, 200, 5_000_000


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

    def points_by_opponent(self, model: int) -> QuestionTotals:
        """Gives a model's points, weighted so that each of its opponents counts the same."""
        games = self.games
        rows = np.flatnonzero((games.first == model) | (games.second == model))
        opponent = games.first[rows] + games.second[rows] - model
        points = np.where(games.first[rows] == model, games.points[rows], 1 - games.points[rows])
        weight = games.weight[rows] / np.bincount(opponent, games.weight[rows])[opponent] * self.n[model]
        units, unit = np.unique(games.unit[rows], return_inverse=True)
        copies = games.copies[units]
        return QuestionTotals(np.bincount(unit, points * weight) / copies, np.bincount(unit, weight) / copies, copies)


def rating_estimates(votes: Sequence[Vote], by: By, *, with_ranks: bool = True) -> Iterator[Estimate]:
    """Gives ratings, their gaps, ranks and average win rates.

    If some groups of models never met, it gives only the average win rates.
    """
    league = _League(votes)
    if not league.names:
        return
    for model in range(len(league.names)):
        yield league.estimate(AVERAGE_WIN_RATE, model, by, mean_interval(league.points_by_opponent(model), RATE_SCALE))
    solver = BradleyTerry(league.games)
    groups = grouped(zip(league.names, solver.groups(), strict=True), lambda member: member[1])
    if len(groups) > 1:
        apart = "; ".join(some_of(name for name, _ in group) for group in groups.values())
        note("never_met", rater=by["rater"], groups=apart)
        return
    fit = solver.fit()
    if fit.tie_added:
        note("tie_added", rater=by["rater"])
    profile, against_the_mean = Profile(solver, fit), np.eye(fit.models) - 1 / fit.models
    ratings = [
        league.estimate(RATING, model, by, _in_points(profile.interval(contrast, league.questions[model]), 1000))
        for model, contrast in enumerate(against_the_mean)
    ]
    gaps, leads = _gaps(league, profile, by, fit.strengths[0])
    yield from (*ratings, *gaps, *(ranks(ratings, leads) if with_ranks else ()))


def _in_points(log_odds: Interval, centre: float = 0.0) -> Interval:
    low, high = (None if end is None else centre + POINTS_PER_LOG_ODDS * end for end in (log_odds.low, log_odds.high))
    return replace(log_odds, value=centre + POINTS_PER_LOG_ODDS * log_odds.value, low=low, high=high)


def _gaps(league: _League, profile: Profile, by: By, strengths: Array) -> tuple[list[Estimate], list[tuple[str, str]]]:
    """Gives the rating gaps to report, and each pair in which one model is significantly ahead.

    Every pair is tested, with Holm's correction, even if its gap is not reported. A pair is given as (ahead, behind).
    """
    order, identity = np.argsort(-strengths.round(5), kind="stable").tolist(), np.eye(len(strengths))
    reported, gaps, p_values = set(compared_pairs(order)), {}, {}
    for pair in combinations(order, 2):
        contrast, questions = identity[pair[0]] - identity[pair[1]], min(league.questions[model] for model in pair)
        p_values[pair] = profile.p_value(contrast, questions, quick=pair not in reported)
        if pair in reported:
            gaps[pair] = _in_points(profile.interval(contrast, questions))
            if len(order) == 2 and questions >= FEWEST_QUESTIONS:
                # Two models have an exact test, by which their win rate goes too.
                gaps[pair] = with_exact_test(gaps[pair], league.points_by_opponent(pair[0]).less(0.5))
                p_values[pair] = gaps[pair].p_value or 0.0
    adjusted = dict(zip(p_values, holm(list(p_values.values())), strict=True))
    estimates = []
    for pair, gap in gaps.items():
        estimate = league.estimate(RATING_GAP, pair[0], {"opponent": league.names[pair[1]]} | by, gap)
        if gap.questions >= FEWEST_QUESTIONS:
            estimate = replace(estimate, p_value=p_values[pair], spread=None)
            estimate = among(estimate, len(p_values), adjusted[pair]) if len(order) > 2 else estimate
        estimates.append(estimate)
    return estimates, [
        (league.names[ahead], league.names[behind]) for (ahead, behind), p in adjusted.items() if p < LEVEL
    ]


def controlled_estimates(votes: Sequence[Vote], by: By, seed: int, styles: Styles) -> Iterator[Estimate]:
    """Gives the ratings and win rates that equal length and Markdown would give."""
    league = _League(votes, styles)
    if not league.names or (solver := BradleyTerry(league.games)).groups().any():
        return
    fit = solver.fit()
    rounds = min(_MOST_ROUNDS, max(_FEWEST_ROUNDS, _CONTROLLED_CELLS // len(votes)))
    chunks = [(refit.strengths, _predicted_win_rates(solver, refit)) for refit in solver.resampled(fit, rounds, seed)]
    strength_draws, rate_draws = (np.vstack(parts) for parts in zip(*chunks, strict=True))
    plain = BradleyTerry(replace(league.games, features=None))
    profile, rates = Profile(plain, plain.fit()), _predicted_win_rates(solver, fit)[0]
    for model, contrast in enumerate(np.eye(fit.models) - 1 / fit.models):
        questions, value = league.questions[model], float(fit.strengths[0] @ contrast)
        rating = Interval(value, None, None, questions)
        rate = replace(rating, value=float(rates[model]))
        if questions >= ROUGH_BELOW:
            low, high = percentile_bounds(value, strength_draws @ contrast, questions)
            # Refits miss the long tail of a model that seldom loses, which the plain rating's interval has.
            wide = profile.interval(contrast, questions)
            rating = replace(
                rating,
                low=wide.low and min(low, value + wide.low - wide.value),
                high=wide.high and max(high, value + wide.high - wide.value),
            )
            rate = interval_on_scale(rate.value, rate_draws[:, model], questions)
        yield league.estimate(RATING, model, by, _in_points(rating, 1000))
        yield league.estimate(WIN_RATE, model, by, rate)


def _predicted_win_rates(solver: BradleyTerry, fit: Fit) -> Array:
    """Gives each model's pooled win rate over the same games, with the style features at zero."""
    identity, played = sparse.eye_array(fit.models, format="csr"), fit.pair_played
    first, second = identity[solver.first], identity[solver.second]
    rate, total = expit(fit.strengths[:, solver.first] - fit.strengths[:, solver.second]), played @ (first + second)
    return ((rate * played) @ first + ((1 - rate) * played) @ second) / np.where(total > 0, total, np.nan)
