"""Verdicts that go back to where the cases came from: onto their traces, or into the next file of tests."""

from dataclasses import replace

from judgebench.analysis.account import CaseResult, account
from judgebench.analysis.raters import raters_of
from judgebench.errors import InputError
from judgebench.messages import inform, worded
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.report.exports.failures import FAILURES, failure_file
from judgebench.report.mlflow.assessments import assessments, put_on_traces
from judgebench.report.result import Measured, Section


def check_handing_back(settings: RunSettings, task_can: bool) -> None:
    for kind in ("traces", "failures"):
        if kind in settings.export and (not task_can or settings.judge.compares):
            raise InputError(worded("export_needs_evaluate", kind=kind))
    if "traces" in settings.export and settings.traced_experiment is None:
        raise InputError(worded("export_needs_traces"))
    if "failures" in settings.export:
        if settings.judge.mode_class.kind != "mark":
            raise InputError(worded("failures_need_marks"))
        folder, questions = settings.output_dir, settings.questions
        if folder and questions and questions.resolve() == (folder / FAILURES).resolve():
            raise InputError(worded("failures_would_overwrite", path=questions))


def _cases(result: Measured) -> list[CaseResult]:
    """By the run's own judge, and not by a jury's members or by people."""
    own = (rater for rater in raters_of(result.judgments) if (rater.name, rater.mode) == (result.rater, result.mode))
    cases = account([verdict for rater in own for verdict in rater.verdicts], result.scope)
    return [case for case in cases if case.model != result.baseline]


def with_failures(section: Section, result: Measured, settings: RunSettings) -> Section:
    if "failures" not in settings.export or settings.dry_run:
        return section
    faulted = {(j.model, j.question_id, j.sample) for j in result.judgments if j.person and j.passed is False}
    cases = [replace(c, state="failed") if (c.model, c.question_id, c.sample) in faulted else c for c in _cases(result)]
    text = failure_file(result.questions, result.answers, cases)
    return replace(section, files={**section.files, FAILURES: text})


def assess_traces(run: Run, result: Measured) -> None:
    if "traces" in run.settings.export:
        given = list(assessments(result.answers, _cases(result)))
        traces = put_on_traces(run.tracker, given, str(result.rater), str(result.mode))
        inform("traces_assessed", count=len(given), traces=traces, name=run.settings.traced_experiment)
