"""The two ways into the pipeline from Python."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from judgebench.api.results import Results
from judgebench.api.samples import Sample, as_records
from judgebench.benchmarks.base import RELEASED
from judgebench.config.checking import checking
from judgebench.config.overrides import SWEEP_FLAGS
from judgebench.config.presets import model_preset
from judgebench.data.downloads import DataFolder
from judgebench.errors import InputError, JudgebenchError
from judgebench.judging.settings import JudgeSettings
from judgebench.language import main_language
from judgebench.messages import worded
from judgebench.models.cluster.connection import disconnect
from judgebench.models.settings import ModelSettings
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.workload import Workload
from judgebench.settings import Language
from judgebench.tasks.evaluate import evaluate

_FOR_HYDRA = re.compile(r"[+~]*(-|hydra[/.])")
# Every run has these, though one that is given its questions and answers never reads them.
_UNUSED: dict[str, Any] = {
    "model": {"backend": "hf", "path": "none"},
    "baseline": {"backend": RELEASED},
    "generation": {},
    "benchmark": {"name": "none"},
}


class SweepResults(list[Results]):
    """Each job's results, and the sweep's own."""

    summary: Results | None = None


def run(*overrides: str, **keys: object) -> Any:
    """What `judgebench key=value ...` does. Gives Results, or with "-m" a list of them.

    A sweep runs every job, and then raises the gravest of their errors.
    """
    # Imported here so that only this function needs Hydra.
    from judgebench.config.failures import own_errors
    from judgebench.tasks.running import jobs_of, shared_by, summarise_sweep

    for override in overrides:
        if not isinstance(override, str) or (override not in SWEEP_FLAGS and _FOR_HYDRA.match(override)):
            raise InputError(worded("run_takes_overrides", argument=override))
    results, errors = SweepResults(), []
    with own_errors():
        jobs = jobs_of(overrides, keys)
        for job in jobs:
            if isinstance(job.checked, Exception):
                raise job.checked
            if job.checked[0].serves_pages:
                raise InputError(worded("task_serves_pages", served=job.checked[0].name))
    try:
        for job in jobs:
            try:
                with own_errors():
                    outcome = job.execute()
                results.append(Results(outcome.result, outcome.folder, None if outcome.folder else []))
            except JudgebenchError as error:
                errors.append(error)
    finally:
        disconnect()
    if sweep := jobs[0].place.sweep:
        with own_errors():
            summary = summarise_sweep(sweep, shared_by(jobs))
        results.summary = Results(summary.result, summary.folder) if summary else None
    if errors:
        raise max(errors, key=lambda error: error.exit_code)
    return results if sweep else results[0]


def judge_answers(
    samples: Iterable[Sample],
    judge_model: str | ModelSettings,
    judge: JudgeSettings | None = None,
    *,
    language: Language | None = None,
    seed: int = 0,
    cache_dir: str | Path | None = None,
    max_failure_rate: float = 0.2,
    progress: bool = False,
    budget_usd: float | None = None,
    local_only: bool = False,
) -> Results:
    """task=evaluate with no Hydra, no MLflow and no files but the cache. Raises InputError or CallsFailedError."""
    judge = judge or JudgeSettings()
    model = judge.members[0] if judge.members else model_preset(judge_model)
    keys = {"language": language, "seed": seed, "cache_dir": cache_dir, "max_failure_rate": max_failure_rate}
    keys |= {"budget_usd": budget_usd, "local_only": local_only}
    with checking(RunSettings):
        settings = RunSettings.model_validate(_UNUSED | keys | {"judge": judge, "judge_model": model})
    with Run(settings, saved=False, progress=progress) as unsaved:
        questions, answers = as_records(samples)
        language = settings.language or main_language(question.turns[0] for question in questions)
        result = evaluate(unsaved, Workload(questions, questions, None, DataFolder(), language, answers))
    return Results(result)
