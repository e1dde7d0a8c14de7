"""The one list of what `export=` can write, and of what each export needs."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial

from judgebench.analysis.account import CaseResult, account
from judgebench.analysis.marks import apply_rubric_rules
from judgebench.analysis.raters import Rater, raters_of
from judgebench.analysis.votes import verdict_of
from judgebench.benchmarks.fastchat_export import fastchat_files
from judgebench.data.tables.writing import csv_bytes, xlsx_bytes
from judgebench.errors import InputError
from judgebench.messages import inform, note, some_of, worded
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.records import HUMAN
from judgebench.report.charts.gallery import charts_of
from judgebench.report.exports.failures import FAILURES, failure_file
from judgebench.report.exports.paper import latex_tables, paper_tables
from judgebench.report.exports.sheets import result_sheets
from judgebench.report.exports.training_sets import PREFERENCES, SFT, preference_file, sft_file
from judgebench.report.exports.workbook.book import MARKED_FILE, marked_workbook
from judgebench.report.mlflow.traces import assessments, put_on_traces
from judgebench.report.result import Measured, RunResult
from judgebench.report.text.markdown import markdown_table

Files = Mapping[str, str | bytes]
_LATEX, _MARKDOWN, _XLSX = "tables.tex", "tables.md", "results.xlsx"


@dataclass(frozen=True)
class Export:
    # A glob for what it leaves in a run's folder.
    pattern: str | None
    write: Callable[[RunResult, RunSettings], Files]
    # The message for a task that does not list it in `exports`. Without one, every task has it.
    refusal: str | None = None
    # Whether it is about one answer at a time, and so cannot follow a pairwise judge.
    single_answers: bool = False
    # Whether MLflow keeps a copy.
    tracked: bool = True


def _fastchat(result: RunResult, settings: RunSettings) -> Files:
    judged = [judgment for judgment in result.judgments if not judgment.person]
    return {
        f"fastchat/{name}": "".join(json.dumps(row, ensure_ascii=False, default=asdict) + "\n" for row in rows)
        for name, rows in fastchat_files(result.questions, result.answers, judged, verdict_of).items()
    }


def _csv(result: RunResult, settings: RunSettings) -> Files:
    return {f"{sheet.title}.csv": csv_bytes(sheet) for sheet in result_sheets(result)}


def _xlsx(result: RunResult, settings: RunSettings) -> Files:
    return {_XLSX: xlsx_bytes(result_sheets(result))}


def _latex(result: RunResult, settings: RunSettings) -> Files:
    return {_LATEX: latex_tables(tables)} if (tables := paper_tables(result)) else {}


def _markdown(result: RunResult, settings: RunSettings) -> Files:
    return {_MARKDOWN: "\n\n".join(map(markdown_table, tables)) + "\n"} if (tables := paper_tables(result)) else {}


def _charts(suffix: str, result: RunResult, settings: RunSettings) -> Files:
    return {f"charts/{name}.{suffix}": chart.file(suffix) for name, chart in charts_of(result).items()}


def _workbook(result: RunResult, settings: RunSettings) -> Files:
    judges = raters_of([judgment for judgment in result.judgments if not judgment.person])
    verdicts = [verdict for judge in judges if judge.name == result.rater for verdict in judge.verdicts]
    return {MARKED_FILE: marked_workbook(result, result.case_book, verdicts)} if result.case_book else {}


def _failures(result: RunResult, settings: RunSettings) -> Files:
    faulted = {(j.model, j.question_id, j.sample) for j in result.judgments if j.person and j.passed is False}
    cases = [replace(c, state="failed") if (c.model, c.question_id, c.sample) in faulted else c for c in _cases(result)]
    return {FAILURES: failure_file(result.questions, result.answers, cases)}


def _preferences(result: RunResult, settings: RunSettings) -> Files:
    options = settings.preferences
    return {PREFERENCES: preference_file(_teacher(result), result, options.margin, options.format == "text")}


def _sft(result: RunResult, settings: RunSettings) -> Files:
    return {} if settings.sft.floor is None else {SFT: sft_file(_teacher(result), result, settings.sft.floor)}


EXPORTS = {
    "fastchat": Export("fastchat", _fastchat, tracked=False),
    "csv": Export("estimates.csv", _csv),
    "xlsx": Export(_XLSX, _xlsx),
    "latex": Export(_LATEX, _latex),
    "markdown": Export(_MARKDOWN, _markdown),
    "pdf": Export("charts/*.pdf", partial(_charts, "pdf")),
    "png": Export("charts/*.png", partial(_charts, "png")),
    "workbook": Export(MARKED_FILE, _workbook, "workbook_needs_evaluate", single_answers=True),
    "failures": Export(FAILURES, _failures, "export_needs_evaluate", single_answers=True),
    # It writes no file: see `assess_traces`.
    "traces": Export(None, lambda *_: {}, "export_needs_evaluate", single_answers=True),
    "preferences": Export(PREFERENCES, _preferences, "preferences_of_other_task"),
    "sft": Export(SFT, _sft, "preferences_of_other_task"),
}


def check_exports(settings: RunSettings, of_task: Collection[str]) -> None:
    """Refuses, before any call, an export that this run could not write."""
    known = [*EXPORTS, *filter(None, [getattr(settings.benchmark, "layout", None)])]
    if unknown := [kind for kind in settings.export if kind not in known]:
        raise InputError(f"export: {worded('export_unknown', unknown=unknown[0], known=', '.join(known))}")
    for kind, export in _asked_for(settings).items():
        if export.refusal and (kind not in of_task or (export.single_answers and settings.judge.compares)):
            raise InputError(worded(export.refusal, kind=kind))
    if ("sft" in settings.export) != (settings.sft.floor is not None):
        raise InputError(worded("sft_needs_floor"))
    if "sft" in settings.export and settings.judge.compares:
        raise InputError(worded("sft_needs_values"))
    if "traces" in settings.export and settings.traced_experiment is None:
        raise InputError(worded("export_needs_traces"))
    if "failures" in settings.export:
        if settings.judge.mode_class.kind != "mark":
            raise InputError(worded("failures_need_marks"))
        folder, questions = settings.output_dir, settings.questions
        if folder and questions and questions.resolve() == (folder / FAILURES).resolve():
            raise InputError(worded("failures_would_overwrite", path=questions))


def exported_files(result: RunResult, settings: RunSettings) -> tuple[Files, list[str]]:
    """Makes the files that `export` asks for. Also gives the names of those that MLflow is to keep."""
    files: dict[str, str | bytes] = {}
    tracked: list[str] = []
    for kind, export in _asked_for(settings).items():
        written = export.write(result, settings)
        if export.pattern and not written:
            note("nothing_to_export", kind=kind)
        files |= written
        tracked += written if export.tracked else []
    return files, tracked


def assess_traces(run: Run, result: Measured) -> None:
    """Puts the run's verdicts onto the traces that it judged, if `export` asks for that."""
    if "traces" in run.settings.export:
        to_log = list(assessments(result.answers, _cases(result)))
        traces = put_on_traces(run.tracker, to_log, str(result.rater), str(result.mode))
        inform("traces_assessed", count=len(to_log), traces=traces, name=run.settings.traced_experiment)


def _asked_for(settings: RunSettings) -> dict[str, Export]:
    return {kind: EXPORTS[kind] for kind in settings.export if kind in EXPORTS}


def _cases(result: Measured) -> list[CaseResult]:
    """Gives each case's result by the run's own judge, and not by a jury's members or by people."""
    judges = (r for r in raters_of(result.judgments) if (r.name, r.mode) == (result.rater, result.mode))
    cases = account([verdict for judge in judges for verdict in judge.verdicts], result.scope)
    return [case for case in cases if case.model != result.baseline]


def _teacher(result: Measured) -> Rater:
    """Gives the one rater whose verdicts a training set follows."""
    raters = raters_of(apply_rubric_rules(result.judgments))
    judges = [rater for rater in raters if rater.name != HUMAN and result.rater in (None, rater.name)]
    fitting = [rater for rater in judges if result.mode in (None, rater.mode)] or raters
    if len(fitting) != 1:
        raise InputError(worded("preferences_need_one_rater", names=some_of(rater.name for rater in fitting)))
    return fitting[0]
