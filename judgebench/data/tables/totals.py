"""Tells a row of totals from a case. A row that could be either is a case."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from judgebench.data.tables.rows import column_name

_LABEL = re.compile(r"\W*((grand|sub)?totals?|average|passrate|[合小総累]?計|総合計|集計|平均|合格[率数])\W*")
_FIGURE = re.compile(r"[-+]?\d[\d\s.,/%]*[件点問]?|#DIV/0!|=[A-Z(].*")


class Totals:
    def __init__(
        self,
        header: list[str],
        expected: Collection[str],
        asking: Collection[str],
        last_row: int,
        sums: Mapping[int, set[int]],
    ) -> None:
        names = list(enumerate(map(column_name, header)))
        self._known = {index for index, name in names if name in expected}
        self._asking = {index for index, name in names if name in asking}
        self._last_row, self._sums = last_row, sums

    def include(self, number: int, cells: list[str]) -> bool:
        sums = self._sums.get(number, set())
        typed = [index for index, cell in enumerate(cells) if cell and index not in sums]
        if not typed:
            return True
        label, *figures = typed
        if not _is_label(cells[label]) or not all(_FIGURE.fullmatch(cells[index]) for index in figures):
            return False
        if sums:
            return True
        # To the right of the question, "Total" may be a point of the case above.
        if not self._asking or label > min(self._asking):
            return False
        is_last = number == self._last_row
        if label not in self._asking:
            return is_last or self._asking.isdisjoint(figures)
        # "Total" may be a question, unless the columns that a case fills are all blank.
        return is_last and bool(figures) and len(self._known) > 1 and self._known.isdisjoint(figures)


def _is_label(cell: str) -> bool:
    return len(cell) < 20 and bool(_LABEL.fullmatch("".join(unicodedata.normalize("NFKC", cell).casefold().split())))
