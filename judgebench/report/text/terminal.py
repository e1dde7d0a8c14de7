"""A run's results as terminal tables."""

from collections.abc import Iterable, Sequence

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
)
from judgebench.analysis.ranking import rankings
from judgebench.messages import Phrases
from judgebench.records import CHECKLIST, HUMAN, Estimate
from judgebench.report.cautions import cautions
from judgebench.report.criteria import Marking, markings
from judgebench.report.findings import headlines
from judgebench.report.numbers import figure, number, span
from judgebench.report.own_figures import own_tables
from judgebench.report.result import Evidence, RunResult, Table
from judgebench.report.text.characters import printable

_MOST_MODELS_WITH_BREAKDOWNS = 2


def plain(text: object, style: str = "") -> Text:
    """Users' and models' text is neither markup nor terminal control."""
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


def print_estimates(console: Console, say: Phrases, title: str, rows: Iterable[tuple[str, Estimate]]) -> None:
    def cells(row: str, estimate: Estimate) -> list[object]:
        interval = span(estimate) + "~" * (estimate.rough and estimate.low is not None)
        allowed = (
            say("allowed", low=number(estimate, estimate.bounds[0]), high=number(estimate, estimate.bounds[1]))
            if estimate.bounds
            else ""
        )
        counts = [estimate.n, estimate.questions, f"{estimate.failed}{allowed}"]
        return [row, number(estimate, estimate.value), interval or say("no_interval"), *counts]

    columns = ["", *(say(f"column_{name}") for name in ("value", "interval", "n", "questions", "failed"))]
    print_table(console, title, columns, (cells(*row) for row in rows))


def print_result(result: RunResult, console: Console) -> None:
    say = Phrases(result.language)
    # A sweep's table holds its benchmarks' figures already.
    if not result.info.sweep:
        _print_tables(own_tables(result, say), console, say)
    # The paper's tables, a report card and a comparison stand in for the usual figures.
    if all(table.supplement for table in result.tables):
        _print_figures(result, console, say)
    _print_tables(result.tables, console, say)
    console.print()
    for headline in headlines(result, say):
        console.print(plain(headline, "bold"), soft_wrap=True)
    for caution in cautions(result, say):
        console.print(plain(caution.text, "yellow"), soft_wrap=True)


def _print_tables(tables: Iterable[Table], console: Console, say: Phrases) -> None:
    for table in tables:
        rows = [
            [f"* {cell}" if (row, column) in table.best else cell for column, cell in enumerate(cells)]
            for row, cells in enumerate(table.rows)
        ]
        print_table(console, table.title, table.columns, rows)
        for note in [say("best_key")] * bool(table.best) + [*table.notes]:
            console.print(plain(note, "dim"), soft_wrap=True)


def _print_figures(result: RunResult, console: Console, say: Phrases) -> None:
    marked = markings(result)
    for marker, how in dict.fromkeys((marking.rater.name, marking.rater.mode) for marking in marked):
        if cases := CASE_PASS_RATE.best_first(result.find(CASE_PASS_RATE, rater=marker, mode=how)):
            title = _standing_title(cases[0], say)
            print_estimates(console, say, title, _standing_rows(result, cases, say))
    for marking in marked:
        if _is_detailed(result, marking.model, sum(other.rater is marking.rater for other in marked)):
            _print_criteria(marking, console, say)
    # A benchmark's own figures have had their tables, and so have the cases.
    for ranked in rankings(result.estimates, (), result.rater):
        if figure_of(ranked[0]) is CASE_PASS_RATE:
            ranked = [marks for cases in ranked for marks in result.find(PASS_RATE, **cases.by)]
        title = _standing_title(ranked[0], say)
        if figure_of(ranked[0]) is RATING:
            rows = (_leaderboard_row(result, rating) for rating in ranked)
            columns = ("rating", "rank", "win_rate", "average_win_rate", "n", "failed")
            print_table(console, title, ["", *(say(f"column_{name}") for name in columns)], rows)
        else:
            print_estimates(console, say, title, _standing_rows(result, ranked, say))
    for accuracy in result.find(ACCURACY):
        parts = [(f"  {part.by['category']}", part) for part in result.find(ACCURACY, "category", **accuracy.by)]
        print_estimates(console, say, say("accuracy_of", **accuracy.by), [(say("all"), accuracy), *parts])
    names = (OVERALL_AGREEMENT, DECIDED_RATE, AGREEMENT, KAPPA, FALSE_PASS_RATE)
    agreement = [estimate for name in names for estimate in (*result.find(name), *result.find(name, "criterion"))]
    print_estimates(
        console, say, say("agreement_title"), ((_agreement_title(estimate, say), estimate) for estimate in agreement)
    )
    signs = [sign for sign in on_topic("bias") if sign not in (POSITION_UNREADABLE, PROBE_FAILURE)]
    about = [estimate for sign in signs for estimate in result.find(sign) if estimate.by["rater"] != HUMAN]
    for (rater, mode), own in grouped(about, lambda e: (e.by["rater"], e.by["mode"])).items():
        print_estimates(
            console,
            say,
            say("how_judged", rater=rater, mode=say.named(mode)),
            ((say.named(estimate.name), estimate) for estimate in own),
        )
    trouble = [estimate for rate in on_topic("trouble") for estimate in result.find(rate) if estimate.value]
    print_estimates(console, say, say("trouble"), ((_trouble_title(estimate, say), estimate) for estimate in trouble))


def _standing_title(estimate: Estimate, say: Phrases) -> str:
    by = estimate.by
    return say("standing", name=say.named(estimate.name), rater=say.named(by["rater"]), mode=say.named(by["mode"]))


def _print_criteria(marking: Marking, console: Console, say: Phrases) -> None:
    names = ["unmet", "judged", "pass_rate", "failed"]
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
    print_table(
        console,
        say(
            "criteria_of", model=marking.model, rater=say.rater(marking.rater.name), mode=say.named(marking.rater.mode)
        ),
        columns,
        rows,
    )


def _is_detailed(result: RunResult, model: str, models: int) -> bool:
    return model == result.model or (result.model is None and models <= _MOST_MODELS_WITH_BREAKDOWNS)


def _leaderboard_row(result: RunResult, rating: Estimate) -> list[object]:
    others = [result.find(other, **rating.by) for other in (RANK, WIN_RATE, AVERAGE_WIN_RATE)]
    return [rating.by["model"], figure(rating), *(figure(found[0]) for found in others), rating.n, rating.failed]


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
    return ", ".join(str(part) for part in parts if part)


def _standing_rows(result: RunResult, overall: Sequence[Estimate], say: Phrases) -> Iterable[tuple[str, Estimate]]:
    for estimate in overall:
        model = str(estimate.by["model"])
        yield model, estimate
        if _is_detailed(result, model, len(overall)):
            for field in ("variant", "turn", "category"):
                parts = result.find(estimate.name, field, **estimate.by)
                if len(parts) > 1 or field == "variant":
                    yield from (
                        (
                            "  "
                            + say(
                                f"part_{field}",
                                part=say.named(part.by[field]) if field == "variant" else part.by[field],
                            ),
                            part,
                        )
                        for part in parts
                    )


def print_transcript(result: Evidence, console: Console) -> None:
    """The answers and the judge's reasons, for an ad hoc question."""
    say = Phrases(result.language)
    blocks = [(say("answers", model=answer.model), answer.error or answer.text) for answer in result.answers]
    for judgment in result.judgments:
        subject = judgment.model if judgment.opponent is None else f"A = {judgment.model}, B = {judgment.opponent}"
        lines = [judgment.reply, judgment.error and say("call_failed", error=judgment.error)]
        blocks.append((say("judges", rater=judgment.rater, subject=subject), "\n".join(filter(None, lines))))
    for title, text in blocks:
        console.print(plain(f"\n{title}", "bold"), plain(text or ""), sep="\n", soft_wrap=True)
