"""Fits a sheet to the added columns: its widths and heights, and its Tables, filter and print area."""

import math
from collections import defaultdict
from collections.abc import Collection
from copy import copy
from typing import Any

from judgebench.data.tables.free_columns import holds_any, tables_of
from judgebench.data.tables.writing import put

_LINE_HEIGHT, _MOST_HEIGHT, _USUAL_WIDTH = 15, 409, 9
_LONGEST_HEADER = 240


def embolden(cell: Any) -> None:
    font = copy(cell.font)
    font.bold = True
    cell.font = font


def set_widths(page: Any, widths: dict[int, int]) -> None:
    """Sets the widths of adjoining columns.

    A file keeps widths as runs of columns, and Excel refuses one in which two runs overlap.
    """
    from openpyxl.utils import get_column_letter

    first, last = min(widths), max(widths)
    for letter, run in list(page.column_dimensions.items()):
        run.reindex()
        if run.max < first or run.min > last:
            continue
        del page.column_dimensions[letter]
        for start, end in ((run.min, first - 1), (last + 1, run.max)):
            if start <= end:
                rest = copy(run)
                rest.index, rest.min, rest.max = get_column_letter(start), start, end
                page.column_dimensions[rest.index] = rest
    for column, width in widths.items():
        page.column_dimensions[get_column_letter(column)].width = width


def fit_rows(page: Any, first_column: int) -> None:
    """Raises each row whose wrapped text, from this column on, needs more room. The user's own text still fits."""
    widths: dict[int, float] = {}
    for dimension in page.column_dimensions.values():
        dimension.reindex()
        widths |= dict.fromkeys(range(dimension.min, dimension.max + 1), dimension.width or _USUAL_WIDTH)
    merges = {(area.min_row, area.min_col): area for area in page.merged_cells.ranges}
    needed: dict[int, float] = defaultdict(float)
    raised: set[int] = set()
    for (row, column), cell in page._cells.items():
        if not cell.value or not (cell.alignment.wrap_text or "\n" in str(cell.value)):
            continue
        area = merges.get((row, column))
        rows = range(row, (area.max_row if area else row) + 1)
        width = sum(widths.get(index, _USUAL_WIDTH) for index in range(column, (area.max_col if area else column) + 1))
        # Japanese characters are twice as wide, and words leave room at a line's end.
        lengths = (len(line) + sum(letter > "\u2e7f" for letter in line) for line in str(cell.value).split("\n"))
        lines = sum((cell.alignment.wrap_text and math.ceil(1.1 * length / width)) or 1 for length in lengths) / len(
            rows
        )
        for index in rows:
            needed[index] = max(needed[index], lines * _LINE_HEIGHT + 3)
        if column >= first_column and lines > 1:
            raised.update(rows)
    for row in raised:
        dimension = page.row_dimensions[row]
        dimension.height = min(max(dimension.height or 0, needed[row]), _MOST_HEIGHT)


def unique_header(text: str, taken: set[str]) -> str:
    """Makes a header short and unique, and adds it to `taken`.

    Excel refuses a Table whose headers are long, or differ only in case.
    """
    base = name = " ".join(text.split())[:_LONGEST_HEADER]
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{base} ({number})"
    taken.add(name.casefold())
    return name


def widen(page: Any, rows: Collection[int], headers: dict[int, str], unnamed: str) -> None:
    """Extends the sheet's Tables, filter and print area over the added columns.

    `headers` are those of the added columns. `unnamed` heads a blank column that a Table has to take in.
    """
    from openpyxl.worksheet.cell_range import CellRange

    end = max(headers)
    for table, area in tables_of(page, rows):
        _add_columns(page, table, area, headers, unnamed)
        for part in (table, table.autoFilter, table.sortState, table.autoFilter and table.autoFilter.sortState):
            _extend_to(part, end)
    if page.auto_filter.ref and holds_any(CellRange(page.auto_filter.ref), rows):
        _extend_to(page.auto_filter, end)
        _extend_to(page.auto_filter.sortState, end)
    printed = sorted(page._print_area.ranges, key=lambda area: (area.min_row, area.min_col))
    for area in printed:
        beside = (other for other in printed if other.min_row <= area.max_row and area.min_row <= other.max_row)
        if holds_any(area, rows) and area.max_col == max(other.max_col for other in beside):
            area.max_col = max(area.max_col, end)
    if printed:
        page.print_area = [area.coord for area in printed]


def _extend_to(part: Any, column: int) -> None:
    from openpyxl.worksheet.cell_range import CellRange

    if part is not None and part.ref:
        area = CellRange(part.ref)
        area.max_col = max(area.max_col, column)
        part.ref = area.coord


def _add_columns(page: Any, table: Any, area: Any, headers: dict[int, str], unnamed: str) -> None:
    from openpyxl.worksheet.table import TableColumn

    taken = {column.name.casefold() for column in table.tableColumns}
    last_id = max(column.id for column in table.tableColumns)
    for number, column in enumerate(range(area.max_col + 1, max(headers) + 1), last_id + 1):
        cell = page.cell(area.min_row, column)
        existing = cell.value if table.headerRowCount else None
        name = unique_header(headers.get(column) or str(existing or unnamed), taken)
        if table.headerRowCount:
            put(cell, name)
            name = cell.value  # Excel wants the two alike, to the letter
        table.tableColumns.append(TableColumn(id=number, name=name))
    # The copy has lost the query that filled the Table.
    table.tableType = table.connectionId = None
    for column in table.tableColumns:
        column.queryTableFieldId = column.uniqueName = None
