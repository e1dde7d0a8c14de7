"""Tables as Markdown. Text from users and models stays text."""

import re
from collections.abc import Iterable

from judgebench.report.result import Table
from judgebench.report.text.characters import one_line

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#@$]|:(?=//)|(?<=www)\.")


def inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(inline, cells))} |"


def markdown_table(table: Table) -> str:
    rule = _row(["---", *["---:"] * (len(table.columns) - 1)])
    body = "\n".join([_row(table.columns), rule, *map(_row, table.rows)])
    return "\n\n".join([f"### {inline(table.title)}", body, *map(inline, table.notes)])
