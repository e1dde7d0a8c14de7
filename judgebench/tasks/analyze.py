"""task=analyze: statistics from recorded judgments and votes. No model is called."""

import logging
from dataclasses import replace

from judgebench.analysis.comparisons import accuracy_estimates
from judgebench.analysis.estimator import Estimator
from judgebench.analysis.raters import raters_of
from judgebench.analysis.summary import summarise
from judgebench.benchmarks.base import load_questions
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.recorded import Recorded
from judgebench.data.labelling.stale_labels import without_stale_labels
from judgebench.data.questions.question_files import spread_subset
from judgebench.errors import InputError
from judgebench.language import main_language
from judgebench.messages import some_of
from judgebench.records import Question
from judgebench.report.calibration import calibration_tables
from judgebench.report.marks import mark_examples
from judgebench.run.labels import labels_identity, load_labels, on_questions
from judgebench.run.paper import add_paper_tables
from judgebench.run.run import Run
from judgebench.run.settings import RELEASED, RunSettings
from judgebench.run.workload import Workload, load_workload

logger = logging.getLogger(__name__)


def execute(run: Run) -> None:
    settings = run.settings
    if not settings.judgments and not settings.votes:
        raise InputError("task=analyze needs judgments=, votes= or both: a file, a folder, a list, or 'released'.")
    recorded = load_labels(settings)
    workload = recorded_workload(settings, recorded)
    judgments = without_stale_labels(on_questions(recorded.judgments, workload), workload.answers)
    if not judgments:
        raise InputError("No judgment or vote is left to analyse.")
    judges = sorted({(j.rater, j.mode) for j in judgments if not j.person})
    rater, mode = judges[0] if len(judges) == 1 else (None, None)
    run.begin({"judge": rater, "mode": mode} | workload.identity() | labels_identity(judgments), len(workload.answers))

    models = {name for judgment in judgments for name in (judgment.model, judgment.opponent) if name}
    answers = [answer for answer in workload.answers if answer.model in models]
    result = workload.result(answers, next(iter(models)) if len(models) == 1 else None)
    result.judgments, result.rater = judgments, rater
    result.estimates = summarise(answers, judgments, settings.seed, not workload.gold)
    if workload.gold:
        result.estimates += accuracy_estimates(raters_of(judgments), Estimator(settings.seed))
    result.examples += mark_examples(result)
    result.tables += calibration_tables(result, settings.wanted_width)
    add_paper_tables(result, settings)
    run.finish(result, f"analysis of {some_of((name for name, _ in judges), 3) or 'votes'}")


def recorded_workload(settings: RunSettings, recorded: Recorded) -> Workload:
    """Whatever is known of the questions and answers behind recorded verdicts, which may be nothing."""
    released = RELEASED in (*settings.judgments, *settings.votes)
    asked_for = settings.questions or settings.answers or settings.invocation.benchmark_chosen
    if released or asked_for or (not recorded.questions and _is_the_benchmark(settings, recorded)):
        workload = load_workload(settings)
        if workload.answers:
            return workload
        if released and not recorded.answers and settings.benchmark.answers:
            return replace(workload, answers=workload.released_answers())
        return replace(workload, answers=workload.within_limit(recorded.answers))
    questions = recorded.questions
    if settings.limit and not questions:
        ids = dict.fromkeys(judgment.question_id for judgment in recorded.judgments)
        questions = [Question(id=question_id, turns=("",)) for question_id in sorted(filter(None, ids))]
    workload = Workload(
        questions=spread_subset(questions, settings.limit, settings.seed),
        all_questions=questions,
        benchmark=None,
        folder=DataFolder(settings.data_dir),
        language=settings.language or main_language(question.turns[0] for question in questions),
        max_turns=settings.max_turns,
    )
    return replace(workload, answers=workload.within_limit(recorded.answers))


def _is_the_benchmark(settings: RunSettings, recorded: Recorded) -> bool:
    """Only if its questions are here and the ids are exactly theirs: a wrong guess would mislabel categories."""
    folder, benchmark = DataFolder(settings.data_dir), settings.benchmark
    if not benchmark.questions or not (folder.root / benchmark.questions).is_file():
        return False
    if {q.id for q in load_questions(benchmark, folder)} != {judgment.question_id for judgment in recorded.judgments}:
        return False
    logger.warning("The question ids are exactly those of %s, so its categories are used.", benchmark.name)
    return True
