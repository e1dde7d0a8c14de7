"""The run that lays successive releases side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebench.analysis.estimator import Estimator
from judgebench.analysis.figures import CASE_PASS_RATE, RELEASE_RESULT
from judgebench.errors import InputError
from judgebench.messages import note, worded
from judgebench.pipeline.publish import publish
from judgebench.pipeline.run import Run
from judgebench.pipeline.workload import own_files
from judgebench.records import Estimate, Estimates, Setup
from judgebench.report.result import Measured, RunResult
from judgebench.tasks.timeline.chart import SHARED_CASES, timeline_chart
from judgebench.tasks.timeline.releases import Release, cases_by_key, histories, read_releases
from judgebench.tasks.timeline.tables import timeline_section

CHARTS = {"timeline": timeline_chart}


def timeline(run: Run, sources: Sequence[str], force: bool) -> RunResult:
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
    """As each run reported it."""
    for release in releases:
        for stored in release.run.estimates.find(release.figure, model=release.model, **release.rater.by):
            yield _of_release(stored, release)


def _on_shared_cases(releases: Sequence[Release], keys: Sequence[dict[str, str]], seed: int) -> Iterator[Estimate]:
    """Where cases came and went, a change in the plain figure may be one in the cases and not in the app."""
    shared = set(keys[0]).intersection(*keys)
    if all(len(own) == len(shared) for own in keys):
        return
    note("release_cases_differ", shared=len(shared))
    for release, own in zip(releases, keys, strict=True):
        ids = {own[key] for key in shared}
        rows = [row for row in release.rater.observations(release.figure)[release.model] if row.question in ids]
        for estimate in Estimator(seed).means(release.figure, {}, rows, scale=release.rater.scale):
            yield _of_release(estimate, release, variant=SHARED_CASES)
