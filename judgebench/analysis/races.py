"""Analyses a run that could stop early, in which models race over rounds of questions.

It finds where the race stands, and widens every interval to allow for the repeated looks at the data.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
from scipy.special import stdtrit

from judgebench.analysis.estimator import weighted
from judgebench.analysis.figures import DIFFERENCE, RANK, RATING, WIN_RATE, Figure, figure_of, unit_of
from judgebench.analysis.multiplicity import among, p_value_of, pairs_of
from judgebench.analysis.ranking import is_shown_ahead, lead_over, rankings
from judgebench.analysis.raters import Rater
from judgebench.analysis.standings import ByModel, compared_pairs, in_shown_order, mirrored, paired, per_item, ranks
from judgebench.records import HUMAN, Estimate, Estimates, Judgment, Look, Standing
from judgebench.stats.intervals import LEVEL, ROUGH_BELOW
from judgebench.stats.means import QuestionTotals
from judgebench.stats.sequential import Race, Scores


def scores_of(observations: ByModel, models: Sequence[str], widest: float) -> Scores:
    """Adds up the observations into arrays by model, opponent and question."""
    rows = [row for model in models for row in observations.get(model, ())]
    questions = {name: n for n, name in enumerate(sorted({row.question or "" for row in rows}))}
    in_pairs = any(row.opponent for row in rows)
    rivals = dict.fromkeys([*models, *(row.opponent for row in rows)] if in_pairs else [None])
    opponents = {name: n for n, name in enumerate(rivals)}
    sums, weights = np.zeros((2, len(models), len(opponents), len(questions)))
    for number, model in enumerate(models):
        for row, weight in weighted(observations.get(model, ())):
            place = number, opponents[row.opponent], questions[row.question or ""]
            sums[place] += (row.value or 0) * weight
            weights[place] += weight
    return Scores(sums, weights, in_pairs, widest)


def common_opponent(rater: Rater) -> str | None:
    """Finds the model that all the others played, which therefore is not in the race."""
    pairs = {frozenset((j.model, j.opponent)) for j in rater.judgments if j.opponent}
    return next(iter(frozenset.intersection(*pairs)), None) if len(pairs) > 1 else None


@dataclass(frozen=True)
class EarlyStopState:
    """The state of an early stop: its race, with the names of the models and the figure that it goes by."""

    race: Race
    models: Sequence[str]
    rater: Rater
    # The figure that decides the race, and each model's observations of it.
    figure: Figure
    observations: ByModel
    # The look at the data after the latest round.
    look: Look
    # By model, the rounds that it played.
    rounds: dict[str, set[int]]

    @classmethod
    def of(cls, rater: Rater, figure: Figure, observations: ByModel) -> "EarlyStopState":
        rounds: dict[str, set[int]] = {}
        for verdict in rater.judgments:
            for model, _ in verdict.sides:
                rounds.setdefault(model, set()).add(verdict.look.round if verdict.look else 1)
        look = max((verdict.look for verdict in rater.judgments if verdict.look), key=lambda candidate: candidate.round)
        models = sorted(rounds.keys() - {common_opponent(rater)})
        low, high = rater.scale
        played = np.array([[number in rounds[model] for number in range(1, look.round + 1)] for model in models])
        scores = scores_of(observations, models, high - low)
        race = Race(scores, played, len(look.sizes), for_best=look.goal == "best", margin=look.margin)
        return cls(race, models, rater, figure, observations, look, rounds)

    def named(self, numbers: Iterable[int]) -> list[str]:
        return [self.models[number] for number in numbers]

    def is_partial(self, model: str) -> bool:
        """Whether the model played fewer rounds than were planned."""
        return len(self.rounds[model]) < len(self.look.sizes)

    @property
    def leader(self) -> str:
        return self.models[self.race.order[0]]

    @property
    def is_round_robin(self) -> bool:
        """Whether three or more models raced against each other, rather than by grades or against one opponent."""
        return self.figure is WIN_RATE and len(self.rounds) == len(self.models) > 2

    @property
    def comparisons(self) -> int:
        """Counts the looks at pairs of models that share the 5% significance level."""
        return round(LEVEL / self.race.alpha_for(2))

    def is_comparable(self, model: str) -> bool:
        """Whether the model had the same questions and opponents as the leader."""
        if model not in self.models:
            return all(map(self.is_comparable, self.models))
        pair = model, self.leader
        ours, theirs = (
            {(row.question, None if row.opponent in pair else row.opponent) for row in self.observations.get(name, ())}
            for name in pair
        )
        return ours == theirs

    @property
    def leads(self) -> list[tuple[str, str]]:
        """Lists each model with each rival that it is shown to beat."""
        pairs = permutations(range(len(self.models)), 2)
        return [(self.models[one], self.models[other]) for one, other in pairs if self.race.gap(one, other).is_lead]


def is_one_race(rater: Rater) -> bool:
    """Whether all the rater's verdicts were given under one plan for stopping early."""
    plans = {look and replace(look, round=1) for look in {verdict.look for verdict in rater.judgments}}
    return len(plans) == 1 and None not in plans


def adjusted_alpha(judgments: Iterable[Judgment]) -> float | None:
    """Gives the significance level, divided among the rounds and the pairs of models.

    None if no run behind these verdicts could stop early.
    """
    looked = [judgment for judgment in judgments if judgment.look]
    if not looked:
        return None
    models = len({model for judgment in looked for model, _ in judgment.sides})
    return LEVEL / max(len(j.look.sizes) for j in looked if j.look) / max(pairs_of(models), 1)


def widened(estimate: Estimate, error: float | None) -> Estimate:
    """Widens the interval to miss with the chance `error`, by the ratio of Student's quantiles.

    Any p-value is adjusted to match, and a rank loses its interval.
    """
    if error is None or not estimate.has_interval:
        return estimate
    figure, freedom, value = figure_of(estimate), max(estimate.questions - 1, 1), estimate.value
    if figure is RANK:
        return replace(estimate, low=None, high=None)
    factor = float(stdtrit(freedom, 1 - error / 2) / stdtrit(freedom, 1 - LEVEL / 2))
    bottom, top = unit_of(estimate).scale or (-math.inf, math.inf)
    if figure in (DIFFERENCE, DIFFERENCE.calibrated):
        bottom, top = bottom - top, top - bottom
    low, high = (
        None if end is None else min(max(value + factor * (end - value), min(bottom, end)), max(top, end))
        for end in (estimate.low, estimate.high)
    )
    if estimate.p_value is not None or figure in (DIFFERENCE, DIFFERENCE.calibrated):
        p_value = min(1.0, p_value_of(estimate) * LEVEL / error)
        alone = replace(estimate, p_value=p_value, spread=estimate.spread and replace(estimate.spread, comparisons=1))
        estimate = among(alone, round(LEVEL / error), p_value)
    return replace(estimate, low=low, high=high)


def adjust_for_early_stop(
    estimates: Sequence[Estimate], contest: EarlyStopState, own_figures: Sequence[Figure], raters: Sequence[Rater]
) -> list[Estimate]:
    """Widens every interval, and replaces the usual differences and ranks with those that decided the race."""
    # The usual difference of win rates takes no account of opponents that left, so a jury's members get the race's.
    members = [
        EarlyStopState.of(rater, WIN_RATE, rater.points)
        for rater in raters
        if contest.is_round_robin and rater.by != contest.rater.by and rater.compares and is_one_race(rater)
    ]
    race, by = contest.race, contest.rater.by
    numbers = {model: number for number, model in enumerate(contest.models)}
    standings = {model: _standing(model, contest) for model in contest.rounds}
    # A benchmark's own differences are unpaired, and so would set one model's questions against another's.
    unpaired = {figure.name for figure in own_figures}
    kept = []
    for estimate in estimates:
        decides = by.items() <= estimate.by.items()
        raced = decides or any(member.rater.by.items() <= estimate.by.items() for member in members)
        replaced = unpaired | {contest.figure.name} if raced else unpaired
        if figure_of(estimate) is DIFFERENCE and estimate.by["of"] in replaced:
            continue
        if decides and figure_of(estimate) is RANK:
            continue
        about = [numbers[name] for key in ("model", "opponent") if (name := str(estimate.by.get(key))) in numbers]
        if decides and _is_head_to_head(estimate, contest):
            estimate = _with_gap(estimate, contest, about[0], 1 - about[0], centre=0.5)
        else:
            estimate = widened(estimate, race.alpha_for(len(about)))
        kept.append(estimate)
    kept += [difference for member in members for difference in _differences(member)]
    others = _standings_by_other_judges(Estimates(kept), standings, contest, own_figures)
    kept = [_with_standing(e, others.get((e.by.get("rater"), e.by.get("mode")), standings), contest) for e in kept]
    levels = [e for e in Estimates(kept).find(contest.figure, **by) if e.by.get("model") in numbers]
    leads = [pair for pair in contest.leads if set(pair) <= {level.by["model"] for level in levels}]
    return [*kept, *_differences(contest), *(ranks(levels, leads) if levels else ())]


def _standings_by_other_judges(
    estimates: Estimates, in_race: Mapping[str, Standing], contest: EarlyStopState, own_figures: Sequence[Figure]
) -> dict[tuple[object, object], dict[str, Standing]]:
    """Places the models for each judge that did not decide the race, since it may disagree with the one that did."""
    by_rater: dict[tuple[object, object], dict[str, Standing]] = {}
    for ranked in rankings(estimates, own_figures, None):
        whose = ranked[0].by
        if whose.get("rater") in (None, HUMAN) or contest.rater.by.items() <= whose.items():
            continue
        order = [str(estimate.by["model"]) for estimate in ranked if estimate.by["model"] in in_race]
        if not all(standing.comparable for standing in in_race.values()):
            order.sort(key=lambda model: in_race[model].place)
        leads = {
            (str(one.by["model"]), str(other.by["model"]))
            for one, other in permutations(ranked, 2)
            if (lead := lead_over(other, [one, other], estimates)) and is_shown_ahead(lead)
        }
        by_rater[whose["rater"], whose.get("mode")] = {
            model: replace(in_race[model], place=place) for place, model in enumerate(in_shown_order(order, leads), 1)
        }
    return by_rater


def _with_standing(estimate: Estimate, standings: Mapping[str, Standing], contest: EarlyStopState) -> Estimate:
    """Adds a model's standing in the race to a judge's figure about that model alone."""
    if "opponent" in estimate.by or not (standing := standings.get(str(estimate.by.get("model")))):
        return estimate
    # People chose their own questions, whatever the race asked.
    if estimate.by.get("rater") == HUMAN:
        return estimate
    if not contest.rater.by.items() <= estimate.by.items():
        standing = replace(standing, beaten=None)
    # Ratings allow for who met whom, and a race for the whole order goes by them.
    if figure_of(estimate) is RATING and contest.look.goal == "order":
        standing = replace(standing, comparable=True)
    return replace(estimate, standing=standing)


def _is_head_to_head(estimate: Estimate, contest: EarlyStopState) -> bool:
    overall = estimate.by.keys() <= {"model", "opponent", "rater", "mode"}
    return overall and figure_of(estimate) is WIN_RATE is contest.figure and len(contest.rounds) == 2


def _standing(model: str, contest: EarlyStopState) -> Standing:
    order, beaten = [*contest.named(contest.race.order), model], model not in contest.named(contest.race.unbeaten)
    return Standing(order.index(model) + 1, beaten, contest.is_partial(model), contest.is_comparable(model))


def _with_gap(estimate: Estimate, contest: EarlyStopState, one: int, other: int, centre: float = 0.0) -> Estimate:
    """Gives the estimate the race's own interval and test of two models."""
    gap = contest.race.gap(one, other)
    if gap.low is None or gap.high is None:
        return replace(estimate, low=None, high=None, p_value=None, spread=None)
    low, high = (max(centre + gap.low, 0.0), min(centre + gap.high, 1.0)) if centre else (gap.low, gap.high)
    p_value = min(1.0, gap.p_value * contest.comparisons)
    spread = QuestionTotals.of_values(contest.race.scores.differences(one, other)).spread
    return among(replace(estimate, low=low, high=high, p_value=p_value, spread=spread), contest.comparisons, p_value)


def _differences(contest: EarlyStopState) -> Iterator[Estimate]:
    if contest.figure is WIN_RATE and len(contest.rounds) == 2:
        return
    items = {model: per_item(contest.observations.get(model, ())) for model in contest.models}
    for pair in compared_pairs(contest.race.order):
        if not (gap := contest.race.gap(*pair)).questions:
            continue
        names = contest.named(pair)
        rows = paired(items[names[0]], items[names[1]])
        failed = sum(row.value is None for row in rows)
        difference = Estimate(
            name=DIFFERENCE.name,
            by={"model": names[0], "opponent": names[1], **contest.rater.by, "of": contest.figure.name},
            value=gap.value,
            n=len(rows) - failed,
            questions=gap.questions,
            failed=failed,
            rough=gap.questions < ROUGH_BELOW,
        )
        yield from (difference := _with_gap(difference, contest, *pair), mirrored(difference))
