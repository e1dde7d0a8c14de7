"""Verdicts that were given in rounds: where their race stands, and every figure with the looks allowed for."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from judgebench.analysis.estimator import Observation, weighted
from judgebench.analysis.figures import DIFFERENCE, RANK, WIN_RATE, Figure, figure_of, unit_of
from judgebench.analysis.multiplicity import p_against, pairs_of
from judgebench.analysis.raters import Rater
from judgebench.analysis.standings import ByModel, compared_pairs, mirrored
from judgebench.records import Estimate, Judgment, Look, Standing
from judgebench.stats.bootstrap import ROUGH_BELOW
from judgebench.stats.sequential import ERROR, Gap, Race, Scores


def scores_of(observations: ByModel, models: Sequence[str], widest: float) -> Scores:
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
    """The model that all the others played, and that therefore is not in the race."""
    pairs = {frozenset((j.model, j.opponent)) for j in rater.judgments if j.opponent}
    return next(iter(frozenset.intersection(*pairs)), None) if len(pairs) > 1 else None


@dataclass(frozen=True)
class Contest:
    """A race with its names."""

    race: Race
    models: Sequence[str]
    rater: Rater
    # What it goes by, and each model's observations of that.
    figure: Figure
    observations: ByModel
    # That of the latest round.
    look: Look
    # By model, the rounds that it played.
    rounds: dict[str, set[int]]

    @classmethod
    def of(cls, rater: Rater, figure: Figure, observations: ByModel) -> "Contest":
        rounds: dict[str, set[int]] = {}
        for verdict in rater.judgments:
            for model, _ in verdict.sides:
                rounds.setdefault(model, set()).add(verdict.look.round if verdict.look else 1)
        look = max((verdict.look for verdict in rater.judgments if verdict.look), key=lambda each: each.round)
        models = sorted(rounds.keys() - {common_opponent(rater)})
        low, high = rater.scale
        played = np.array([[number in rounds[model] for number in range(1, look.round + 1)] for model in models])
        scores = scores_of(observations, models, high - low)
        race = Race(scores, played, len(look.sizes), for_best=look.goal == "best", margin=look.margin)
        return cls(race, models, rater, figure, observations, look, rounds)

    def named(self, numbers: Iterable[int]) -> list[str]:
        return [self.models[number] for number in numbers]

    def is_partial(self, model: str) -> bool:
        return len(self.rounds[model]) < len(self.look.sizes)


def is_one_race(rater: Rater) -> bool:
    """Rather than none, or the verdicts of several runs together."""
    plans = {look and replace(look, round=1) for look in {verdict.look for verdict in rater.judgments}}
    return len(plans) == 1 and None not in plans


def strictest_error(judgments: Iterable[Judgment]) -> float | None:
    """What any comparison of these verdicts may spend. None if no run of theirs could stop early."""
    looked = [judgment for judgment in judgments if judgment.look]
    if not looked:
        return None
    models = len({model for judgment in looked for model, _ in judgment.sides})
    return ERROR / max(len(j.look.sizes) for j in looked if j.look) / max(pairs_of(models), 1)


def widened(estimate: Estimate, error: float | None) -> Estimate:
    """With an interval that misses with the chance `error`, by the ratio of Student's quantiles."""
    if error is None or estimate.low is None or estimate.high is None:
        return estimate
    freedom, value = estimate.questions - 1, estimate.value
    factor = float(stdtrit(freedom, 1 - error / 2) / stdtrit(freedom, 1 - ERROR / 2))
    low, high = value - factor * (value - estimate.low), value + factor * (estimate.high - value)
    bottom, top = unit_of(estimate).scale or (-math.inf, math.inf)
    if figure_of(estimate) in (DIFFERENCE, DIFFERENCE.calibrated):
        bottom, top = bottom - top, top - bottom
    if figure_of(estimate) is RANK:
        low, high = max(math.floor(low), 1), math.ceil(high)
    low, high = max(low, min(bottom, estimate.low)), min(high, max(top, estimate.high))
    p_value = None if estimate.p_value is None else min(1.0, p_against(estimate) * ERROR / error)
    return replace(estimate, low=low, high=high, p_value=p_value, p_adjusted=p_value)


def allowing_for_looks(
    estimates: Sequence[Estimate], contest: Contest, own_figures: Sequence[Figure]
) -> list[Estimate]:
    """The race's own differences replace the usual ones, so that what is reported is what decided it."""
    race, by = contest.race, contest.rater.by
    numbers = {model: number for number, model in enumerate(contest.models)}
    # A benchmark's own differences are unpaired, and so would set one model's questions against another's.
    unpaired = {figure.name for figure in own_figures}
    kept = []
    for estimate in estimates:
        decides = by.items() <= estimate.by.items()
        replaced = unpaired | {contest.figure.name} if decides else unpaired
        if figure_of(estimate) is DIFFERENCE and estimate.by["of"] in replaced:
            continue
        about = [numbers[name] for key in ("model", "opponent") if (name := str(estimate.by.get(key))) in numbers]
        if decides and _is_head_to_head(estimate, contest):
            estimate = _with_gap(estimate, race.gap(about[0], 1 - about[0]), centre=0.5)
        else:
            estimate = widened(estimate, race.error_for(len(about)))
        if figure_of(estimate) is RANK and estimate.high:
            estimate = replace(estimate, high=min(estimate.high, len(contest.rounds)))
        if estimate.by.get("model") in contest.rounds and "opponent" not in estimate.by:
            estimate = replace(estimate, standing=_standing(str(estimate.by["model"]), contest, decides))
        kept.append(estimate)
    return [*kept, *_differences(contest)]


def _is_head_to_head(estimate: Estimate, contest: Contest) -> bool:
    overall = estimate.by.keys() <= {"model", "opponent", "rater", "mode"}
    return overall and figure_of(estimate) is WIN_RATE is contest.figure and len(contest.rounds) == 2


def _standing(model: str, contest: Contest, decides: bool) -> Standing:
    order = [*contest.named(contest.race.order), model]
    beaten = model not in contest.named(contest.race.unbeaten) if decides else None
    return Standing(order.index(model) + 1, beaten, contest.is_partial(model))


def _with_gap(estimate: Estimate, gap: Gap, centre: float = 0.0) -> Estimate:
    if gap.low is None or gap.high is None:
        return replace(estimate, low=None, high=None)
    if centre:
        return replace(estimate, low=max(centre + gap.low, 0.0), high=min(centre + gap.high, 1.0))
    p_value = min(1.0, gap.p_value * ERROR / gap.error)
    return replace(estimate, low=gap.low, high=gap.high, p_value=p_value, p_adjusted=p_value)


def _differences(contest: Contest) -> Iterator[Estimate]:
    if contest.figure is WIN_RATE and len(contest.rounds) == 2:
        return
    for pair in compared_pairs(contest.race.order):
        if not (gap := contest.race.gap(*pair)).questions:
            continue
        names = contest.named(pair)
        rows = _shared_rows(*(contest.observations.get(name, ()) for name in names))
        failed = sum(row.value is None for row in rows)
        difference = Estimate(
            name=DIFFERENCE.name,
            by={"model": names[0], "opponent": names[1], **contest.rater.by, "of": contest.figure.name},
            value=gap.value,
            n=(len(rows) - failed) // 2,
            questions=gap.questions,
            failed=failed,
            rough=gap.questions < ROUGH_BELOW,
        )
        yield from (difference := _with_gap(difference, gap), mirrored(difference))


def _shared_rows(first: Sequence[Observation], second: Sequence[Observation]) -> list[Observation]:
    shared = {row.question for row in first} & {row.question for row in second}
    return [row for row in (*first, *second) if row.question in shared]
