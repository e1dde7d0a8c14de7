"""The two ways into the pipeline from Python."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from judgebench.api.results import Results
from judgebench.api.samples import Sample, as_records
from judgebench.benchmarks.base import RELEASED
from judgebench.config.checking import checking
from judgebench.config.presets import model_preset
from judgebench.data.downloads import DataFolder
from judgebench.errors import JudgebenchError
from judgebench.judging.settings import JudgeSettings
from judgebench.language import main_language
from judgebench.models.cluster.connection import disconnect
from judgebench.models.settings import ModelSettings
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.workload import Workload
from judgebench.settings import Language
from judgebench.tasks.evaluate import evaluate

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
    from judgebench.cli.jobs import execute, jobs_of, own_errors
    from judgebench.cli.sweeps import SHARED_KEYS, record_outcome, summarise_sweep

    with own_errors():
        jobs = jobs_of(overrides, keys)
    results, errors = SweepResults(), []
    try:
        for settings in jobs:
            failure = None
            try:
                with own_errors():
                    result = execute(job := Run(settings))
                folder = None if settings.dry_run else job.folder.path.resolve()
                results.append(Results(result, folder, None if folder else []))
            except JudgebenchError as error:
                errors.append(failure := error)
            record_outcome(dict(settings), settings.invocation, failure)
    finally:
        disconnect()
    if sweep := jobs[0].invocation.sweep:
        shared = {key: getattr(jobs[0], key) for key in SHARED_KEYS if len({getattr(j, key) for j in jobs}) == 1}
        with own_errors():
            summary = summarise_sweep(sweep, {"output_dir": None, "dry_run": False} | shared)
        results.summary = summary and Results(summary[0], summary[1].resolve())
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
    with checking():
        settings = RunSettings.model_validate(_UNUSED | keys | {"judge": judge, "judge_model": model})
    with Run(settings, saved=False, progress=progress) as unsaved:
        questions, answers = as_records(samples)
        language = settings.language or main_language(question.turns[0] for question in questions)
        result = evaluate(unsaved, Workload(questions, questions, None, DataFolder(), language, answers))
    return Results(result)
