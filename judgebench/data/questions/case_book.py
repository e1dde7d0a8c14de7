"""Keeps a copy of the user's own sheet as it was when the run began, and where each case stands in it."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from judgebench.data.questions.columns import MODEL
from judgebench.data.questions.conversations import CaseFile, Conversation
from judgebench.data.questions.matching import QuestionIndex
from judgebench.data.tables.content import file_content
from judgebench.data.tables.free_columns import check_room
from judgebench.data.tables.reading import FileSettings, delimited_grid
from judgebench.data.tables.rows import as_id
from judgebench.data.tables.writing import Sheet, xlsx_bytes
from judgebench.errors import InputError
from judgebench.messages import Note, note, worded
from judgebench.records import Question

SHEET_SUFFIXES = (".xlsx", ".csv", ".tsv")
# What openpyxl drops or redraws: the part of the file, and what shows it there.
_NOT_KEPT = {
    "shapes": (r"xl/drawings/[^/]+\.xml", rb"<(\w+:)?(sp|cxnSp)[ >]"),
    "charts": (r"xl/charts/", rb""),
    "controls": (r"xl/(ctrlProps|activeX|slicers|embeddings|threadedComments|richData)/", rb""),
    "extensions": (r"xl/worksheets/[^/]+\.xml", rb"<(\w+:)?extLst"),
    "pictures": (r"xl/media/.*\.(?i:emf|wmf|svg)$", rb""),
    "page_pictures": (r"xl/worksheets/[^/]+\.xml", rb"<(\w+:)?(legacyDrawingHF|picture) "),
    "furigana": (r"xl/(sharedStrings|worksheets/[^/]+)\.xml", rb"<(\w+:)?rPh "),
    "comment_sizes": (r"xl/comments", rb""),
    "labels": (r"docMetadata/LabelInfo", rb""),
    "custom_xml": (r"customXml/", rb""),
    "connections": (r"xl/(connections\.xml|queryTables/)", rb""),
    "print_area": (r"xl/workbook\.xml", rb"_xlnm\.Print_Area[^>]*>[^<]*(\$[A-Z]+:|\$\d+:\$\d|OFFSET|INDIRECT)"),
    "results": (r"xl/worksheets/[^/]+\.xml", rb"<(\w+:)?f[ >]"),
}


@dataclass(frozen=True)
class CaseBook:
    """Holds a workbook's bytes, and the rows of its cases."""

    content: bytes
    # Each row of a case, with its question's id.
    cases: Sequence[tuple[str, Conversation]]

    def open(self) -> Any:
        import openpyxl

        with warnings.catch_warnings(action="ignore"):  # `case_book` has said what is lost
            return openpyxl.load_workbook(io.BytesIO(self.content), rich_text=True)


def case_book(file: CaseFile, questions: Sequence[Question]) -> CaseBook:
    """Copies a sheet of cases as a workbook to write marks in, and notes what the copy will lose."""
    index = QuestionIndex(questions)
    path, files, rows = file.path, file.settings, file.conversations
    cases = [(question.id, conversation) for conversation in rows if (question := index.find(conversation))]
    content = file_content(path) if path.suffix.lower() == ".xlsx" else _as_workbook(path, files, rows[0])
    try:
        opened = CaseBook(content, ()).open()
    except Exception as error:  # openpyxl raises many types
        raise InputError(worded("workbook_not_copied", path=path, error=error)) from None
    placed: list[tuple[str, Conversation]] = []
    for sheet, sheet_cases in groupby(cases, lambda pair: pair[1].row.sheet):
        assert sheet is not None
        page, first = opened[sheet.name] if sheet.name else opened.active, len(placed)
        header = {str(cell.value).strip(): cell.column for cell in page[sheet.header_row]}
        end = page.max_row
        placed += [
            (question, turn) for question, case in sheet_cases for turn in _rows_of_turns(case, page, header, end)
        ]
        check_room(path, page, sheet.header_row, {case.row.number for _, case in placed[first:]})
    book = CaseBook(content, placed)
    with zipfile.ZipFile(io.BytesIO(book.content)) as archive:
        lost = [
            Note(f"not_kept_{kind}")
            for kind, (part, sign) in _NOT_KEPT.items()
            if any(re.match(part, name) and re.search(sign, archive.read(name)) for name in archive.namelist())
        ]
    if lost:
        note("workbook_not_kept", parts=lost)
    return book


def _rows_of_turns(case: Conversation, page: Any, header: dict[str, int], last_row: int) -> Iterator[Conversation]:
    """Gives a case once for each of its rows in the sheet.

    Later turns that have no id were read into the first turn's conversation, and are found again below it.
    """
    yield case
    row = case.row
    later = sorted({*case.asked, *(turn for texts in case.answers.values() for turn in texts)} - {row.turn()})
    if not case.one_turn or case.id is not None or row.headers.get("turn") not in header:
        return

    def shown(number: int, name: str | None) -> str | None:
        column = header.get(row.headers.get(name or "", ""))
        return as_id(page.cell(number, column).value) if column else None

    model, number = row.column(*MODEL), row.number
    while later and (number := number + 1) <= last_row:
        if shown(number, "turn") in set(map(str, later)) and shown(number, model) in (None, shown(row.number, model)):
            turn = int(shown(number, "turn") or 0)
            later.remove(turn)
            yield replace(case, row=replace(row.rewritten(turn=turn), number=number, point_rows=()))


def _as_workbook(path: Path, files: FileSettings, first: Conversation) -> bytes:
    expected = first.row.sheet.expected if first.row.sheet else ()
    grid = dict(delimited_grid(path, files, expected))
    width = max(map(len, grid.values()))
    top, *rest = ([*grid.get(number, ()), *[""] * width][:width] for number in range(1, max(grid) + 1))
    return xlsx_bytes([Sheet("cases", top, rest)])
