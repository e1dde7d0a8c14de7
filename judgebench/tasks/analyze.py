"""task=analyze: statistics from recorded judgments and votes. No model is called."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from judgebench.data.labelling.stale_labels import without_stale_labels
from judgebench.data.run_folder import JUDGMENTS, RunFolder
from judgebench.errors import CallsFailedError, InputError
from judgebench.messages import Phrases, inform, some_of, worded
from judgebench.pipeline.comparability import recorded_differences, say_what_differs
from judgebench.pipeline.estimate import estimate
from judgebench.pipeline.labels import labels_setup
from judgebench.pipeline.planning import with_plan
from judgebench.pipeline.prepare import prepare_recorded
from judgebench.pipeline.publish import publish, usual_section
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings, Sources
from judgebench.pipeline.task import LIVE_KEYS, Task
from judgebench.pipeline.workload import Workload, own_files
from judgebench.records import Setup
from judgebench.report.result import Measured, RunResult, Section
from judgebench.runs.stored_run import StoredRun
from judgebench.settings import Settings
from judgebench.tasks.sweep.charts import CHARTS
from judgebench.tasks.sweep.jobs import StoredJob, read_jobs
from judgebench.tasks.sweep.summary import summarise_jobs
from judgebench.tasks.timeline.summary import CHARTS as TIMELINE_CHARTS
from judgebench.tasks.timeline.summary import timeline


class AnalyzeSettings(Settings):
    # Runs of one app, oldest first, or a folder of them.
    releases: Sources = ()
    # Whether to draw their timeline even if they were judged differently.
    force: bool = False


class Analyze(Task):
    Options = AnalyzeSettings
    charts: ClassVar = CHARTS | TIMELINE_CHARTS
    exports = ("preferences", "sft")
    takes = ("detect",)
    ignores = LIVE_KEYS

    def execute(self, run: Run) -> RunResult:
        if (options := run.options(AnalyzeSettings)).releases:
            return timeline(run, options.releases, options.force)
        root = _sweep_named(run.settings)
        if root and (jobs := read_jobs(root)):
            return _analyse_sweep(run, root, jobs)
        if not run.settings.judgments and not run.settings.votes:
            raise InputError(worded("analyze_needs_rows"))
        workload, result = _analysed(run, Setup(), _seed(run.settings, own_files(run.settings.judgments)))
        _point_to_the_timeline(own_files(run.settings.judgments))
        say_what_differs(differences := recorded_differences(result, workload), workload)
        if all(judgment.status == "failed" for judgment in result.judgments):
            cause = worded("all_judgments_failed", count=len(result.judgments), error=result.judgments[0].error)
            run.caller.stopped_by = CallsFailedError(cause)
        return publish(run, _name(result), result, usual_section(result, workload, run.settings, differences))


def _analysed(run: Run, setup: Setup, seed: int) -> tuple[Workload, Measured]:
    settings = run.settings
    workload, recorded = prepare_recorded(run, settings)
    if not (judgments := without_stale_labels(recorded.judgments, workload.answers)):
        raise InputError(worded("nothing_to_analyse"))
    judges = sorted({(j.rater, j.mode) for j in judgments if not j.person})
    rater, mode = judges[0] if len(judges) == 1 else (None, None)
    run.begin(Setup(judge=rater, mode=mode) | workload.setup() | labels_setup(judgments) | setup, len(workload.answers))
    models = {name for judgment in judgments for name in (judgment.model, judgment.opponent) if name}
    evidence = workload.evidence(
        [answer for answer in workload.answers if answer.model in models],
        judgments=judgments,
        model=next(iter(models)) if len(models) == 1 else None,
        rater=rater,
        mode=mode,
        baseline=settings.judge.against or _baseline(own_files(settings.judgments)),
    )
    result = estimate(evidence, workload.benchmark, settings.model_copy(update={"seed": seed}))
    folders = _folders(own_files(settings.judgments)) if settings.detect else []
    runs = [StoredRun(folder.path) for folder in folders if folder.recorded("status")]
    return workload, with_plan(
        result, settings, {name: price for stored in runs for name, price in stored.info.prices.items()}
    )


def _folders(sources: Sequence[Path]) -> list[RunFolder]:
    return [RunFolder(path.parent if path.name == JUDGMENTS else path) for path in sources]


def _point_to_the_timeline(sources: Sequence[Path]) -> None:
    """Suggests a timeline if three or more runs share a model's name.

    Only the user knows whether runs under one name are releases, or rivals such as two prompts.
    """
    models = [folder.recorded("model") for folder in _folders(sources)]
    if len(models) > 2 and len(set(models)) == 1 and models[0]:
        inform("timeline_hint")


def _seed(settings: RunSettings, sources: Sequence[Path]) -> int:
    """Gives the seed of the runs that are read, so that their figures keep their intervals.

    The user's own seed comes first.
    """
    seeds = {folder.recorded("seed") for folder in _folders(sources)}
    inherited = len(seeds) == 1 and settings.seed == 0 and "seed" not in settings.invocation.overrides
    return seed if inherited and isinstance(seed := seeds.pop(), int) else settings.seed


def _baseline(sources: Sequence[Path]) -> str | None:
    baselines = {folder.recorded("baseline") for folder in _folders(sources)}
    return name if len(baselines) == 1 and isinstance(name := baselines.pop(), str) else None


def _name(result: Measured) -> str:
    judges = sorted({judgment.rater for judgment in result.judgments if not judgment.person})
    return worded(
        "name_of_analysis", judges=some_of(map(Phrases(result.language).name, judges), 3) or worded("name_of_votes")
    )


def _sweep_named(settings: RunSettings) -> Path | None:
    if settings.invocation.summary_of:
        return settings.output_dir
    return files[0] if len(files := own_files(settings.judgments)) == 1 else None


def _analyse_sweep(run: Run, root: Path, jobs: Sequence[StoredJob]) -> RunResult:
    settings = run.settings
    # Only in the sweep's own folder does the run stand for the sweep.
    in_place = root.resolve() == run.folder.path.resolve()
    setup = Setup(sweep=root.resolve().name) if in_place else Setup()
    judged = [job for job in jobs if job.judged_answers or (job.has_verdicts and not in_place)]
    seed = _seed(settings, [job.folder for job in judged])
    # Pooled over benchmarks or over files of questions, the figures would hide where the models differ.
    if len({(job.info.benchmark, in_place and job.varied.get("questions")) for job in judged}) == 1:
        workload, result = _analysed(run, setup, seed)
        section = usual_section(result, workload, settings)
    else:
        languages = {job.info.language for job in jobs} - {None}
        run.set_language(settings.language or (languages.pop() if len(languages) == 1 else None) or "en")
        run.begin(setup, [job.info.fingerprint for job in jobs])
        result, section = Measured(language=run.language), Section()
    result, sweep_section = summarise_jobs(result, jobs, seed, run.folder.path, settings.invocation.summary_of)
    details = {**section.details, **sweep_section.details}
    section = replace(sweep_section, examples=section.examples, files=section.files, details=details)
    return publish(run, worded("name_of_sweep") if in_place or not result.judgments else _name(result), result, section)
