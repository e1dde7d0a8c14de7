"""The tables and charts of a run, as files for a paper."""

from collections.abc import Collection, Mapping

from judgebench.messages import Phrases, note
from judgebench.records import Estimate
from judgebench.report.boards import Board, Column, boards
from judgebench.report.charts.chart import Chart
from judgebench.report.exports.latex import latex_tables
from judgebench.report.numbers import marked_figure
from judgebench.report.own_figures import all_tables
from judgebench.report.result import RunResult, Table
from judgebench.report.text.markdown import markdown_table

LATEX, MARKDOWN = "tables.tex", "tables.md"
# With their intervals, no more fit a page at a readable size.
_FIGURES_IN_TABLE = 2


def paper_files(result: RunResult, charts: Mapping[str, Chart], kinds: Collection[str]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    tables = _tables(result) if {"latex", "markdown"} & set(kinds) else []
    for kind in kinds:
        if kind in ("pdf", "png") and charts:
            files |= {f"charts/{name}.{kind}": chart.file(kind) for name, chart in charts.items()}
        elif kind == "latex" and tables:
            files[LATEX] = latex_tables(tables).encode()
        elif kind == "markdown" and tables:
            files[MARKDOWN] = ("\n\n".join(map(markdown_table, tables)) + "\n").encode()
        elif kind in ("pdf", "png", "latex", "markdown"):
            note("nothing_to_export", kind=kind)
    return files


def _tables(result: RunResult) -> list[Table]:
    """As in the terminal, a task's own tables stand in for the leaderboards."""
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
