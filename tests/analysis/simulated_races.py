"""Races on drawn questions, decided and reported by the product's own statistics."""

import json
from itertools import combinations

import numpy as np

from judgebench.analysis.estimator import to_estimate
from judgebench.analysis.figures import WIN_RATE
from judgebench.analysis.power import Noise, plan_estimates
from judgebench.analysis.races import widened
from judgebench.stats.bradley_terry import BradleyTerry, Games
from judgebench.stats.intervals import RATE_SCALE
from judgebench.stats.means import QuestionTotals, difference_interval, mean_interval
from judgebench.stats.sequential import Race, Scores, round_sizes

QUESTIONS = 805


def preferences(data):
    """Questions by models."""
    table = np.genfromtxt(data / "alpaca_eval/derived/preferences_25_models.csv", delimiter=",", skip_header=1)[:, 1:]
    return np.where(np.isnan(table), np.nanmean(table, axis=0), table)


def run_race(values, for_best=True, margin=0.0):
    """`values` is by model, opponent and question. Gives the race as it ended."""
    models, opponents, questions = values.shape
    sizes, weights, rounds = round_sizes(questions), np.zeros(values.shape), []
    pairs = list(combinations(range(models), 2))
    for start, end in zip((0, *sizes), sizes, strict=False):
        playing = np.isin(np.arange(models), pairs)
        rounds.append(playing)
        if opponents == 1:
            weights[playing, 0, start:end] = 1
        for one, other in pairs if opponents > 1 else ():
            weights[[one, other], [other, one], start:end] = 1
        scores = Scores(values * weights, weights, opponents > 1, 1.0)
        race = Race(scores, np.column_stack(rounds), len(sizes), for_best=for_best, margin=margin)
        if not (pairs := race.unsettled):
            break
    return race


def totals(values):
    return QuestionTotals(values, np.ones(len(values)), np.ones(len(values)))


def reported(race, model):
    values = race.scores.sums[model, 0, race.scores.weights[model, 0] > 0]
    plain = to_estimate(WIN_RATE, {}, mean_interval(totals(values), RATE_SCALE), len(values))
    return widened(plain, race.alpha_for(1))


def best_of_drawn_models(table, models, trials):
    rng, calls, kept, held, held_dropped, held_gaps = np.random.default_rng(models), [], [], [], [], []
    for _ in range(trials):
        chosen = table[:, rng.choice(table.shape[1], models, replace=False)]
        truth = chosen.mean(axis=0)
        race = run_race(chosen[rng.integers(len(chosen), size=QUESTIONS)].T[:, None, :])
        calls.append(race.scores.weights.mean())
        kept.append(truth.argmax() in race.unbeaten)
        for model in range(models):
            estimate = reported(race, model)
            (held if model in race.unbeaten else held_dropped).append(estimate.low <= truth[model] <= estimate.high)
        leader, *others = race.order
        held_gaps += [race.gap(leader, m).low <= truth[leader] - truth[m] <= race.gap(leader, m).high for m in others]
    shares = {"calls": calls, "kept": kept, "held": held, "held_dropped": held_dropped, "held_gaps": held_gaps}
    return {name: round(float(np.mean(own)), 4) for name, own in shares.items()}


def among_equals(table, models, trials):
    """Shuffling each question's values among the models makes them equal."""
    rng, named = np.random.default_rng(models), 0
    for _ in range(trials):
        drawn = table[rng.integers(len(table), size=QUESTIONS)][:, rng.choice(table.shape[1], models, replace=False)]
        named += len(run_race(rng.permuted(drawn, axis=1).T[:, None, :]).unbeaten) == 1
    return named / trials


def power_at_planned_size(table, detect, trials):
    """Each trial plans from one run of two models, and then tests a new run whose true difference is `detect`."""
    rng, found = np.random.default_rng(0), 0
    for _ in range(trials):
        one, other = rng.choice(table.shape[1], 2, replace=False)
        differences = table[:, one] - table[:, other]
        differences += detect - differences.mean()
        (needed,) = plan_estimates(rng.choice(differences, QUESTIONS), Noise(None, None), detect, {})
        found += difference_interval(totals(rng.choice(differences, int(needed.value))), 1.0).low > 0
    return found / trials


def fitted(won, played):
    first, second = np.nonzero(np.triu(played))
    weight = played[first, second]
    units = np.arange(len(first))
    games = Games(len(won), first, second, won[first, second] / weight, weight, units, np.ones(len(first)))
    return BradleyTerry(games).fit().strengths[0]


def arena_ratings(data):
    """In log-odds."""
    counts = json.loads((data / "arena/pair_counts_20240814.json").read_bytes())
    won = np.zeros((len(counts["models"]),) * 2)
    for (first, second), (wins, losses, *ties) in zip(counts["X"], counts["Y"], strict=True):
        won[first, second] += wins + sum(ties) / 2
        won[second, first] += losses + sum(ties) / 2
    return fitted(won, won + won.T)


def drawn_votes(ratings, seed, models=15):
    rng = np.random.default_rng(seed)
    truth = rng.choice(ratings, models, replace=False)
    chances = 1 / (1 + np.exp(truth[None, :] - truth[:, None]))
    won = (rng.random((models, models, QUESTIONS)) < chances[..., None]) * np.triu(np.ones((models, models)), 1)[
        ..., None
    ]
    return truth, won + (1 - won.transpose(1, 0, 2)) * np.tril(np.ones((models, models)), -1)[..., None], rng


def wrong_pairs(order, truth):
    return sum(truth[ahead] < truth[behind] for ahead, behind in combinations(order, 2))


def order_in_pairs(ratings, seed):
    truth, votes, _ = drawn_votes(ratings, seed)
    race = run_race(votes, for_best=False)
    return race.scores.weights.sum() / 2, wrong_pairs(race.order, truth)


def random_pairs(ratings, comparisons, seed):
    """As judge.max_pairs draws them: evenly from every pair and question."""
    truth, votes, rng = drawn_votes(ratings, seed)
    places = np.argwhere(np.triu(np.ones(votes.shape[:2]), 1)[..., None] * np.ones(QUESTIONS))
    weights = np.zeros(votes.shape)
    weights[tuple(places[rng.choice(len(places), comparisons, replace=False)].T)] = 1
    weights += weights.transpose(1, 0, 2)
    return wrong_pairs(np.argsort(-fitted((votes * weights).sum(axis=2), weights.sum(axis=2))), truth)
