"""A timeline in tables and sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence

from judgebench.analysis.figures import RELEASE_RESULT, unit_of
from judgebench.analysis.timeline import History
from judgebench.data.tables.writing import Sheet, csv_bytes
from judgebench.messages import Phrases
from judgebench.records import Estimate
from judgebench.report.numbers import figure, marked_figure
from judgebench.report.result import Measured, Section, Table
from judgebench.report.text.characters import clipped, one_line
from judgebench.tasks.timeline.chart import SHARED_CASES

CASES_FILE = "timeline.csv"
_MOST_ROWS = 100
_SIGNS = {"passed": "○", "failed": "×", "unjudged": "?", "absent": "-"}
_TONES = {"passed": "met", "failed": "unmet"}


def timeline_section(result: Measured, names: Sequence[str], cases: Sequence[History] | None) -> Section:
    """`cases` is None where the judge gave grades, which neither pass nor fail."""
    say = Phrases(result.language)
    releases = _releases(result, names, cases, say)
    if cases is None:
        return Section(lead=[*_latest(result, names, say), say("timeline_no_marks")], tables=[releases])
    breaks = _breaks_by_release(cases)
    lead = [say("timeline_none_broke", releases=len(names))]
    if breaks:
        worst, most = breaks.most_common(1)[0]
        still = sum(case.outcomes[-1] == "failed" for case in cases if case.first_break)
        counts = {"count": breaks.total(), "cases": len(cases), "releases": len(names), "still": still}
        lead = [say("timeline_broke", **counts), say("timeline_worst", name=names[worst], count=most)]
    failing = sorted((case for case in cases if "failed" in case.outcomes), key=_newest_break_first)
    return Section(
        lead=[*lead, *_latest(result, names, say)],
        tables=[releases, *([_cases(failing, names, say)] if failing else [])],
        files={CASES_FILE: _every_case(cases, names)},
    )


def _breaks_by_release(cases: Sequence[History]) -> Counter[int]:
    return Counter(case.first_break[1] for case in cases if case.first_break)


def _newest_break_first(case: History) -> tuple[bool, bool, int]:
    return case.first_break is None, case.outcomes[-1] == "passed", -(case.first_break or (0, 0))[1]


def _latest(result: Measured, names: Sequence[str], say: Phrases) -> Iterator[str]:
    for e in result.find(RELEASE_RESULT, release=names[-1]):
        yield say("timeline_latest", name=names[-1], title=unit_of(e).title(say.language), figure=figure(e))


def _releases(result: Measured, names: Sequence[str], cases: Sequence[History] | None, say: Phrases) -> Table:
    def cells(estimates: Sequence[Estimate]) -> list[str]:
        by_name = {e.by["release"]: marked_figure(e) for e in estimates}
        return [by_name.get(name, "-") for name in names]

    own = result.find(RELEASE_RESULT)
    columns = {say("timeline_release"): [*names], unit_of(own[0]).title(say.language): cells(own)}
    notes = [say("timeline_rough")] * any(e.rough and e.low is not None for e in result.estimates)
    if shared := result.find(RELEASE_RESULT, variant=SHARED_CASES):
        columns[say("timeline_on_shared", count=shared[0].questions)] = cells(shared)
    if cases is None:
        lost = {e.by["release"]: str(e.failed) for e in own}
        columns[say("timeline_unjudged")] = [lost.get(name, "-") for name in names]
    else:
        tallies, breaks = (
            [Counter(each) for each in zip(*(c.outcomes for c in cases), strict=True)],
            _breaks_by_release(cases),
        )
        columns |= {say(f"timeline_{outcome}"): [str(tally[outcome]) for tally in tallies] for outcome in _SIGNS}
        columns[say("timeline_first_broke")] = [str(breaks[place]) for place in range(len(names))]
    return Table(say("timeline_releases"), [*columns], list(zip(*columns.values(), strict=True)), notes)


def _when(case: History, names: Sequence[str], say: Phrases) -> str:
    if case.first_break is None:
        return say("timeline_failed_at_first", name=names[case.outcomes.index("failed")])
    passed, failed = case.first_break
    if failed - passed > 1:
        return say("timeline_between", passed=names[passed], failed=names[failed])
    return names[failed]


def _cases(failing: Sequence[History], names: Sequence[str], say: Phrases) -> Table:
    shown = failing[:_MOST_ROWS]
    rows = [
        [
            case.case,
            clipped(one_line(case.wording), 50),
            _when(case, names, say),
            "".join(_SIGNS[outcome] for outcome in case.outcomes),
            say(f"timeline_{case.outcomes[-1]}"),
        ]
        for case in shown
    ]
    columns = [*(say(f"timeline_{name}") for name in ("case", "question", "first_broke", "history")), names[-1]]
    notes = [say("timeline_key"), say("timeline_shown", shown=len(shown), count=len(failing), name=CASES_FILE)]
    tones = [_TONES.get(case.outcomes[-1], "neither") for case in shown]
    return Table(say("timeline_cases"), columns, rows, notes, tones=tones)


def _every_case(cases: Sequence[History], names: Sequence[str]) -> str:
    rows = [
        [case.case, case.wording, *([names[at] for at in case.first_break or ()] or ["", ""]), *case.outcomes]
        for case in cases
    ]
    return csv_bytes(Sheet("timeline", ["id", "question", "last_passed", "first_broke", *names], rows)).decode()
