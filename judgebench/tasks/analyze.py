"""task=analyze: statistics from recorded judgments and votes. No model is called."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from judgebench.analysis.estimator import Estimator
from judgebench.benchmarks.base import RELEASED
from judgebench.benchmarks.fastchat import FastChatBenchmark
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.recorded import Recorded
from judgebench.data.labelling.stale_labels import without_stale_labels
from judgebench.data.questions.question_files import spread_subset
from judgebench.data.runs.finding import is_ours
from judgebench.data.runs.folder import JUDGMENTS
from judgebench.errors import CallsFailedError, InputError
from judgebench.language import main_language
from judgebench.messages import note, some_of, worded
from judgebench.pipeline.estimates import add_estimates
from judgebench.pipeline.labels import labels_identity, load_labels, on_questions
from judgebench.pipeline.published import add_leaderboard, recorded_differences, say_what_differs
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.workload import Workload, load_workload, own_files
from judgebench.records import Question
from judgebench.report.result import RunResult
from judgebench.tasks.sweep.jobs import Job, read_jobs
from judgebench.tasks.sweep.summary import add_sweep


def execute(run: Run) -> RunResult:
    settings = run.settings
    root = _sweep_named(settings)
    jobs = read_jobs(root) if root else []
    # Only in the sweep's own folder does the run stand for the sweep.
    own = {"sweep": root.resolve().name} if root and jobs and root.resolve() == run.folder.path.resolve() else {}
    if jobs and not any(is_ours(job.folder / JUDGMENTS) for job in jobs if not own or job.judged_answers):
        return _of_unjudged(run, jobs, own)
    if not settings.judgments and not settings.votes:
        raise InputError(worded("analyze_needs_rows"))
    recorded = load_labels(settings)
    workload = recorded_workload(settings, recorded)
    run.speak(workload.language)
    judgments = without_stale_labels(on_questions(recorded.judgments, workload), workload.answers)
    if not judgments:
        raise InputError(worded("nothing_to_analyse"))
    judges = sorted({(j.rater, j.mode) for j in judgments if not j.person})
    rater, mode = judges[0] if len(judges) == 1 else (None, None)
    identity = {"judge": rater, "mode": mode} | workload.identity() | labels_identity(judgments)
    run.begin(identity | own, len(workload.answers))

    models = {name for judgment in judgments for name in (judgment.model, judgment.opponent) if name}
    answers = [answer for answer in workload.answers if answer.model in models]
    result = workload.result(answers, next(iter(models)) if len(models) == 1 else None)
    result.judgments, result.rater = judgments, rater
    add_estimates(result, workload.benchmark, settings)
    say_what_differs(differences := None if jobs else recorded_differences(result, workload), workload)
    add_leaderboard(result, workload, differences)
    if jobs:
        add_sweep(result, jobs, Estimator(settings.seed))
    elif all(judgment.status == "failed" for judgment in judgments):
        run.caller.stopped_by = CallsFailedError(
            worded("all_judgments_failed", count=len(judgments), error=judgments[0].error)
        )
    return run.finish(
        result,
        "sweep" if own else worded("name_of_analysis", judges=some_of((name for name, _ in judges), 3) or "votes"),
    )


def _sweep_named(settings: RunSettings) -> Path | None:
    if settings.invocation.summary_of:
        return settings.output_dir
    return files[0] if len(files := own_files(settings.judgments)) == 1 else None


def _of_unjudged(run: Run, jobs: Sequence[Job], identity: dict[str, str]) -> RunResult:
    """A sweep of audits, gates or answers alone, or one whose every job failed."""
    result = RunResult(language=run.settings.language or RunResult.language)
    run.begin(identity, [job.info.get("fingerprint") for job in jobs])
    add_sweep(result, jobs, Estimator(run.settings.seed))
    return run.finish(result, "sweep")


def recorded_workload(settings: RunSettings, recorded: Recorded) -> Workload:
    """Whatever is known of the questions and answers behind recorded verdicts, which may be nothing."""
    released = RELEASED in (*settings.judgments, *settings.votes)
    asked_for = settings.questions or settings.answers or settings.invocation.benchmark_chosen
    if released or asked_for or (not recorded.questions and _is_the_benchmark(settings, recorded)):
        workload = load_workload(settings)
        if workload.answers:
            return workload
        if released and not recorded.answers and settings.benchmark.released_models:
            return replace(workload, answers=workload.released_answers())
        return replace(workload, answers=workload.within_limit(recorded.answers))
    questions = recorded.questions
    if settings.limit and not questions:
        ids = dict.fromkeys(judgment.question_id for judgment in recorded.judgments)
        questions = [Question(id=question_id, turns=("",)) for question_id in sorted(filter(None, ids))]
    workload = Workload(
        questions=spread_subset(questions, settings.limit, settings.seed),
        all_questions=questions,
        benchmark=settings.benchmark if settings.invocation.benchmark_named else None,
        folder=DataFolder(settings.data_dir),
        language=settings.language or main_language(question.turns[0] for question in questions),
        max_turns=settings.max_turns,
    )
    return replace(workload, answers=workload.within_limit(recorded.answers))


def _is_the_benchmark(settings: RunSettings, recorded: Recorded) -> bool:
    """Only if its questions are here and the ids are exactly theirs: a wrong guess would mislabel categories."""
    folder, benchmark = DataFolder(settings.data_dir), settings.benchmark
    file = benchmark.questions if isinstance(benchmark, FastChatBenchmark) else None
    if not file or not (folder.root / file).is_file():
        return False
    if {q.id for q in benchmark.load_questions(folder)} != {judgment.question_id for judgment in recorded.judgments}:
        return False
    note("ids_are_the_benchmarks", name=benchmark.name)
    return True
