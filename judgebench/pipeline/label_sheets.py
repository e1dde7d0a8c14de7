"""Writes the sheets that people are to label. One that is there already may hold their work, and stays."""

from dataclasses import replace

from judgebench.data.runs.folder import RunFolder
from judgebench.data.tables.writing import Sheet, csv_bytes, xlsx_bytes
from judgebench.messages import inform, note
from judgebench.pipeline.settings import RunSettings
from judgebench.records.confidence import USUAL_THRESHOLD
from judgebench.report.exports.label_sheet import label_sheets
from judgebench.report.result import RunResult


def write_label_sheets(result: RunResult, folder: RunFolder, settings: RunSettings) -> None:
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
