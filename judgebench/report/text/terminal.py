"""A run's results as terminal tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import (
    ACCURACY,
    AGREEMENT,
    AVERAGE_WIN_RATE,
    CASE_PASS_RATE,
    DECIDED_RATE,
    FALSE_FAIL_RATE,
    FALSE_PASS_RATE,
    KAPPA,
    OVERALL_AGREEMENT,
    PASS_RATE,
    POSITION_UNREADABLE,
    PROBE_FAILURE,
    RANK,
    RATING,
    WIN_RATE,
    figure_of,
    on_topic,
    unit_of,
)
from judgebench.analysis.ranking import comparable, rankings
from judgebench.messages import Phrases
from judgebench.records import CHECKLIST, HUMAN, Estimate
from judgebench.report.boards import Board, Column, behind_the_leader, boards
from judgebench.report.cautions import cautions
from judgebench.report.criteria import Marking, markings
from judgebench.report.findings import headlines
from judgebench.report.numbers import figure, marked_figure, number, span
from judgebench.report.own_figures import own_tables
from judgebench.report.result import Evidence, RunResult, Table
from judgebench.report.text.characters import printable

_MOST_MODELS_WITH_BREAKDOWNS, _MOST_PARTS = 2, 8


def plain(text: object, style: str = "") -> Text:
    """Makes a text safe to print, so that nothing in it is read as markup or terminal control."""
    return Text(printable(str(text)), style=style)


def terminal() -> Console:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 160
    return console


def print_table(console: Console, title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, column in enumerate(columns):
        table.add_column(plain(column), justify="right" if position else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    if table.row_count:
        console.print(plain(f"\n{title}", "bold"), soft_wrap=True)
        console.print(table)


class _Screen:
    """Prints tables. Unless it is verbose, it leaves out what says nothing new, which the report still has."""

    def __init__(self, console: Console, say: Phrases, verbose: bool, findings: Sequence[str]) -> None:
        self.console, self.say, self.verbose, self._findings = console, say, verbose, " ".join(findings)

    def table(self, title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        rows = list(rows)
        kept = [n for n, name in enumerate(columns) if not n or self._tells(name, {str(row[n]) for row in rows})]
        print_table(self.console, title, [columns[n] for n in kept], ([row[n] for n in kept] for row in rows))

    def _tells(self, column: str, cells: set[str]) -> bool:
        if self.verbose:
            return True
        if cells - {""} == {"0"}:
            return False
        return len(cells) > 1 or column not in (self.say("column_n"), self.say("column_questions"))

    def estimates(self, title: str, named_estimates: Iterable[tuple[str, Estimate]]) -> None:
        rows, say = list(named_estimates), self.say
        if not self.verbose and len(rows) == 1 and figure(rows[0][1]) in self._findings and not rows[0][1].failed:
            return
        columns = ["", *(say(f"column_{name}") for name in ("value", "interval", "n", "questions", "failed"))]
        self.table(title, columns, ([name, *_cells(estimate, say)] for name, estimate in rows))

    def laid_out(self, tables: Iterable[Table]) -> None:
        for table in (table for table in tables if self.verbose or not table.is_repetition):
            links = {column for _, column in table.links if not self.verbose}
            shown = [column for column in range(len(table.columns)) if column not in links]
            rows = (
                [f"* {cells[column]}" if (row, column) in table.best else cells[column] for column in shown]
                for row, cells in enumerate(table.rows)
            )
            self.table(table.title, [table.columns[column] for column in shown], rows)
            if notes := [self.say("best_key")] * bool(table.best) + [*table.notes]:
                self.console.print(plain(" ".join(notes), "dim"), soft_wrap=True)


def _cells(estimate: Estimate, say: Phrases) -> list[object]:
    interval = span(estimate) + "~" * (estimate.rough and estimate.has_interval)
    allowed = (
        say("allowed", low=number(estimate, estimate.bounds[0]), high=number(estimate, estimate.bounds[1]))
        if estimate.bounds
        else ""
    )
    counts = [estimate.n, estimate.questions, f"{estimate.failed}{allowed}"]
    return [number(estimate, estimate.value), interval or say("no_interval"), *counts]


def print_result(result: RunResult, console: Console, verbose: bool = False) -> None:
    """Prints the findings, and then the tables behind them."""
    say = Phrases(result.language)
    for headline in (findings := headlines(result, say)):
        console.print(plain(headline, "bold"), soft_wrap=True)
    screen = _Screen(console, say, verbose, findings)
    # A sweep's table holds its benchmarks' figures already.
    if not result.info.sweep:
        screen.laid_out(own_tables(result, say))
    # The paper's tables, a report card and a comparison stand in for the usual figures.
    if all(table.supplement for table in result.tables):
        _print_standings(result, screen)
        _print_how_it_was_judged(result, screen)
    screen.laid_out(result.tables)


def print_cautions(result: RunResult, console: Console) -> None:
    for caution in cautions(result, Phrases(result.language)):
        console.print(plain(caution.text, "yellow"), soft_wrap=True)


def in_a_line(result: RunResult) -> str:
    """Sums up a sweep's job in one line: its headline, and whatever speaks against it."""
    say, info, headline = Phrases(result.language, "sweep"), result.info, result.headline
    parts = [f"{unit_of(headline).title(say.language)} {marked_figure(headline)}"] if headline else []
    if headline and headline.failed:
        parts[0] += say("with_errors", count=headline.failed)
    if any(caution.severe for caution in cautions(result, Phrases(result.language))):
        parts.append(say("unreliable_judge"))
    parts += [say("state_failed")] * (info.status == "failed") + ([say(f"state_gate_{info.gate}")] if info.gate else [])
    return say("comma").join(parts) or say("state_finished")


def _print_standings(result: RunResult, screen: _Screen) -> None:
    marked, say = markings(result), screen.say
    for marker, how in dict.fromkeys((marking.rater.name, marking.rater.mode) for marking in marked):
        if cases := CASE_PASS_RATE.best_first(comparable(result.find(CASE_PASS_RATE, rater=marker, mode=how))):
            screen.estimates(_standing_title(cases[0], say), _standing_rows(result, cases, screen))
    for marking in marked:
        if _is_detailed(result, marking.model, sum(other.rater is marking.rater for other in marked)):
            _print_criteria(marking, screen)
    # A benchmark's own figures have had their tables, and so have the cases.
    usual_boards = boards(replace(result, own_figures=()), Phrases(result.language, "page"))
    leaderboards: dict[tuple[object, object], Board] = {(board.rater, board.mode): board for board in usual_boards}
    for ranked in rankings(result.estimates, (), result.rater):
        ranked = comparable(ranked) or ranked
        if figure_of(ranked[0]) is CASE_PASS_RATE:
            ranked = [marks for cases in ranked for marks in result.find(PASS_RATE, **cases.by)]
        title = _standing_title(ranked[0], say)
        if figure_of(ranked[0]) is RATING:
            _print_ratings(leaderboards[ranked[0].by["rater"], ranked[0].by["mode"]], title, screen)
        else:
            screen.estimates(title, _standing_rows(result, ranked, screen))
    by_rater = result.rankings()
    for ranked in by_rater:
        if behind := behind_the_leader(result, ranked, say):
            models = (str(estimate.by["model"]) for estimate in ranked)
            # Several raters each have such a table.
            title = behind.title
            if len(by_rater) > 1 and "rater" in ranked[0].by:
                title = f"{title}{say('comma')}{say.rater_of(ranked[0])}"
            screen.estimates(title, ((model, behind.cells[model]) for model in models if model in behind.cells))
    for accuracy in result.by_precedence(result.find(ACCURACY)):
        parts = [(f"  {part.by['category']}", part) for part in result.find(ACCURACY, "category", **accuracy.by)]
        screen.estimates(say("accuracy_of", **accuracy.by), [(say("all"), accuracy), *parts])


def _print_how_it_was_judged(result: RunResult, screen: _Screen) -> None:
    say, names = screen.say, (OVERALL_AGREEMENT, DECIDED_RATE, AGREEMENT, KAPPA, FALSE_PASS_RATE, FALSE_FAIL_RATE)
    agreement = result.by_precedence(e for name in names for e in (*result.find(name), *result.find(name, "criterion")))
    agreement.sort(key=lambda estimate: estimate.by.get("other", HUMAN) != HUMAN)
    screen.estimates(say("agreement_title"), ((_agreement_title(estimate, say), estimate) for estimate in agreement))
    signs = [sign for sign in on_topic("bias") if sign not in (POSITION_UNREADABLE, PROBE_FAILURE)]
    alarming = [caution.about for caution in cautions(result, say)]
    about = [
        e for sign in signs for e in result.find(sign) if e.by["rater"] != HUMAN and (screen.verbose or e in alarming)
    ]
    for (rater, mode), of_rater in grouped(
        result.by_precedence(about), lambda e: (e.by["rater"], e.by["mode"])
    ).items():
        title = say("how_judged", rater=rater, mode=say.named(mode))
        screen.estimates(title, ((say.named(estimate.name), estimate) for estimate in of_rater))
    trouble = result.by_precedence(e for rate in on_topic("trouble") for e in result.find(rate) if e.value)
    screen.estimates(say("trouble"), ((_trouble_title(estimate, say), estimate) for estimate in trouble))


def _standing_title(estimate: Estimate, say: Phrases) -> str:
    by = estimate.by
    return say("standing", name=say.named(estimate.name), rater=say.named(by["rater"]), mode=say.named(by["mode"]))


def _print_criteria(marking: Marking, screen: _Screen) -> None:
    say, names = screen.say, ["unmet", "judged", "pass_rate", "failed"]
    scaled = any(row.mean_mark for row in marking.criteria)
    rows = (
        [
            say.named(row.name) if row.name == CHECKLIST else row.name,
            row.tally.unmet,
            row.tally.judged,
            figure(row.pass_rate) if row.pass_rate else "–",
        ]
        + [row.tally.unjudged]
        + [figure(row.mean_mark) if row.mean_mark else ""] * scaled
        for row in marking.criteria
    )
    columns = ["", *(say(f"column_{name}") for name in names + ["mean_mark"] * scaled)]
    screen.table(
        say(
            "criteria_of", model=marking.model, rater=say.rater(marking.rater.name), mode=say.named(marking.rater.mode)
        ),
        columns,
        rows,
    )


def _is_detailed(result: RunResult, model: str, models: int) -> bool:
    return model == result.model or (result.model is None and models <= _MOST_MODELS_WITH_BREAKDOWNS)


def _print_ratings(board: Board, title: str, screen: _Screen) -> None:
    """Prints a leaderboard's plain ratings and win rates. The report has its other columns too."""
    say, shown = screen.say, (RATING, WIN_RATE, AVERAGE_WIN_RATE)
    ratings, *rates = (column for column in board.columns if column.figure in shown and column.variant is None)
    ranks = [Column(RANK, RANK.title(say.language), board.ranks)] if board.ranks else []
    columns = [ratings, *ranks, *rates]
    rows = (
        [
            model,
            *(marked_figure(column.cells[model]) if model in column.cells else "–" for column in columns),
            rating.n,
            rating.failed,
        ]
        for model in board.models
        if (rating := ratings.cells.get(model))
    )
    screen.table(title, ["", *(column.title for column in columns), say("column_n"), say("column_failed")], rows)


def _agreement_title(estimate: Estimate, say: Phrases) -> str:
    by = estimate.by
    on = by.get("criterion") or say(f"ties_{by['ties']}" if "ties" in by else f"of_{by.get('of', 'decided')}")
    other = f"{by['other']} ({say.named(by['other_mode'])})" if "other_mode" in by else say.named(by["other"])
    return say(
        "agreement_row",
        name=say.named(estimate.name),
        rater=say.named(by["rater"]),
        mode=say.named(by["mode"]),
        other=other,
        on=on,
    )


def _trouble_title(estimate: Estimate, say: Phrases) -> str:
    stage = estimate.by.get("stage")
    parts = [say.term(estimate.name), stage and say.term(f"stage_{stage}"), estimate.by.get("model")]
    parts.append(say("by_rater", rater=estimate.by["rater"]) if "rater" in estimate.by else None)
    return ", ".join(str(part) for part in parts if part)


def _standing_rows(result: RunResult, overall: Sequence[Estimate], screen: _Screen) -> Iterator[tuple[str, Estimate]]:
    say = screen.say
    for estimate in overall:
        model = str(estimate.by["model"])
        yield model, estimate
        for field in ("variant", "turn", "category") if _is_detailed(result, model, len(overall)) else ():
            parts = result.find(estimate.name, field, **estimate.by)
            if field == "variant":
                yield from ((f"  {say('part_variant', part=say.named(part.by[field]))}", part) for part in parts)
            elif len(parts) > 1 and (screen.verbose or _fit_a_screen(parts, overall, result)):
                yield from ((f"  {say(f'part_{field}', part=part.by[field])}", part) for part in parts)


def _fit_a_screen(parts: Sequence[Estimate], overall: Sequence[Estimate], result: RunResult) -> bool:
    """Says whether a breakdown is worth printing: it must be one model's, be short and have intervals."""
    alone = len(overall) == 1 or result.model is not None
    return alone and len(parts) <= _MOST_PARTS and all(part.low is not None for part in parts)


def print_transcript(result: Evidence, console: Console) -> None:
    """Prints the answers and the judge's reasons, for an ad hoc question."""
    say = Phrases(result.language)
    blocks = [(say("answers", model=answer.model), answer.error or answer.text) for answer in result.answers]
    for judgment in result.judgments:
        subject = judgment.model if judgment.opponent is None else f"A = {judgment.model}, B = {judgment.opponent}"
        lines = [judgment.reply, judgment.error and say("call_failed", error=judgment.error)]
        blocks.append((say("judges", rater=judgment.rater, subject=subject), "\n".join(filter(None, lines))))
    for title, text in blocks:
        console.print(plain(f"\n{title}", "bold"), plain(text or ""), sep="\n", soft_wrap=True)
