"""A finished run as MLflow keeps it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from judgebench.pipeline.settings import RunSettings
from judgebench.report.headline import main_estimate
from judgebench.report.mlflow.case_table import case_table
from judgebench.report.mlflow.metric_keys import metrics, swept_param
from judgebench.report.mlflow.run_names import job_name
from judgebench.report.mlflow.store import TrackedRun, Tracker
from judgebench.report.result import RunResult


def track(
    result: RunResult,
    settings: RunSettings,
    tracker: Tracker,
    *,
    experiment_id: str,
    identity: Mapping[str, Any],
    folder: Path,
    artifacts: list[Path],
    started: float,
) -> str:
    """Returns the run's id."""
    info, invocation = result.info, settings.invocation
    params = {key: value for key, value in identity.items() if key not in ("fingerprint", "mode", "judge")}
    params |= {"judge": info.get("mode"), "judge_model": result.rater, "limit": settings.limit}
    params |= {swept_param(key): value for key, value in info.get("varied", {}).items()}
    tags: dict[str, object] = {
        "output_dir": folder.resolve(),
        "sweep": invocation.sweep,
        "summary_of": invocation.summary_of,
    }
    tags |= {"gate": info.get("gate"), "verdict": info.get("verdict")}
    if invocation.sweep:
        tags["job"] = json.dumps([invocation.job, info.get("varied", {})], ensure_ascii=False)
    cases = None
    # A sweep's figures and cases are its jobs'.
    if "sweep" not in info:
        main = main_estimate(result.estimates, info, result.own_figures)
        cases, total = case_table(result)
        tags |= {"headline": main and main.name, "cases": f"{len(cases.rows)}/{total}" if total else None}
    run = TrackedRun(
        name=_name(result, settings),
        params=_flattened(params),
        tags=_flattened(tags),
        metrics=metrics(result),
        artifacts=artifacts,
        table=cases if cases and cases.rows else None,
        started=started,
        succeeded=info["status"] == "finished" and info.get("gate") not in ("failed", "incomplete"),
    )
    run_id = tracker.log_run(experiment_id, run)
    if invocation.summary_of:
        _adopt_jobs(tracker, experiment_id, invocation.summary_of, run_id)
    return run_id


def _name(result: RunResult, settings: RunSettings) -> str:
    invocation = settings.invocation
    if invocation.summary_of:
        return f"sweep {invocation.summary_of}"
    name = job_name(invocation.job, result.info.get("varied", {})) if invocation.sweep else result.info["name"]
    return _with_gate(name, result.info.get("gate"))


def _with_gate(name: str, gate: str | None) -> str:
    return f"gate {gate} | {name}" if gate else name


def _adopt_jobs(tracker: Tracker, experiment_id: str, sweep: str, parent: str) -> None:
    """Only now are all the jobs known, wherever they ran, and so which words their names can do without."""
    tags = tracker.tags_of_jobs(experiment_id, sweep)
    jobs = {run_id: json.loads(own["job"]) for run_id, own in tags.items()}
    everyone = [varied for _, varied in jobs.values()]
    names = {
        run_id: _with_gate(job_name(number, varied, everyone), tags[run_id].get("gate"))
        for run_id, (number, varied) in jobs.items()
    }
    tracker.nest(parent, names)


def _flattened(values: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in values.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            flat[f"{prefix}{key}"] = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return flat
