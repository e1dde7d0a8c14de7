"""Column widths, and row heights, which not every spreadsheet program works out when it opens a file."""

import math
from collections import defaultdict
from copy import copy
from typing import Any

_LINE_HEIGHT, _MOST_HEIGHT, _USUAL_WIDTH = 15, 409, 9


def embolden(cell: Any) -> None:
    font = copy(cell.font)
    font.bold = True
    cell.font = font


def set_widths(page: Any, widths: dict[int, int]) -> None:
    """Of adjoining columns. Widths come in runs of columns, and Excel refuses a file in which two overlap."""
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
        width = sum(widths.get(each, _USUAL_WIDTH) for each in range(column, (area.max_col if area else column) + 1))
        # Japanese characters are twice as wide, and words leave room at a line's end.
        lengths = (len(line) + sum(letter > "\u2e7f" for letter in line) for line in str(cell.value).split("\n"))
        lines = sum((cell.alignment.wrap_text and math.ceil(1.1 * length / width)) or 1 for length in lengths) / len(
            rows
        )
        for each in rows:
            needed[each] = max(needed[each], lines * _LINE_HEIGHT + 3)
        if column >= first_column and lines > 1:
            raised.update(rows)
    for row in raised:
        dimension = page.row_dimensions[row]
        dimension.height = min(max(dimension.height or 0, needed[row]), _MOST_HEIGHT)
