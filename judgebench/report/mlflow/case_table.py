"""A run's cases as a table that MLflow's pages can browse."""

from dataclasses import replace

from judgebench.data.tables.writing import Cell, Sheet
from judgebench.records import Estimates
from judgebench.report.exports.sheets import result_sheets
from judgebench.report.result import RunResult

# MLflow's pages load a table whole. The run's own files have every row in full.
MOST_ROWS, LONGEST_CELL = 500, 2000
_FIRST = {"question": 0, "answer": 1, "opponent_answer": 2, "verdict": 3}


def case_table(result: RunResult) -> tuple[Sheet, int]:
    """The first verdicts, else answers, else a gate's cases that got worse; and how many there are in all."""
    rows: list[list[Cell]]
    if result.judgments:
        _, verdicts = result_sheets(replace(result, estimates=Estimates(), judgments=result.judgments[:MOST_ROWS]))
        columns, rows, total = verdicts.columns, [list(row) for row in verdicts.rows], len(result.judgments)
    elif result.answers:
        columns, total = ["question_id", "turn", "model", "question", "answer", "error"], len(result.answers)
        rows = [[a.question_id, a.turn, a.model, a.question, a.transcript, a.error] for a in result.answers[:MOST_ROWS]]
    else:
        shown, total = result.examples[:MOST_ROWS], len(result.examples)
        labels = list(dict.fromkeys(label for example in shown for label, _ in example.texts))
        columns = ["group", "case", *labels]
        rows = [[example.group, example.title, *map(dict(example.texts).get, labels)] for example in shown]
    # A pane shows only a few columns at once.
    order = sorted(range(len(columns)), key=lambda index: _FIRST.get(columns[index], len(_FIRST)))
    return Sheet("cases", [columns[i] for i in order], [[_cut(row[i]) for i in order] for row in rows]), total


def _cut(cell: Cell) -> Cell:
    return f"{cell[:LONGEST_CELL]}…" if isinstance(cell, str) and len(cell) > LONGEST_CELL else cell
