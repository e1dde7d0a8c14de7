"""A run's one figure: what a sweeper optimises, and what MLflow shows first."""

from collections.abc import Mapping, Sequence
from typing import Any

from judgebench.analysis.figures import (
    ACCURACY,
    CASE_PASS_RATE,
    DIFFERENCE,
    HELD_OUT_AGREEMENT,
    MEASURES,
    POSITION_CONSISTENCY,
    Figure,
    figure_of,
    unit_of,
)
from judgebench.records import Estimate
from judgebench.report.result import RunResult


def main_estimate(
    estimates: Sequence[Estimate], info: Mapping[str, Any], own: Sequence[Figure] = ()
) -> Estimate | None:
    """Its own model's by its own judge; of several models, the best. A run that tests a judge gives the judge's."""
    result = RunResult(estimates=list(estimates))
    mine = {"rater": info.get("judge"), "mode": info.get("mode"), "model": info.get("model")}
    if "verdict" in info:
        return next((e for e in estimates if figure_of(e) is DIFFERENCE), None)
    for figure in (HELD_OUT_AGREEMENT, *own, CASE_PASS_RATE, *MEASURES.values(), ACCURACY, POSITION_CONSISTENCY):
        found = [e for e in result.find(figure) if all(e.by.get(k, name) == name for k, name in mine.items() if name)]
        if found and len({(e.by.get("rater"), e.by.get("mode")) for e in found}) == 1:
            return figure.best_first(found)[0]
    return None


def on_unit_scale(estimate: Estimate, value: float) -> float | None:
    """From 0, the worst that its scale allows, to 1, the best. No difference is 0.5."""
    unit = unit_of(estimate)
    if unit.scale is None:
        return None
    low, high = unit.scale
    if figure_of(estimate) is DIFFERENCE:
        low, high = low - high, high - low
    share = (value - low) / (high - low)
    return 1 - share if unit.direction == "lower" else share


def headline(result: RunResult) -> float | None:
    main = main_estimate(result.estimates, result.info, result.own_figures)
    return None if main is None else on_unit_scale(main, main.value)
