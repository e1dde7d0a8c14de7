"""A benchmark's own figures, as findings and tables."""

from collections.abc import Iterator

from judgebench.analysis.estimator import grouped
from judgebench.messages import Phrases
from judgebench.records import Estimate
from judgebench.report.numbers import figure
from judgebench.report.result import RunResult, Table

_WHO = ("rater", "mode")


def _subject(estimate: Estimate, say: Phrases) -> str:
    by = estimate.by
    rater = [say.rater(by["rater"], by.get("mode"))] if "rater" in by else []
    names = [say.term(value) if key == "variant" else str(value) for key, value in by.items() if key not in _WHO]
    partial = [say("part_of_the_questions")] * bool(estimate.standing and estimate.standing.partial)
    return say("comma").join(names + rater + partial)


def _is_level(estimate: Estimate) -> bool:
    """Says whether an estimate is a comparison's figure before or after, which the comparison's table shows."""
    return estimate.by.get("variant") in ("before", "after")


def own_findings(result: RunResult, say: Phrases) -> Iterator[str]:
    """Words each rater's best model by a benchmark's own figures."""
    for benchmark_figure in result.own_figures:
        for estimates in grouped(result.find(benchmark_figure), lambda e: tuple(map(e.by.get, _WHO))).values():
            best = benchmark_figure.best_first(estimates)[0]
            values = {
                "title": benchmark_figure.title(say.language),
                "subject": _subject(best, say),
                "questions": best.questions,
            }
            failures = [say("failures_could_change", failed=best.failed)] if best.failed else []
            yield " ".join([say("own_figure", figure=figure(best), **values), *failures, *[say("rough")] * best.rough])


def own_tables(result: RunResult, say: Phrases) -> Iterator[Table]:
    columns = ["", *(say(f"column_{name}") for name in ("value", "n", "questions", "failed"))]
    for benchmark_figure in result.own_figures:
        ordered = sorted(
            benchmark_figure.best_first(
                e for e in result.estimates if e.name == benchmark_figure.name and e.is_comparable and not _is_level(e)
            ),
            key=lambda e: len(e.by),
        )
        if rows := [[_subject(e, say), figure(e), *map(str, (e.n, e.questions, e.failed))] for e in ordered]:
            yield Table(benchmark_figure.title(say.language), columns, rows, supplement=True)


def all_tables(result: RunResult, say: Phrases) -> list[Table]:
    """Lists a run's tables: the task's main ones, then the benchmark's, then those that only add to the figures."""
    return sorted([*own_tables(result, say), *result.tables], key=lambda table: table.supplement)
