"""Widens a sheet's Tables, filter and print area over the added columns, so that marks stay with their cases."""

from collections.abc import Collection
from typing import Any

from judgebench.data.tables.room import holds_any, tables_of
from judgebench.data.tables.writing import put

_LONGEST_HEADER = 240


def unique_header(text: str, taken: set[str]) -> str:
    """Excel refuses a Table whose headers are long or alike but for case. The result is added to `taken`."""
    base = name = " ".join(text.split())[:_LONGEST_HEADER]
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{base} ({number})"
    taken.add(name.casefold())
    return name


def widen(page: Any, rows: Collection[int], headers: dict[int, str], unnamed: str) -> None:
    """`headers` are those of the added columns. `unnamed` heads a blank column that a Table has to take in."""
    from openpyxl.worksheet.cell_range import CellRange

    end = max(headers)
    for table, area in tables_of(page, rows):
        _add_columns(page, table, area, headers, unnamed)
        for part in (table, table.autoFilter, table.sortState, table.autoFilter and table.autoFilter.sortState):
            _reach(part, end)
    if page.auto_filter.ref and holds_any(CellRange(page.auto_filter.ref), rows):
        _reach(page.auto_filter, end)
        _reach(page.auto_filter.sortState, end)
    printed = sorted(page._print_area.ranges, key=lambda area: (area.min_row, area.min_col))
    for area in printed:
        beside = (other for other in printed if other.min_row <= area.max_row and area.min_row <= other.max_row)
        if holds_any(area, rows) and area.max_col == max(other.max_col for other in beside):
            area.max_col = max(area.max_col, end)
    if printed:
        page.print_area = [area.coord for area in printed]


def _reach(part: Any, column: int) -> None:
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
        own = cell.value if table.headerRowCount else None
        name = unique_header(headers.get(column) or str(own or unnamed), taken)
        if table.headerRowCount:
            put(cell, name)
            name = cell.value  # Excel wants the two alike, to the letter
        table.tableColumns.append(TableColumn(id=number, name=name))
    # The copy has lost the query that filled the Table.
    table.tableType = table.connectionId = None
    for column in table.tableColumns:
        column.queryTableFieldId = column.uniqueName = None
