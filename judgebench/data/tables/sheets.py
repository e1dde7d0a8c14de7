"""CSV, TSV and xlsx as people save them: finds the delimiter, the sheet and the header row."""

import csv
import datetime
import io
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from judgebench.data.tables.rows import MAX_TEXT_LENGTH, as_text, check_unpacked, column_name
from judgebench.errors import InputError
from judgebench.messages import note, some_of

# The rows that are not empty, each with the number that a spreadsheet shows beside it.
Grid = list[tuple[int, list[str]]]

_HEADER_WITHIN = 20


def delimited_grid(path: Path, text: str, expected: Collection[str]) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_LENGTH))

    def fit(delimiter: str) -> tuple[int, int]:
        top: Grid = []
        with suppress(InputError):
            top.extend(islice(_split(path, text[:MAX_TEXT_LENGTH], delimiter), _HEADER_WITHIN))
        known, width = _header_fit(top, expected)
        return known, width if known or not top else len(top[0][1])

    delimiters = "\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|"
    return list(_split(path, text, max(delimiters, key=fit)))


def _split(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, because a quote left open would otherwise swallow the rows after it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True)
    number = 0
    try:
        for number, raw in enumerate(reader, 1):
            cells = [cell.strip() for cell in raw]
            if any(cells):
                yield number, cells
    except csv.Error as error:
        cause = (
            f"a cell is over the limit of {MAX_TEXT_LENGTH:,} characters, or its quote is never closed"
            if "field limit" in str(error)
            else 'a quoted cell is not closed properly. A quote inside a quoted cell is written twice ("")'
        )
        raise InputError(f"{path}, row {number + 1}: {cause}.") from None


def workbook_grid(path: Path, expected: Collection[str]) -> Grid:
    """The first visible sheet whose header fits best."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_unpacked(path, size=sum(member.file_size for member in archive.infolist()))
        sheets = _sheets(path)
    except InputError:
        raise
    except Exception as error:  # openpyxl raises many types for a damaged workbook
        raise InputError(f"{path}: not a readable xlsx workbook ({error}). Save it again, with no password.") from None
    known = {name: _header_fit(grid, expected)[0] for name, grid in sheets.items() if grid}
    if not known:
        return []
    best = max(known, key=known.__getitem__)
    if others := [name for name in known if name != best and (known[name] or not known[best])]:
        note("one_sheet_read", path=path, sheet=best, names=some_of(others))
    return sheets[best]


def _sheets(path: Path) -> dict[str, Grid]:
    written, computed = _cells(path, computed=False), None
    sheets: dict[str, Grid] = {}
    for name, rows in written.items():
        sheets[name] = []
        for index, row in enumerate(rows):
            for column, value in enumerate(row):
                if isinstance(value, str) and value.startswith("="):
                    # Scripts save an answer such as `=1+1` as a formula with no result; then its text is the value.
                    computed = computed or _cells(path, computed=True)
                    if (result := computed[name][index][column]) is not None:
                        row[column] = result
            cells = [_cell_text(value) for value in row]
            if any(cells):
                sheets[name].append((index + 1, cells))
    return sheets


def _cells(path: Path, *, computed: bool) -> dict[str, list[list[object]]]:
    import openpyxl

    # Its warnings are about styles and data validation, which we do not read.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(path, read_only=True, data_only=computed)) as book,
    ):
        sheets: dict[str, list[list[object]]] = {}
        size = cells = rows = 0
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                continue
            sheet.reset_dimensions()  # some writers record a wrong size
            sheets[sheet.title] = []
            for row in sheet.iter_rows(values_only=True):
                # A text is stored once however many cells show it, and blank cells are not stored at all.
                size += sum(
                    len(value.encode(errors="replace")) for value in filter(None, row) if isinstance(value, str)
                )
                cells, rows = cells + len(row), rows + 1
                if row or rows % 1000 == 0:
                    check_unpacked(path, size=size, cells=cells, rows=rows)
                sheets[sheet.title].append(list(row))
        return sheets


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    if isinstance(value, bool):
        value = str(value).upper()
    return (as_text(value) or "").replace("_x000D_", "\r").replace("\r\n", "\n").strip()


def _row_fit(cells: list[str], expected: Collection[str]) -> tuple[int, int]:
    names = [column_name(cell) for cell in cells if 0 < len(cell) < 200]
    return len({name for name in names if name in expected}), len(names)


def _header_fit(grid: Grid, expected: Collection[str]) -> tuple[int, int]:
    return max((_row_fit(cells, expected) for _, cells in grid[:_HEADER_WITHIN]), default=(0, 0))


def records(path: Path, grid: Grid, expected: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows under the header, which is the row near the top that names the most expected columns."""
    if not grid:
        return
    best = _header_fit(grid, expected)
    start = next(index for index, (_, cells) in enumerate(grid) if _row_fit(cells, expected) == best)
    header_number, header = grid[start]
    named = {index: name for index, name in enumerate(header) if name}
    if len(set(named.values())) < len(named):
        twice = some_of(name for name in named.values() if header.count(name) > 1)
        raise InputError(f"{path}, row {header_number}: more than one column is named {twice}.")
    width = max(named) + 1
    for number, cells in grid[start + 1 :]:
        if any(cells[width:]):
            raise InputError(
                f"{path}, row {number}: more cells than the header in row {header_number} has names. "
                "Name every column, and in CSV put quotes around text that holds the delimiter."
            )
        record = {name: cells[index] if index < len(cells) else "" for index, name in named.items()}
        # Exports that were pasted together repeat their header.
        if cells != header and any(record.values()):
            yield number, record
