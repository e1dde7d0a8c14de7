"""Writes a run's files."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import yaml

from judgebench.analysis.figures import FAILURE_RATE
from judgebench.analysis.raters import raters_of
from judgebench.analysis.votes import verdict_of
from judgebench.data.questions.answers import answer_rows
from judgebench.data.runs.fastchat_export import fastchat_files
from judgebench.data.runs.folder import ANSWERS, CONFIG, JUDGMENTS, LATER_RUN, PROBES, REPORT, SUMMARY, VOTES, RunFolder
from judgebench.data.tables.writing import Sheet, csv_bytes, xlsx_bytes
from judgebench.identity import new_run_name
from judgebench.messages import Phrases, collected_notes, inform, note, some_of
from judgebench.pipeline.settings import RunSettings
from judgebench.records import Judgment
from judgebench.records.confidence import USUAL_THRESHOLD
from judgebench.report.cautions import cautions
from judgebench.report.charts.chart import Chart
from judgebench.report.charts.gallery import charts_of
from judgebench.report.exports.failures import FAILURES
from judgebench.report.exports.label_sheet import label_sheets
from judgebench.report.exports.paper import LATEX, MARKDOWN, paper_files
from judgebench.report.exports.preferences import PREFERENCES
from judgebench.report.exports.sft import SFT
from judgebench.report.exports.sheets import result_sheets
from judgebench.report.exports.workbook.book import MARKED_FILE, marked_workbook
from judgebench.report.findings import headlines
from judgebench.report.html.render import render_report
from judgebench.report.result import RunResult

# What each `export` leaves in a run's folder.
_EXPORTED = {
    "fastchat": "fastchat",
    "csv": "estimates.csv",
    "xlsx": "results.xlsx",
    "workbook": MARKED_FILE,
    "failures": FAILURES,
    "preferences": PREFERENCES,
    "sft": SFT,
    "latex": LATEX,
    "markdown": MARKDOWN,
    "pdf": "charts/*.pdf",
    "png": "charts/*.png",
}


def place_for(result: RunResult, folder: RunFolder) -> RunFolder:
    """Gives the folder to save in. A run replaces an earlier one only if it is as complete."""
    failed = sum(e.failed for e in result.estimates if e.name == FAILURE_RATE.name)
    lacks, earlier = (result.info.status != "finished", bool(result.info.early_stop), failed), folder.lacks()
    if earlier is None or result.info.sweep or lacks <= earlier:
        (folder.path / LATER_RUN).unlink(missing_ok=True)
        return folder
    beside = RunFolder(Path("outputs") / new_run_name())
    beside.claim(str(result.info.fingerprint))
    note("earlier_run_kept", folder=folder.path, instead=beside.path)
    if result.info.asked_afresh:
        # An app that now fails must not hide behind its earlier results.
        folder.write_text(LATER_RUN, f"{beside.path.resolve()}\n")
    return beside


def note_older_exports(folder: RunFolder, settings: RunSettings) -> None:
    if older := [
        name for kind, name in _EXPORTED.items() if kind not in settings.export and any(folder.path.glob(name))
    ]:
        note("older_exports", names=some_of(older))


def save_result(result: RunResult, folder: RunFolder, settings: RunSettings) -> tuple[RunResult, list[Path]]:
    """Returns the result with any notes on its exports, and the files that MLflow is to keep."""
    charts = charts_of(result)
    with collected_notes() as notes:
        for_paper = paper_files(result, charts, settings.export)
    result = replace(result, notes=list(dict.fromkeys([*result.notes, *(n.text(result.language) for n in notes)])))
    with folder.replacing() as draft:
        for name, content in for_paper.items():
            draft.write_bytes(name, content)
        kept = [*_write_files(result, charts, draft, settings), *for_paper]
    _write_label_sheets(result, folder, settings)
    return result, [folder.path / name for name in kept]


def _write_files(result: RunResult, charts: Mapping[str, Chart], folder: RunFolder, settings: RunSettings) -> list[str]:
    judged = [judgment for judgment in result.judgments if not judgment.person]
    # Beside its jobs' rows, a sweep's copy of them would be read twice.
    kept = [SUMMARY, *([] if result.info.sweep else _write_rows(result, judged, folder))]
    say = Phrases(result.language)
    words = {"findings": headlines(result, say), "cautions": [caution.text for caution in cautions(result, say)]}
    own = {"figures": list(result.own_figures)} if result.own_figures else {}
    summary = {"run": result.info.stored(), "headline": result.headline, **words, "notes": result.notes, **own}
    if not result.info.sweep:
        summary["rows"] = {ANSWERS: len(result.answers), JUDGMENTS: len(judged)}
    folder.write_json(SUMMARY, summary | {"estimates": result.estimates})

    texts = {
        CONFIG: yaml.safe_dump(settings.as_config(), allow_unicode=True, sort_keys=False),
        REPORT: render_report(result, charts),
    }
    texts |= {f"charts/{name}.svg": chart.svg for name, chart in charts.items()} | dict(result.files)
    for name, text in texts.items():
        folder.write_text(name, text)
    if "fastchat" in settings.export:
        for name, lines in fastchat_files(result.questions, result.answers, judged, verdict_of).items():
            folder.write_rows(f"fastchat/{name}", lines)
    if result.case_book:
        verdicts = [j for rater in raters_of(judged) if rater.name == result.rater for j in rater.verdicts]
        folder.write_bytes(MARKED_FILE, marked_workbook(result, result.case_book, verdicts))
        kept.append(MARKED_FILE)
    return [*kept, *_export_sheets(result, folder, settings), *texts]


def _write_rows(result: RunResult, judged: list[Judgment], folder: RunFolder) -> Iterator[str]:
    folder.write_rows(ANSWERS, answer_rows(result.answers, result.questions, result.benchmark))
    folder.write_judgments(judged)
    yield from (ANSWERS, JUDGMENTS)
    for name, rows in ((VOTES, [j for j in result.judgments if j.person]), (PROBES, result.probe_judgments)):
        if rows:
            folder.write_judgments(rows, name)
            yield name


def _export_sheets(result: RunResult, folder: RunFolder, settings: RunSettings) -> list[str]:
    if not {"csv", "xlsx"} & set(settings.export):
        return []
    sheets = result_sheets(result)
    files = {f"{sheet.title}.csv": csv_bytes(sheet) for sheet in sheets if "csv" in settings.export}
    if "xlsx" in settings.export:
        files["results.xlsx"] = xlsx_bytes(sheets)
    for name, content in files.items():
        folder.write_bytes(name, content)
    return list(files)


def _write_label_sheets(result: RunResult, folder: RunFolder, settings: RunSettings) -> None:
    """A sheet that is there already may hold people's work, and stays."""
    wanted = settings.label_sheet
    threshold = USUAL_THRESHOLD if settings.judge.cascade_threshold is None else settings.judge.cascade_threshold
    for name, count, unsure_below in (("labels", wanted.items, None), ("unsure", wanted.unsure, threshold)):
        path = folder.path / f"{name}.{wanted.format}"
        if count is None:
            continue
        if path.exists():
            note("label_sheet_kept", path=path)
            continue
        if sheets := label_sheets(result, count, settings.seed, unsure_below):
            folder.write_bytes(path.name, xlsx_bytes(sheets) if wanted.format == "xlsx" else _as_csv(*sheets))
            inform("label_sheet_written", path=path, count=len(sheets[0].rows))
        elif unsure_below is not None and result.rater and result.answers:
            note("no_unsure_cases")
        else:
            note("no_label_sheet")


def _as_csv(labels: Sheet, instructions: Sheet) -> bytes:
    """CSV has no second sheet, and other programs expect the header in the first row."""
    text = "\n".join(str(line) for (line,) in instructions.rows)
    rows = [[*row, None if index else text] for index, row in enumerate(labels.rows)]
    return csv_bytes(replace(labels, columns=[*labels.columns, instructions.title], rows=rows))
