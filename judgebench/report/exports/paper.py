"""Lays out a run's tables for a paper, and writes them as LaTeX. Text from users and models stays text."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from judgebench.messages import Phrases, note, some_of
from judgebench.records import Estimate
from judgebench.report.boards import Board, Column, boards
from judgebench.report.numbers import marked_figure
from judgebench.report.own_figures import all_tables
from judgebench.report.result import RunResult, Table
from judgebench.report.text.characters import one_line

_HEAD = "% Needs \\usepackage{booktabs,graphicx}\n"
# A float cannot break across pages.
_MOST_ROWS = 40
_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # After a row's end, these would be read as its options.
    **{character: f"{{{character}}}" for character in "[]*"},
    **{character: f"\\texttt{{\\char{ord(character)}}}" for character in '"`'},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"$\sim$", "|": "$|$", "<": "$<$", ">": "$>$"},
    **{"≤": r"$\leq$", "≥": r"$\geq$", "−": "$-$", "±": r"$\pm$", "×": r"$\times$", "→": r"$\to$", "○": r"$\circ$"},
    **{"…": r"\dots{}", "–": "--", "—": "---", "·": r"$\cdot$", "�": "?"},
}
_SPECIAL = re.compile(rf"(?P<minus>(?<![^ \[(])-(?=\d))|(?P<ligature>[-',](?=[-',]))|[{re.escape(''.join(_ESCAPES))}]")
_BEYOND_PDFLATEX = re.compile(r"[^\x00-\x7fÀ-ÏÑ-Ýß-ïñ-ýÿ‘’“”]")
_FIGURE = re.compile(r"[-+−≤]?[\d.,]+%?( .*)?|[-–]?")
# With their intervals, no more fit a page at a readable size.
_FIGURES_IN_TABLE = 2


def _escaped(text: str) -> str:
    def replacement(match: re.Match[str]) -> str:
        return "$-$" if match["minus"] else f"{match[0]}{{}}" if match["ligature"] else _ESCAPES[match[0]]

    return _SPECIAL.sub(replacement, one_line(text))


def _row(cells: Iterable[str], bold: Container[int] = ()) -> str:
    written = (rf"\textbf{{{text}}}" if n in bold else text for n, text in enumerate(map(_escaped, cells)))
    return " & ".join(written) + r" \\"


def _table_float(table: Table, rows: range, part: str) -> Iterator[str]:
    columns = [[row[n] for row in table.rows if n < len(row)] for n in range(len(table.columns))]
    sides = "".join("r" if all(map(_FIGURE.fullmatch, cells)) else "l" for cells in columns)
    caption = " ".join([f"{table.title}{part}" + "." * bool(table.notes), *table.notes])
    yield from (r"\begin{table}[htbp]", r"\centering", rf"\caption{{{_escaped(caption)}}}", r"\smallskip")
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield from (rf"\begin{{tabular}}{{{sides}}}", r"\toprule", _row(table.columns), r"\midrule")
    yield from (_row(table.rows[n], {column for row, column in table.best if row == n}) for n in rows)
    yield from (r"\bottomrule", r"\end{tabular}}", r"\end{table}", "")


def _without_links(table: Table) -> Table:
    """Drops a table's last columns if they hold links, which lead nowhere on paper."""
    end = min((column for _, column in table.links), default=None)
    return replace(table, columns=table.columns[:end], rows=[row[:end] for row in table.rows])


def latex_tables(tables: Iterable[Table]) -> str:
    lines = [_HEAD]
    for table in map(_without_links, tables):
        parts = [range(len(table.rows))[start : start + _MOST_ROWS] for start in range(0, len(table.rows), _MOST_ROWS)]
        for place, rows in enumerate(parts, start=1):
            lines += _table_float(table, rows, f" ({place}/{len(parts)})" if len(parts) > 1 else "")
    text = "\n".join(lines)
    if beyond := _BEYOND_PDFLATEX.findall(text):
        note("latex_needs_unicode", characters=some_of(dict.fromkeys(beyond)))
    return text


def paper_tables(result: RunResult) -> list[Table]:
    """Gives a run's tables. As in the terminal, a task's own tables stand in for the leaderboards."""
    say = Phrases(result.language, "page")
    ranked = boards(result, say) if all(table.supplement for table in result.tables) else []
    leaderboards = [
        _leaderboard(board, board.columns[start : start + _FIGURES_IN_TABLE], say)
        for board in ranked
        for start in range(0, len(board.columns), _FIGURES_IN_TABLE)
    ]
    return [*leaderboards, *all_tables(result, Phrases(result.language))]


def _leaderboard(board: Board, shown: list[Column], say: Phrases) -> Table:
    def written(e: Estimate | None) -> str:
        return marked_figure(e) if e else "–"

    rows = []
    for model in board.models:
        lead = shown[0].cells.get(model)
        counts = map(str, (lead.n, lead.questions, lead.failed)) if lead else ["–"] * 3
        rows.append([model, *(written(column.cells.get(model)) for column in shown), *counts])
    counted = [Phrases(say.language)(f"column_{name}") for name in ("n", "questions", "failed")]
    columns = [say("model"), *(column.title for column in shown), *counted]
    return Table(board.title, columns, rows, [say("table_key", name=shown[0].title)])
