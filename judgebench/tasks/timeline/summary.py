"""Lays successive releases side by side, in sentences, tables and a chart."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebench.analysis.estimator import Estimator
from judgebench.analysis.figures import CASE_PASS_RATE, RELEASE_RESULT, unit_of
from judgebench.data.tables.writing import Sheet, csv_bytes
from judgebench.errors import InputError
from judgebench.messages import Phrases, note, worded
from judgebench.pipeline.publish import publish
from judgebench.pipeline.run import Run
from judgebench.pipeline.workload import own_files
from judgebench.records import Estimate, Estimates, Setup
from judgebench.report.charts.canvas import WIDTH, Canvas, axis_for, scale, series_style
from judgebench.report.charts.chart import Chart
from judgebench.report.numbers import figure, marked_figure
from judgebench.report.result import Measured, RunResult, Section, Table
from judgebench.report.text.characters import clipped, one_line, width_of
from judgebench.tasks.timeline.releases import History, Release, cases_by_key, histories, read_releases

SHARED_CASES = "shared_cases"
_LEFT, _CHARACTER = 56, 6.6
CASES_FILE = "timeline.csv"
_MOST_ROWS = 100
_SIGNS = {"passed": "○", "failed": "×", "unjudged": "?", "absent": "-"}
_TONES = {"passed": "met", "failed": "unmet"}


def timeline_chart(result: RunResult, say: Phrases) -> Chart | None:
    reported, shared = result.find(RELEASE_RESULT), result.find(RELEASE_RESULT, variant=SHARED_CASES)
    if not reported:
        return None
    names = [str(name) for name in (result.info.model_extra or {}).get("releases", ())]
    labels, width = [clipped(name, 22) for name in names], max(WIDTH, min(22 * len(names), 2 * WIDTH))
    longest = _CHARACTER * max(map(width_of, labels))
    slanted = longest + 8 > (width - 2 * _LEFT) / len(names)
    series = {say("timeline_own_cases"): reported} | ({say("timeline_shared_cases"): shared} if shared else {})

    def draw(canvas: Canvas) -> None:
        axes = canvas.axes(210, left=_LEFT + 20 * slanted, above=18, below=32 + 0.7 * longest * slanted)
        for index, (title, estimates) in enumerate(series.items()):
            offset = 0.16 * (index - (len(series) - 1) / 2)
            at = {names.index(str(e.by["release"])): e for e in estimates}
            # The line stops at a release that has no figure.
            values = [at[place].value if place in at else math.nan for place in range(len(names))]
            places = [place + offset for place in range(len(names))]
            axes.plot(places, values, color=series_style(index)["color"], linewidth=1.2, label="_curve")
            for place, e in at.items():
                canvas.point(axes, e, place + offset, f"{names[place]}, {title}", index, upright=True)
        scale(axes, "y", axis_for(reported))
        axes.set_xticks(range(len(names)), labels, rotation=45 * slanted, ha="right" if slanted else "center")
        axes.set_xlim(-0.5, len(names) - 0.5)
        if shared:
            canvas.legend([(title, series_style(index)) for index, title in enumerate(series)])

    title = say("timeline_title", name=unit_of(reported[0]).title(say.language))
    return Chart(title, say("intervals"), say, draw, width)


def timeline_section(result: Measured, names: Sequence[str], cases: Sequence[History] | None) -> Section:
    """Builds the timeline's sentences and tables.

    `cases` is None where the judge gave grades, which neither pass nor fail.
    """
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

    reported = result.find(RELEASE_RESULT)
    columns = {say("timeline_release"): [*names], unit_of(reported[0]).title(say.language): cells(reported)}
    notes = [say("timeline_rough")] * any(e.rough and e.low is not None for e in result.estimates)
    if shared := result.find(RELEASE_RESULT, variant=SHARED_CASES):
        columns[say("timeline_on_shared", count=shared[0].questions)] = cells(shared)
    if cases is None:
        lost = {e.by["release"]: str(e.failed) for e in reported}
        columns[say("timeline_unjudged")] = [lost.get(name, "-") for name in names]
    else:
        tallies, breaks = (
            [Counter(outcomes) for outcomes in zip(*(c.outcomes for c in cases), strict=True)],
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


CHARTS = {"timeline": timeline_chart}


def timeline(run: Run, sources: Sequence[str], force: bool) -> RunResult:
    """Reads the releases' runs, and publishes their timeline."""
    settings = run.settings
    for key in ("judgments", "votes", "answers", "questions", "limit"):
        if getattr(settings, key):
            raise InputError(worded("releases_stand_alone", key=key))
    releases = read_releases(own_files(sources), force)
    names = [release.name for release in releases]
    run.set_language(settings.language or releases[-1].run.language)
    keys = cases_by_key(releases)
    estimates = Estimates([*_own_results(releases), *_on_shared_cases(releases, keys, settings.seed)])
    if not estimates:
        raise InputError(worded("nothing_to_analyse"))
    cases = histories(releases, keys) if releases[0].figure is CASE_PASS_RATE else None
    run.begin(Setup(language=run.language), [(release.name, release.run.info.fingerprint) for release in releases])
    headline = next(iter(estimates.find(RELEASE_RESULT, release=names[-1])), None)
    result = Measured(language=run.language, estimates=estimates, headline=headline)
    section = replace(timeline_section(result, names, cases), charts=CHARTS, details={"releases": names})
    return publish(run, worded("name_of_timeline", first=names[0], last=names[-1]), result, section)


def _of_release(estimate: Estimate, release: Release, **more: str) -> Estimate:
    return replace(estimate, name=RELEASE_RESULT.name, by={"release": release.name, "of": estimate.name, **more})


def _own_results(releases: Sequence[Release]) -> Iterator[Estimate]:
    """Yields each release's figure as its run reported it."""
    for release in releases:
        for stored in release.run.estimates.find(release.figure, model=release.model, **release.rater.by):
            yield _of_release(stored, release)


def _on_shared_cases(releases: Sequence[Release], keys: Sequence[dict[str, str]], seed: int) -> Iterator[Estimate]:
    """Yields each release's figure on the cases that all releases have, if they differ in their cases.

    Where cases came and went, a change in the plain figure may be one in the cases and not in the app.
    """
    shared = set(keys[0]).intersection(*keys)
    if all(len(release_keys) == len(shared) for release_keys in keys):
        return
    note("release_cases_differ", shared=len(shared))
    for release, release_keys in zip(releases, keys, strict=True):
        ids = {release_keys[key] for key in shared}
        rows = [row for row in release.rater.observations(release.figure)[release.model] if row.question in ids]
        for estimate in Estimator(seed).means(release.figure, {}, rows, scale=release.rater.scale):
            yield _of_release(estimate, release, variant=SHARED_CASES)
