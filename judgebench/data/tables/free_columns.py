"""Finds where columns can be added beside the rows of an openpyxl sheet."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from judgebench.errors import InputError
from judgebench.messages import worded

LAST_COLUMN = 16_384
# Kept free for the marks, since how many columns they take is not known until they are made.
_SPARE_COLUMNS = 2_000


def last_used_column(page: Any, header_row: int) -> int:
    """Gives the number of the last column in use, from the header down.

    A title above the header does not count, since a gap would part the new columns from the old when sorting.
    """
    from openpyxl.worksheet.cell_range import CellRange

    areas = [*page.merged_cells.ranges, *(CellRange(table.ref) for table in page.tables.values())]
    filled = [column for (row, column), cell in page._cells.items() if row >= header_row and cell.value is not None]
    return int(max(filled + [area.max_col for area in areas if area.max_row >= header_row]))


def holds_any(area: Any, rows: Collection[int]) -> bool:
    return any(area.min_row <= row <= area.max_row for row in rows)


def tables_of(page: Any, rows: Collection[int]) -> list[tuple[Any, Any]]:
    """Gives the Excel Tables that hold any of these rows, each with its range."""
    from openpyxl.worksheet.cell_range import CellRange

    return [(table, area) for table in page.tables.values() if holds_any(area := CellRange(table.ref), rows)]


def check_room(path: Path, page: Any, header_row: int, rows: Collection[int]) -> None:
    """Refuses a sheet that has too few columns left, or whose Tables cannot grow to the right."""
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.cell_range import CellRange

    if (last := last_used_column(page, header_row)) > LAST_COLUMN - _SPARE_COLUMNS:
        raise InputError(worded("no_columns_left", path=path, name=page.title, column=get_column_letter(last)))
    areas = [*page.merged_cells.ranges, *(CellRange(table.ref) for table in page.tables.values())]
    for table, table_area in tables_of(page, rows):
        for area in areas:
            if (
                area.max_col > table_area.max_col
                and area.min_row <= table_area.max_row
                and table_area.min_row <= area.max_row
            ):
                raise InputError(
                    worded("table_cannot_grow", path=path, name=page.title, table=table.name, cells=area.coord)
                )
