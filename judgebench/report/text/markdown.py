"""Tables as Markdown. Text from users and models stays text."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from judgebench.report.result import Table
from judgebench.report.text.characters import one_line

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#@$]|:(?=//)|(?<=www)\.")


def inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(table: Table, row: int, column: int) -> str:
    text = table.rows[row][column]
    if (row, column) in table.links:
        return f"[{inline(text.rpartition('/')[2])}](./{quote(text)})"
    return f"**{inline(text)}**" if (row, column) in table.best else inline(text)


def markdown_table(table: Table) -> str:
    rule = _row(["---", *["---:"] * (len(table.columns) - 1)])
    rows = [_row(_cell(table, row, column) for column in range(len(cells))) for row, cells in enumerate(table.rows)]
    body = "\n".join([_row(map(inline, table.columns)), rule, *rows])
    return "\n\n".join([f"### {inline(table.title)}", body, *map(inline, table.notes)])
