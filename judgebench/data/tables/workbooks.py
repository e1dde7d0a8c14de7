"""Chooses the sheets of an xlsx workbook, and reads their cells as text."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from difflib import get_close_matches
from io import BytesIO
from pathlib import Path
from typing import Any

from judgebench.data.tables.rows import as_text, check_unpacked, column_name
from judgebench.data.tables.sheets import Page, header_fit, header_index
from judgebench.errors import InputError
from judgebench.messages import Note, note, some_of, unchecked, worded

# The id of the format `@`.
_AS_TEXT = 49
_MERGE = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
_HIDDEN_ROW = re.compile(rb"<(?:\w+:)?row(?=[^<>]*\shidden=[\"'](?:1|true))[^<>]*\sr=[\"'](\d+)")
# A function that adds up, over a range that spans rows or over a Table's column.
_SUM = re.compile(
    r"\b(?:SUM|COUNT|AVERAGE|SUBTOTAL)[A-Z]*\([^()]{0,80}?(?:[A-Z]\$?(\d+):\$?[A-Z]+\$?(?!\1\b)\d|\[[^@\[])"
)
_Kinds = Sequence[Collection[str]]


@dataclass
class _Stored:
    """Holds a sheet's values, and its page with all but the grid."""

    page: Page
    rows: list[list[Any]] = field(default_factory=list)
    merges: list[bytes] = field(default_factory=list)
    formats: dict[int, dict[int, str]] = field(default_factory=dict)


def workbook_pages(path: Path, content: bytes) -> list[Page]:
    """Reads the sheets that are not empty."""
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
    for name, stored in written.items():
        page = stored.page
        for index, row in enumerate(stored.rows):
            for column, value in enumerate(row):
                if isinstance(value, str) and value.startswith("="):
                    # Scripts save an answer such as `=1+1` as a formula with no result; then its text is the value.
                    computed = computed or _cells(path, content, computed=True)
                    if (result := computed[name].rows[index][column]) is not None:
                        row[column] = result
                    if column in computed[name].page.errors.get(index + 1, ()):
                        page.errors.setdefault(index + 1, set()).add(column)
                    # A formula that gives a text may be a question or an answer.
                    if _SUM.search(value, 0, 1000) and not isinstance(result, str):
                        page.sums.setdefault(index + 1, set()).add(column)
            for column, number_format in stored.formats.get(index + 1, {}).items():
                if not isinstance(row[column], str | bool):
                    page.formatted[index + 1, column] = row[column], number_format
            cells = [_cell_text(value) for value in row]
            if any(cells):
                page.grid.append((index + 1, cells))
        _fill_down(path, page, stored.merges)
        yield page


def _fill_down(path: Path, page: Page, merges: list[bytes]) -> None:
    """Copies each merged cell's text into the rows that it spans, except those that are otherwise empty."""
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
            if (top, left - 1) in page.formatted:
                page.formatted[number, left - 1] = page.formatted[top, left - 1]
            if left - 1 in page.errors.get(top, ()):
                page.errors.setdefault(number, set()).add(left - 1)


def _cells(path: Path, content: bytes, *, computed: bool) -> dict[str, _Stored]:
    import openpyxl

    # Its warnings are about styles and data validation, which we do not read.
    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=computed)) as book,
    ):
        sheets = {}
        size = cells = rows = 0
        struck_fonts = {number for number, font in enumerate(book._fonts) if font.strike}
        struck = {number for number, style in enumerate(book._cell_styles) if style.fontId in struck_fonts}
        formatted = {number for number, style in enumerate(book._cell_styles) if style.numFmtId not in (0, _AS_TEXT)}
        for sheet in book.worksheets:
            page = Page(sheet.title, [], hidden=sheet.sheet_state != "visible")
            stored = sheets[sheet.title] = _Stored(page)
            sheet.reset_dimensions()  # some writers record a wrong size
            for number, row_cells in enumerate(sheet.iter_rows(), 1):
                row = [cell.value for cell in row_cells]
                # A text is stored once however many cells show it, and blank cells are not stored at all.
                size += sum(
                    len(value.encode(errors="replace")) for value in filter(None, row) if isinstance(value, str)
                )
                cells, rows = cells + len(row), rows + 1
                if row or rows % 1000 == 0:
                    check_unpacked(path, size=size, cells=cells, rows=rows)
                stored.rows.append(row)
                filled = [cell for cell in row_cells if cell.value is not None]
                if errors := {cell.column - 1 for cell in filled if cell.data_type == "e"}:
                    page.errors[number] = errors
                if formats := {cell.column - 1: cell.number_format for cell in filled if cell._style_id in formatted}:
                    stored.formats[number] = formats
                if struck and any(cell._style_id in struck for cell in filled):
                    page.struck_rows.add(number)
            # openpyxl's streaming reader gives no merged ranges, hidden rows or Tables.
            with sheet._get_source() as source:
                xml = source.read()
            stored.merges, page.hidden_rows = _MERGE.findall(xml), set(map(int, _HIDDEN_ROW.findall(xml)))
            for number, columns in _totals_of_tables(book._archive, sheet._worksheet_path):
                page.sums.setdefault(number, set()).update(columns)
        return sheets


def _totals_of_tables(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[int, range]]:
    from openpyxl.packaging.relationship import get_dependents, get_rels_path
    from openpyxl.utils import range_boundaries
    from openpyxl.xml.functions import fromstring

    if get_rels_path(part) not in archive.namelist():
        return
    for link in get_dependents(archive, get_rels_path(part)):
        if (
            link.Type.endswith("/table")
            and (table := fromstring(archive.read(link.target))).get("totalsRowCount") == "1"
        ):
            left, _, right, bottom = range_boundaries(table.get("ref"))
            yield bottom, range(left - 1, right)


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    if isinstance(value, bool):
        value = str(value).upper()
    return (as_text(value) or "").replace("_x000D_", "\r").replace("\r\n", "\n").strip()


def chosen_pages(
    path: Path, pages: list[Page], expected: Collection[str], named: Sequence[str], essential: _Kinds
) -> list[Page]:
    """Chooses the `named` sheets, or else the best visible fit and every other with the same `essential` kinds of
    column.
    """
    if named:
        return _named_pages(path, pages, named)
    if not (visible := [page for page in pages if not page.hidden]):
        return []
    headers = {page.name: _header(page, expected) for page in pages}
    kinds = {name: [not header.keys().isdisjoint(kind) for kind in essential] for name, header in headers.items()}
    known = {page.name: header_fit(page.grid, expected)[0] for page in visible}
    best = max(visible, key=lambda page: (kinds[page.name], known[page.name])).name
    names = [name for name in known if name == best or (any(kinds[best]) and kinds[name] == kinds[best])]
    missed = []
    for page in pages:
        if page.name not in names and (why := _why_cases_are_unread(page, headers[best], expected, essential)):
            unchecked("sheet_of_cases_unread", path=path, name=page.name, why=why, read=",".join(names))
            missed.append(page.name)
    others = [name for name in known if name not in names + missed and (known[name] or not known[best] or names[1:])]
    if others:
        note("one_sheet_read", path=path, sheet=some_of(names, 20), names=some_of(others))
    elif len(names) > 1:
        note("sheets_read", path=path, names=some_of(names, 20))
    return [page for page in pages if page.name in names]


def _named_pages(path: Path, pages: list[Page], named: Sequence[str]) -> list[Page]:
    by_name = {column_name(page.name): page for page in pages}
    if absent := [name for name in named if column_name(name) not in by_name]:
        visible = some_of(page.name for page in pages if not page.hidden)
        raise InputError(worded("sheets_absent", path=path, absent=some_of(absent), there=visible))
    return [page for name, page in by_name.items() if name in map(column_name, named)]


def _header(page: Page, expected: Collection[str]) -> dict[str, str]:
    cells = page.grid[header_index(page.grid, expected)][1]
    return {column_name(cell): cell for cell in cells if 0 < len(cell) < 200}


def _why_cases_are_unread(
    page: Page, model: dict[str, str], expected: Collection[str], essential: _Kinds
) -> list[Note]:
    """Explains why a sheet that seems to hold cases is not read.

    A cover, notes or an empty form get no explanation. `model` is the header of a sheet that is read.
    """
    familiar = {*expected, *model}
    header = _header(page, familiar)
    wanted = {name: kind for kind in essential for name in model if name in kind}
    if not wanted or header_index(page.grid, familiar) == len(page.grid) - 1:
        return []
    strange = [name for name in header if name not in familiar]
    lacking = [name for name, kind in wanted.items() if header.keys().isdisjoint(kind)]
    typos = {name: close[0] for name in lacking if (close := get_close_matches(name, strange, 1, 0.7))}
    alike = len(header) - len(strange) + len(typos)
    has_essential = len(lacking) - len(typos) < len(wanted)
    if alike < min(2, len(model)) or not (has_essential or 2 * alike > max(len(model), len(header))):
        return []
    if len(lacking) == len(strange) == 1:
        typos = {lacking[0]: strange[0]}
    causes = [
        Note("sheet_header_mistyped", {"name": model[name], "typed": header[typos[name]]})
        if name in typos
        else Note("sheet_without_column", {"name": model[name]})
        for name in lacking
    ]
    return [Note("sheet_hidden")] * page.hidden + causes or [Note("sheet_header_differs")]
