"""The user's own sheet as it was when the run began, and where each case stands in it."""

import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judgebench.data.questions.conversations import Conversation, read_conversations
from judgebench.data.questions.matching import QuestionIndex
from judgebench.data.tables.content import file_content
from judgebench.data.tables.reading import FileSettings, delimited_grid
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
    "results": (r"xl/worksheets/[^/]+\.xml", rb"<(\w+:)?f[ >]"),
}


@dataclass(frozen=True)
class CaseBook:
    content: bytes
    # Each row of a case, with its question's id.
    cases: Sequence[tuple[str, Conversation]]

    def open(self) -> Any:
        import openpyxl

        with warnings.catch_warnings(action="ignore"):  # `case_book` has said what is lost
            return openpyxl.load_workbook(io.BytesIO(self.content), rich_text=True)


def case_book(path: Path, files: FileSettings, questions: Sequence[Question], *, answers: bool) -> CaseBook:
    index = QuestionIndex(questions)
    rows = read_conversations(path, files, answers=answers)
    cases = [(question.id, conversation) for conversation in rows if (question := index.find(conversation))]
    if path.suffix.lower() != ".xlsx":
        return CaseBook(_as_workbook(path, files, rows[0]), cases)
    book = CaseBook(file_content(path), cases)
    try:
        book.open()
    except Exception as error:  # openpyxl raises many types
        raise InputError(worded("workbook_not_copied", path=path, error=error)) from None
    with zipfile.ZipFile(io.BytesIO(book.content)) as archive:
        lost = [
            Note(f"not_kept_{kind}")
            for kind, (part, sign) in _NOT_KEPT.items()
            if any(re.match(part, name) and re.search(sign, archive.read(name)) for name in archive.namelist())
        ]
    if lost:
        note("workbook_not_kept", parts=lost)
    return book


def _as_workbook(path: Path, files: FileSettings, first: Conversation) -> bytes:
    expected = first.row.sheet.expected if first.row.sheet else ()
    grid = dict(delimited_grid(path, files, expected))
    width = max(map(len, grid.values()))
    top, *rest = ([*grid.get(number, ()), *[""] * width][:width] for number in range(1, max(grid) + 1))
    return xlsx_bytes([Sheet("cases", top, rest)])
