"""The cells of an xlsx workbook's sheets, as text."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import Any

from judgebench.data.tables.rows import as_text, check_unpacked
from judgebench.data.tables.sheets import Page
from judgebench.errors import InputError
from judgebench.messages import worded

_MERGE = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")


def workbook_pages(path: Path, content: bytes) -> list[Page]:
    """The visible sheets that are not empty."""
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            check_unpacked(path, size=sum(member.file_size for member in archive.infolist()))
        return [page for page in _pages(path, content) if page.grid]
    except InputError:
        raise
    except Exception as error:  # openpyxl raises many types for a damaged workbook
        raise InputError(worded("workbook_unreadable", path=path, error=error)) from None


def _pages(path: Path, content: bytes) -> Iterator[Page]:
    written, computed = _cells(path, content, computed=False), None
    for name, (rows, merges) in written.items():
        page = Page(name, [])
        for index, row in enumerate(rows):
            for column, value in enumerate(row):
                if isinstance(value, str) and value.startswith("="):
                    # Scripts save an answer such as `=1+1` as a formula with no result; then its text is the value.
                    computed = computed or _cells(path, content, computed=True)
                    if (result := computed[name][0][index][column]) is not None:
                        row[column] = result
            cells = [_cell_text(value) for value in row]
            if any(cells):
                page.grid.append((index + 1, cells))
        _fill_down(path, page, merges)
        yield page


def _fill_down(path: Path, page: Page, merges: list[bytes]) -> None:
    """A merged cell holds for each of its rows that has something of its own."""
    from openpyxl.utils import range_boundaries

    rows, size, spanned = dict(page.grid), 0, 0
    for merge in merges:
        left, top, _, bottom = range_boundaries(merge.decode())
        if len(rows.get(top, ())) < left or not (text := rows[top][left - 1]):
            continue
        below = range(top + 1, min(bottom, page.grid[-1][0]) + 1)
        size, spanned = size + len(below) * len(text.encode(errors="replace")), spanned + len(below)
        check_unpacked(path, size=size, cells=spanned)
        for number in filter(rows.__contains__, below):
            rows[number] += [""] * (left - len(rows[number]))
            rows[number][left - 1] = text
            page.merged.setdefault(number, {})[left - 1] = top


def _cells(path: Path, content: bytes, *, computed: bool) -> dict[str, tuple[list[list[Any]], list[bytes]]]:
    import openpyxl

    # Its warnings are about styles and data validation, which we do not read.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=computed)) as book,
    ):
        sheets = {}
        size = cells = rows = 0
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some writers record a wrong size
            values = []
            for row in sheet.iter_rows(values_only=True):
                # A text is stored once however many cells show it, and blank cells are not stored at all.
                size += sum(
                    len(value.encode(errors="replace")) for value in filter(None, row) if isinstance(value, str)
                )
                cells, rows = cells + len(row), rows + 1
                if row or rows % 1000 == 0:
                    check_unpacked(path, size=size, cells=cells, rows=rows)
                values.append(list(row))
            # openpyxl's streaming reader does not give the merged ranges.
            with sheet._get_source() as source:
                sheets[sheet.title] = values, _MERGE.findall(source.read())
        return sheets


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    if isinstance(value, bool):
        value = str(value).upper()
    return (as_text(value) or "").replace("_x000D_", "\r").replace("\r\n", "\n").strip()
