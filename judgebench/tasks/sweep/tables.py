"""A sweep's tables: its players against its set-ups, each job's state, and each factor's effect."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import Figure, unit_of
from judgebench.analysis.multiplicity import pairs_of
from judgebench.analysis.standings import in_shown_order
from judgebench.data.run_folder import REPORT
from judgebench.messages import Phrases, some_of
from judgebench.records import Estimate
from judgebench.report.numbers import marked_figure, number, p_text
from judgebench.report.result import Table
from judgebench.tasks.sweep.cells import PLAYER, Cell, changes_the_questions, described, factor_name, measure_name
from judgebench.tasks.sweep.jobs import StoredJob
from judgebench.tasks.sweep.ranking import Rankings, SetUp, leads_in

# With their intervals, no more fit a page or a terminal.
_MOST_COLUMNS = 5
_Column = tuple[SetUp, Figure]


def pivoted(rankings: Rankings, say: Phrases) -> Iterator[Table]:
    """Yields tables with players as rows and set-ups as columns.

    With one player, a factor that does not change the questions takes the rows.
    """
    down = rankings.player_factors or [key for key in rankings.other_factors if not changes_the_questions(key)][:1]

    def row_of(cell: Cell) -> tuple[str, ...]:
        name_of_player = cell.estimate.by.get("model", cell.estimate.by.get("rater", ""))
        return tuple(cell.setting.get(key, "–") for key in down) or (str(name_of_player),)

    def column_of(cell: Cell) -> _Column:
        return tuple(entry for entry in rankings.set_up(cell) if entry[0] not in down), cell.measure

    cells = {(row_of(cell), column_of(cell)): cell for cell in rankings.cells}
    # In the order of the first ranking that there is, and else of the sweep.
    order = next((standing.order for standing in rankings.standings if standing.tied), [])
    place = {row_of(c): order.index(name) for c in rankings.cells if (name := rankings.player(c)) in order}
    rows = sorted(dict.fromkeys(row for row, _ in cells), key=lambda row: place.get(row, len(order)))
    columns, best = list(dict.fromkeys(column for _, column in cells)), list(_best_cells(rankings))
    heads = [factor_name(key, say) for key in down] or [say("judge" if rankings.cells[0].about_a_judge else "model")]
    notes = [say("table_note")]
    if unlike := [str(job.info.benchmark) for c in rankings.cells for job in c.jobs if job.info.as_published is False]:
        notes.append(say("not_as_published", benchmarks=some_of(unlike)))
    for start in range(0, len(columns), _MOST_COLUMNS):
        shown = columns[start : start + _MOST_COLUMNS]
        grid = [[cells.get((row, column)) for column in shown] for row in rows]
        yield Table(
            say("table"),
            [*heads, *(_heading(column, say) for column in shown)],
            [[*row, *(_written(cell, say) for cell in line)] for row, line in zip(rows, grid, strict=True)],
            notes,
            best=frozenset(
                (row, len(heads) + column)
                for row, line in enumerate(grid)
                for column, cell in enumerate(line)
                if any(cell is best_cell for best_cell in best)
            ),
        )


def _best_cells(rankings: Rankings) -> Iterator[Cell]:
    """Yields the best cells of each column, if all its players were judged alike, on questions that they share."""
    for field, *others in grouped(rankings.fields, lambda field: (field.set_up, field.measure)).values():
        players = list(field.cells)
        if others or len(players) < 2 or not field.measure.direction:
            continue
        if len(gaps := rankings.gaps([field])) == 2 * pairs_of(len(players)):
            players = in_shown_order(players, leads_in(gaps))
            level = (other for other in players[1:] if abs(gaps[players[0], other].value) < 1e-9)
            yield from (field.cells[player] for player in (players[0], *level))


def _heading(column: _Column, say: Phrases) -> str:
    set_up, measure = column
    where = " ".join(value if key == "benchmark" else described([(key, value)]) for key, value in set_up)
    return ": ".join(filter(None, [where, measure_name(measure, say)]))


def _written(cell: Cell | None, say: Phrases) -> str:
    """Formats a cell's figure, noting any partial coverage, range over seeds and errors.

    A missing cell gives a dash. A figure that is not comparable gives only a remark with its number of questions.
    """
    if cell is None:
        return "–"
    if not cell.estimate.is_comparable:
        return say("on_other_questions", count=cell.estimate.questions)
    failed = cell.estimate.failed
    partial = say("on_part", count=cell.estimate.questions) if cell.is_partial else ""
    if seeds := cell.by_seed:
        low, high = (number(cell.estimate, value) for value in (min(seeds), max(seeds)))
        partial += say("over_seeds", count=len(seeds), low=low, high=high)
    return marked_figure(cell.estimate) + partial + (say("with_errors", count=failed) if failed else "")


def _heads(say: Phrases) -> list[str]:
    columns = Phrases(say.language)
    return [say("measure"), *(columns(f"column_{name}") for name in ("value", "n", "questions", "failed"))]


def _counts(estimate: Estimate, say: Phrases) -> list[str]:
    """Gives an estimate's five table cells: its measure, value, n, questions and failures."""
    counts = map(str, (estimate.n, estimate.questions, estimate.failed))
    return [measure_name(unit_of(estimate), say), marked_figure(estimate), *counts]


def jobs_table(jobs: Sequence[StoredJob], folder: Path, say: Phrases) -> Table:
    """Tabulates each job's own figures, with a link from the summary's `folder` to its report."""
    entries = [(job, player, estimate) for job in jobs for player, estimate in _figures(job)]
    keys = list(dict.fromkeys(key for job in jobs for key in job.varied))
    several = any(player for _, player, _ in entries)
    rows = [
        [
            *(job.varied.get(key, "") for key in keys),
            *[player] * several,
            *(_counts(estimate, say) if estimate else ["", say("no_figure"), "", "", ""]),
            say(f"state_{job.state}"),
            Path(os.path.relpath(job.folder / REPORT, folder)).as_posix() if job.run else "",
        ]
        for job, player, estimate in entries
    ]
    columns = [*keys, *[factor_name(PLAYER, say)] * several, *_heads(say), say("state"), say("report")]
    links = frozenset((place, len(columns) - 1) for place, row in enumerate(rows) if row[-1])
    return Table(say("jobs"), columns, rows, links=links)


def _figures(job: StoredJob) -> Sequence[tuple[str, Estimate | None]]:
    if job.run is None or job.error:
        return [("", None)]
    return (
        [("", job.run.headline)]
        if job.info.model
        else [entry for entry in job.run.standings().items() if entry[1].is_comparable] or [("", job.run.headline)]
    )


def effects_table(effects: Sequence[Estimate], say: Phrases) -> Table:
    parts = ("factor", "level", "base")
    rows = [
        [
            *(factor_name(effect.by[part], say) for part in parts),
            *_counts(effect, say),
            p_text(effect.p_value if effect.p_adjusted is None else effect.p_adjusted),
        ]
        for effect in effects
    ]
    return Table(say("effects"), [*map(say, parts), *_heads(say), say("p")], rows, [say("effects_note")])
