"""Writes a run's files."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import yaml

from judgebench.analysis.figures import FAILURE_RATE
from judgebench.data.questions.answers import answer_rows
from judgebench.data.run_folder import ANSWERS, CONFIG, JUDGMENTS, LATER_RUN, PROBES, REPORT, SUMMARY, VOTES, RunFolder
from judgebench.data.tables.writing import Sheet, csv_bytes, xlsx_bytes
from judgebench.identity import new_run_name
from judgebench.messages import Phrases, collected_notes, inform, note, some_of
from judgebench.pipeline.exports import EXPORTS, exported_files
from judgebench.pipeline.settings import RunSettings
from judgebench.records import Judgment
from judgebench.records.pooling import USUAL_THRESHOLD
from judgebench.report.cautions import cautions
from judgebench.report.charts.chart import Chart
from judgebench.report.charts.gallery import charts_of
from judgebench.report.exports.label_sheet import label_sheets
from judgebench.report.findings import headlines
from judgebench.report.html.render import render_report
from judgebench.report.result import RunResult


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


def note_older_exports(result: RunResult, folder: RunFolder, settings: RunSettings) -> None:
    patterns = (export.pattern for kind, export in EXPORTS.items() if kind not in settings.export)
    if older := [
        pattern for pattern in patterns if pattern and pattern not in result.files and any(folder.path.glob(pattern))
    ]:
        note("older_exports", names=some_of(older))


def save_result(result: RunResult, folder: RunFolder, settings: RunSettings) -> tuple[RunResult, list[Path]]:
    """Returns the result with any notes on its exports, and the files that MLflow is to keep."""
    charts = charts_of(result)
    with collected_notes() as notes:
        exported, tracked = exported_files(result, settings)
    # The cause of a run's failure stays its last note.
    result = replace(result, notes=list(dict.fromkeys([*(n.text(result.language) for n in notes), *result.notes])))
    with folder.replacing() as draft:
        for name, content in exported.items():
            draft.write_text(name, content) if isinstance(content, str) else draft.write_bytes(name, content)
        kept = [*_write_files(result, charts, draft, settings), *tracked]
    _write_label_sheets(result, folder, settings)
    return result, [folder.path / name for name in kept]


def _write_files(result: RunResult, charts: Mapping[str, Chart], folder: RunFolder, settings: RunSettings) -> list[str]:
    judged = [judgment for judgment in result.judgments if not judgment.person]
    # Beside its jobs' rows, a sweep's copy of them would be read twice.
    kept = [SUMMARY, *([] if result.info.sweep else _write_rows(result, judged, folder))]
    say = Phrases(result.language)
    words = {"findings": headlines(result, say), "cautions": [caution.text for caution in cautions(result, say)]}
    benchmark_figures = {"figures": list(result.own_figures)} if result.own_figures else {}
    summary = {
        "run": result.info.stored(),
        "headline": result.headline,
        **words,
        "notes": result.notes,
        **benchmark_figures,
    }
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
    return [*kept, *texts]


def _write_rows(result: RunResult, judged: list[Judgment], folder: RunFolder) -> Iterator[str]:
    folder.write_rows(ANSWERS, answer_rows(result.answers, result.questions, result.benchmark))
    folder.write_judgments(judged)
    yield from (ANSWERS, JUDGMENTS)
    for name, rows in ((VOTES, [j for j in result.judgments if j.person]), (PROBES, result.probe_judgments)):
        if rows:
            folder.write_judgments(rows, name)
            yield name


def _write_label_sheets(result: RunResult, folder: RunFolder, settings: RunSettings) -> None:
    """Writes the sheets for people to label. An existing sheet is kept, since it may hold their work."""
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
    """Writes a labelling sheet as CSV, with the instructions in a last column.

    CSV has no second sheet, and other programs expect the header in the first row.
    """
    text = "\n".join(str(line) for (line,) in instructions.rows)
    rows = [[*row, None if index else text] for index, row in enumerate(labels.rows)]
    return csv_bytes(replace(labels, columns=[*labels.columns, instructions.title], rows=rows))
