"""Turns estimates into MLflow metrics, under keys that line up from run to run."""

import re
from collections import Counter, defaultdict

from judgebench.analysis.figures import AVERAGE_WIN_RATE, RATING_GAP, WIN_RATE, figure_of
from judgebench.analysis.ranking import on_unit_scale, training_runs
from judgebench.analysis.standings import mirrored
from judgebench.identity import content_hash
from judgebench.records import Estimate
from judgebench.report.result import RunResult

# MLflow sorts by name, and its charts put every key with a slash before those without.
HEADLINE, GATE, _SWEPT = "0_headline/value", "1_gate", "0_"
_BY_STEP = "0_by_step"
_REFUSED = re.compile(r"[^\w\-. ]")
_LONGEST_PART = 48
# The breakdowns of a large leaderboard would swamp the store; summary.json has them all.
_MOST_ESTIMATES, _MOST_RATERS = 1500, 16


def _part(value: object) -> str:
    """Makes a name safe as one step of a key. One that had to change gains a hash, so that two never become one."""
    text = str(value)
    safe = _REFUSED.sub("_", text).strip(". ")[:_LONGEST_PART]
    return text if safe == text and text else f"{safe}-{content_hash(text)[:6]}"


def swept_param(key: str) -> str:
    return f"{_SWEPT}{_part(key)}"


def metric_key(estimate: Estimate, implied: dict[str, object]) -> str:
    breakdowns = (f"{key}/{_part(value)}" for key, value in estimate.by.items() if implied.get(key) != value)
    return "/".join([estimate.name, *breakdowns])


def metrics(result: RunResult) -> dict[str, float]:
    implied: dict[str, object] = {"model": result.model, "rater": result.rater, "mode": result.mode}
    # The opponent's side of a comparison with the run's own model only mirrors it.
    estimates = [e for e in result.estimates if result.model is None or e.by.get("opponent") != result.model]
    if result.info.sweep:
        # Its jobs have the rest, and share their charts with it.
        estimates = [e for e in estimates if "factor" in e.by]
    if len(estimates) > _MOST_ESTIMATES:
        estimates = [e for e in estimates if not {"opponent", "category"} & e.by.keys()]
    if len(estimates) > _MOST_ESTIMATES and len({e.by.get("other") for e in estimates}) > _MOST_RATERS:
        estimates = [e for e in estimates if "other_mode" not in e.by]
    keys = [metric_key(estimate, implied) for estimate in estimates]
    assert max(Counter(keys).values(), default=1) == 1, "two estimates share a metric key"
    values = _leading(result)
    for key, estimate in zip(keys, estimates, strict=True):
        values |= {key: estimate.value, f"{key}_low": estimate.low, f"{key}_high": estimate.high}
        values |= {f"{key}_p_value": estimate.p_value, f"{key}_p_adjusted": estimate.p_adjusted}
        if "/" not in key or estimate.failed:
            values |= {f"{key}_n": estimate.n, f"{key}_failed": estimate.failed}
        if estimate.bounds:
            values |= {f"{key}_bound_low": estimate.bounds[0], f"{key}_bound_high": estimate.bounds[1]}
    values |= {f"usage/{name}": amount for name, amount in result.info.usage or ()}
    return {key: float(value) for key, value in values.items() if value is not None}


def curves_by_step(result: RunResult) -> dict[str, list[tuple[int, float]]]:
    """Gives each figure of a training run's checkpoints by their steps. Several training runs each get a prefix."""
    runs = training_runs(result.info.steps)
    curves: dict[str, list[tuple[int, float]]] = {}
    for name, models in runs.items():
        prefix = f"{_BY_STEP}/{_part(name)}" if len(runs) > 1 else _BY_STEP
        curves |= _curves(result, {model: result.info.steps[model] for model in models}, prefix)
    return curves


def _curves(result: RunResult, steps: dict[str, int], prefix: str) -> dict[str, list[tuple[int, float]]]:
    """Gives the curves of one training run, with the base at step 0."""
    base, curves = result.info.base, defaultdict(list)
    if base and 0 not in steps.values():
        steps[base] = 0
    # A gap in ratings is stored only from the side of the model that is ahead.
    behind = [mirrored(gap) for gap in result.find(RATING_GAP, "opponent", model=base)] if base else []
    for estimate in (*result.estimates, *behind):
        model = str(estimate.by.get("model"))
        # A baseline's win rate is against the checkpoints, and so is no point on their curve.
        if model == result.baseline and figure_of(estimate) in (WIN_RATE, AVERAGE_WIN_RATE):
            continue
        if model in steps and estimate.is_comparable and estimate.by.get("opponent", base) == base:
            implied: dict[str, object] = {"model": model, "opponent": base, "rater": result.rater, "mode": result.mode}
            key = f"{prefix}/{metric_key(estimate, implied)}" + "/against_base" * ("opponent" in estimate.by)
            ends = {"": estimate.value, "_low": estimate.low, "_high": estimate.high}
            for end, value in ends.items():
                if value is not None and (not end or "category" not in estimate.by):
                    curves[key + end].append((steps[model], float(value)))
    return {key: sorted(points) for key, points in curves.items()}


def _leading(result: RunResult) -> dict[str, float | None]:
    """Gives the metrics whose keys are the same in every run: the headline, the gate's result and the task's own."""
    info, main, values = result.info, result.headline, dict(result.metrics)
    if info.gate:
        values |= {f"{GATE}/{state}": info.gate == state for state in ("passed", "failed")}
    # A run that lost too many calls must not be ranked among those that did not.
    if main and info.status != "failed" and (value := on_unit_scale(main, main.value)) is not None:
        ends = [on_unit_scale(main, end) for end in (main.low, main.high) if end is not None]
        inside = sorted(min(max(end, 0.0), 1.0) for end in ends if end is not None)
        values |= {HEADLINE: value, **dict(zip((f"{HEADLINE}_low", f"{HEADLINE}_high"), inside, strict=False))}
    return values
