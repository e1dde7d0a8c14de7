"""Finds the order of the models, who is tied for best, and the run's headline. Every view takes them from here."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

import numpy as np

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import (
    CASE_PASS_RATE,
    DIFFERENCE,
    PASS_RATE,
    RATING,
    RATING_GAP,
    REWARD,
    SCORE,
    WIN_RATE,
    Figure,
    figure_of,
    unit_of,
)
from judgebench.analysis.multiplicity import among, is_above, is_below, p_value_of
from judgebench.analysis.standings import both_ways, compared_pairs, mirrored, unpaired_difference
from judgebench.records import CASCADE, HUMAN, JURY, Estimate, Estimates
from judgebench.stats.intervals import RATE_SCALE
from judgebench.stats.means import QuestionTotals, mean_interval

# One rater's models, best first.
Ranking = list[Estimate]
_WHO = ("rater", "mode")


def precedence(rater: object, run_judge: str | None) -> tuple[bool, bool]:
    """Gives a sort key that puts the run's own judge first, then a jury or a cascade, then the rest."""
    return rater not in (run_judge, None), not str(rater).startswith((JURY, CASCADE))


def _by_rater(estimates: Sequence[Estimate]) -> dict[tuple[object, ...], list[Estimate]]:
    return grouped(estimates, lambda estimate: tuple(map(estimate.by.get, _WHO)))


def rankings(estimates: Estimates, own_figures: Sequence[Figure], rater: str | None) -> list[Ranking]:
    """Ranks the models for each rater and mode, by the first figure that it has.

    A benchmark's own figure comes first.
    """
    by_rater: dict[tuple[object, ...], Ranking] = {}
    for figure in (*own_figures, SCORE, REWARD, RATING, WIN_RATE, CASE_PASS_RATE, PASS_RATE):
        for who, model_estimates in _by_rater([e for e in estimates.find(figure) if "model" in e.by]).items():
            # Between two models, a rating only restates the win rate.
            if figure is not RATING or len(model_estimates) > 2:
                by_rater.setdefault(who, figure.best_first(model_estimates))
    return [by_rater[who] for who in sorted(by_rater, key=lambda who: precedence(who[0], rater))]


def headline_of(
    estimates: Estimates,
    figures: Sequence[Figure],
    *,
    rater: str | None = None,
    mode: str | None = None,
    model: str | None = None,
    baseline: str | None = None,
) -> Estimate | None:
    """Picks the estimate that stands for the run: that of its own model, or else of the leader.

    It uses the first of `figures` that the run has from exactly one rater. It is the corrected figure if people's
    labels give one for every model that could lead.
    """
    wanted = {key: name for key, name in {"rater": rater, "mode": mode, "model": model}.items() if name}
    for figure in figures:
        matching = [
            e for e in estimates.find(figure) if all(e.by.get(key, name) == name for key, name in wanted.items())
        ]
        if len(_by_rater(matching)) == 1:
            matching = [e for e in matching if e.by.get("model", "") != baseline] or matching
            by_labels = [better for estimate in matching if (better := corrected(estimate, estimates))]
            return in_order(by_labels if len(by_labels) == len(matching) else matching, estimates)[0]
    return None


def in_order(standings: Sequence[Estimate], estimates: Estimates) -> Ranking:
    """Sorts the models' figures from the best.

    Win rates go by the ratings where there are any, since models may have met different opponents.
    """
    figure = figure_of(standings[0])
    ratings = [rating for e in standings for rating in estimates.find(RATING, **e.by)] if figure is WIN_RATE else []
    if len(ratings) < len(standings):
        return figure.best_first(standings)
    by_model = {e.by["model"]: e for e in standings}
    return [by_model[rating.by["model"]] for rating in RATING.best_first(ratings)]


def benchmark_differences(estimates: Estimates, own_figures: Sequence[Figure]) -> Iterator[Estimate]:
    """Gives the differences between the models that a benchmark's own figure ranks."""
    for ranked in rankings(estimates, own_figures, None):
        if figure_of(ranked[0]) in own_figures:
            gaps = [unpaired_difference(a, b, a.by | {"opponent": b.by["model"]}) for a, b in compared_pairs(ranked)]
            yield from both_ways(gaps, len(ranked))


def lead_over(other: Estimate, ranked: Ranking, estimates: Estimates) -> Estimate | None:
    """Finds the leader's lead over another model: a difference, or their head-to-head win rate."""
    best = ranked[0]
    pair = best.by | {"opponent": other.by["model"]}
    met = next(iter(estimates.find(WIN_RATE, **pair)), None)
    # In a race between more than two, the difference that decided it.
    raced = best.standing and figure_of(best) in (RATING, WIN_RATE)
    if raced and (decided := estimates.find(DIFFERENCE, **pair, of=WIN_RATE.name)):
        return decided[0]
    if figure_of(best) is WIN_RATE:
        return met if len(ranked) == 2 else None
    if figure_of(best) is RATING:
        # A gap is stored from the side of the higher rating only.
        reverse = estimates.find(RATING_GAP, **other.by, opponent=best.by["model"])
        return next(iter([*estimates.find(RATING_GAP, **pair), *map(mirrored, reverse)]), None)
    return next(iter(estimates.find(DIFFERENCE, **pair, of=best.name)), None)


def lead_over_baseline(ranked: Ranking, baseline: str | None, estimates: Estimates) -> Estimate | None:
    """Gives the best of several other models' lead over the baseline, whose test allows for all the comparisons."""
    others = [e for e in ranked if e.by["model"] != baseline]
    if baseline is None or len(others) < 2:
        return None
    if base := next((e for e in ranked if e.by["model"] == baseline), None):
        return lead_over(base, [*others, base], estimates)
    # A benchmark's own rate is against the baseline, which so has none itself.
    best, even = others[0], figure_of(others[0]).even
    if even is None or not best.has_interval:
        return None
    return among(best, len(others), min(1.0, len(others) * p_value_of(best, even)))


def no_lead_value(lead: Estimate) -> float:
    """Gives the value at which neither model leads."""
    return figure_of(lead).even or 0.0


def is_shown_ahead(lead: Estimate) -> bool:
    return (is_below if unit_of(lead).direction == "lower" else is_above)(lead, no_lead_value(lead))


def errors_could_reverse(lead: Estimate) -> bool:
    """Whether either model could be ahead, depending on the results that errors left missing."""
    return lead.bounds is not None and lead.bounds[0] <= no_lead_value(lead) <= lead.bounds[1]


def tied_for_best(ranked: Ranking, estimates: Estimates) -> list[str]:
    """Lists the leader, and every model that it is not shown to beat. Empty if it cannot be compared with them all."""
    if ranked[0].standing and ranked[0].standing.beaten is not None:
        remaining = [e for e in ranked if e.standing and not e.standing.beaten]
        # A race for the whole order compares neighbours, and may hardly have set a low model against the leader.
        return [str(e.by["model"]) for e in remaining] if remaining == ranked[: len(remaining)] else []
    tied = [str(ranked[0].by["model"])]
    for other in ranked[1:]:
        if (lead := lead_over(other, ranked, estimates)) is None:
            return []
        if not is_shown_ahead(lead):
            tied.append(str(other.by["model"]))
    return tied


def written_order(order: Sequence[str], leads: Collection[tuple[str, str]]) -> str:
    """Writes models in order, with > between neighbours that are shown to differ and ≈ between the rest."""
    return order[0] + "".join(f" {'>' if pair in leads else '≈'} {pair[1]}" for pair in pairwise(order))


def comparable(estimates: Iterable[Estimate]) -> list[Estimate]:
    """Leaves out the figures of models that an early stop gave other questions than the leader."""
    return [estimate for estimate in estimates if estimate.is_comparable]


def corrected(headline: Estimate | None, estimates: Estimates) -> Estimate | None:
    """Gives the same figure as people's labels correct it, once that has an interval."""
    matches = estimates.find(figure_of(headline).calibrated, **headline.by) if headline else []
    return next((estimate for estimate in matches if estimate.has_interval), None)


def upper_limit_from_labels(judged: Estimate, estimates: Estimates) -> float:
    """Gives the most that a judge's figure can truly be, going by people's labels. It is infinite with no labels."""
    figure = figure_of(judged)
    by_labels = next(iter(estimates.find(figure.calibrated, **judged.by)), None)
    if by_labels is None:
        return math.inf
    if by_labels.high is not None:
        return by_labels.high
    # Too few labels to correct by still have Wilson's limit, as if each lay at an end of the scale.
    bottom, top = unit_of(by_labels).scale or RATE_SCALE
    share = (by_labels.value - bottom) / (top - bottom)
    at_ends = QuestionTotals(np.array([top, bottom]), np.ones(2), np.array([share, 1 - share]) * by_labels.questions)
    people = estimates.find(figure, model=judged.by["model"], rater=HUMAN)
    limits = [mean_interval(at_ends, (bottom, top), fewest=0).high, *(by_people.high for by_people in people)]
    return min((limit for limit in limits if limit is not None), default=top)


def on_unit_scale(estimate: Estimate, value: float) -> float | None:
    """Maps a value to the range from 0, the worst on its scale, to 1, the best. A difference of zero maps to 0.5."""
    unit = unit_of(estimate)
    if unit.scale is None:
        return None
    if not unit.is_bounded:
        # Keeps the order of rewards, however large.
        return 0.5 + math.atan(value) / math.pi
    low, high = unit.scale
    if figure_of(estimate) is DIFFERENCE:
        low, high = low - high, high - low
    share = (value - low) / (high - low)
    return 1 - share if unit.direction == "lower" else share


_STEP = re.compile(r"(?<![a-z])(?:checkpoint|ckpt|step|iter|epoch)[-_ ]?(\d{1,12}(?:\.\d+)?)(k(?![a-z]))?(?!\d)", re.I)


def training_steps(models: Collection[str], base: str | None) -> tuple[dict[str, int], str | None]:
    """Reads each checkpoint's training step from its name, and finds the base model.

    There are no steps unless two differ and all are whole. The base is the one named, or else the only model with
    no step.
    """
    named = {model: matches[-1] for model in sorted(models) if model != base and (matches := _STEP.findall(model))}
    exact = {model: Decimal(number) * (1000 if thousands else 1) for model, (number, thousands) in named.items()}
    steps = {model: int(step) for model, step in exact.items()}
    if len(set(steps.values())) < 2 or steps != exact:
        return {}, None
    others = [model for model in models if model not in steps and base in (None, model)]
    return dict(sorted(steps.items(), key=lambda entry: entry[1])), others[0] if len(others) == 1 else None


def training_runs(steps: Mapping[str, int]) -> dict[str, list[str]]:
    """Groups checkpoints by their names with `*` for the step, each group in the order of its steps.

    Names that differ in more than the step are of different training runs, which no curve may join.
    """

    def without_step(model: str) -> str:
        *_, step = _STEP.finditer(model)
        return f"{model[: step.start(1)]}*{model[step.end() :]}"

    return grouped(sorted(steps, key=steps.__getitem__), without_step)
