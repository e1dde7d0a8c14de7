"""Gives a sweep's figures, conclusions and tables, from what its jobs stored."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from judgebench.analysis.estimator import Estimator, grouped
from judgebench.analysis.figures import unit_of
from judgebench.analysis.multiplicity import is_above, is_below
from judgebench.analysis.ranking import rankings as rankings_in
from judgebench.messages import Phrases, some_of
from judgebench.pipeline.estimate import with_estimates
from judgebench.records import Estimate
from judgebench.report.findings import against_the_baseline
from judgebench.report.numbers import figure
from judgebench.report.result import Measured, Section
from judgebench.tasks.sweep.cells import cells_of, changes_the_player, described, measure_name
from judgebench.tasks.sweep.charts import CHARTS
from judgebench.tasks.sweep.jobs import StoredJob
from judgebench.tasks.sweep.ranking import Rankings, effects, shared_baseline
from judgebench.tasks.sweep.tables import effects_table, jobs_table, pivoted

_MOST_EFFECTS_NAMED = 6


def summarise_jobs(
    result: Measured, jobs: Sequence[StoredJob], seed: int, folder: Path, start: str | None
) -> tuple[Measured, Section]:
    """Adds the sweep's figures to `result`, and builds its section of the report.

    `start` identifies the start of the sweep that has just run, if one has.
    """
    say, estimator = Phrases(result.language, "sweep"), Estimator(seed)
    cells = cells_of(jobs, estimator)
    leading = [cell for cell in cells if cell.leads]
    rankings = [Rankings(alike, estimator) for alike in grouped(leading, lambda cell: cell.about_a_judge).values()]
    every_effect = effects(cells, estimator)
    shown = [effect for effect in every_effect if effect.by["of"] in {cell.measure.name for cell in leading}]
    some_failed = any(job.error for job in jobs)
    lead = [
        *_gate_sentences(jobs, say),
        *_baseline_sentences(jobs, say),
        *(sentence for ranking in rankings for sentence in ranking.sentences(say, some_failed=some_failed)),
        *_effect_sentences(shown, say),
        *_failure_sentences(jobs, say),
    ] or [say("finished", count=len(jobs))]
    if earlier := [_name(job) for job in jobs if start and job.part_of != start]:
        lead.append(say("from_earlier", jobs=some_of(earlier)))
    each_job = replace(jobs_table(jobs, folder, say), is_repetition=start is not None)
    tables = [*(table for ranking in rankings for table in pivoted(ranking, say)), each_job]
    standings = [standing for ranking in rankings for standing in ranking.standings if standing.tied]
    details: dict[str, object] = {
        "jobs": [{"folder": j.folder.name, "varied": j.varied, "state": j.state, "error": j.error} for j in jobs],
        "headlines": list(dict.fromkeys(cell.measure.name for cell in leading)),
        "tied_for_best": {
            name: list(dict.fromkeys(player for standing in same_name for player in standing.tied))
            for name, same_name in grouped(standings, lambda standing: standing.measure.name).items()
        },
    }
    if opponent := shared_baseline(leading):
        details["opponent"] = opponent
    if any(standing.deciding_errors for standing in standings):
        details["errors_could_reverse"] = True
    figures = {measure.name: measure for job in jobs if job.run for measure in job.run.figures}
    # A sweep has a headline in each job, and none of its own.
    result = replace(result, headline=None, own_figures=list(figures.values()))
    result = with_estimates(result, [*(cell.result for cell in cells), *every_effect])
    tables += [effects_table(shown, say)] if shown else []
    return result, Section(lead=lead, tables=tables, charts=CHARTS, details=details)


def _name(job: StoredJob) -> str:
    return described(job.varied.items()) or job.folder.name


def _failure_sentences(jobs: Sequence[StoredJob], say: Phrases) -> Iterator[str]:
    """Gives each error once, with the jobs that it stopped."""
    for error, failed in grouped((job for job in jobs if job.error), lambda job: job.error).items():
        yield say("job_failed", count=len(failed), job=some_of(map(_name, failed)), error=error)


def _gate_sentences(jobs: Sequence[StoredJob], say: Phrases) -> Iterator[str]:
    for state in ("failed", "incomplete", "undecided"):
        if names := [_name(job) for job in jobs if job.info.gate == state]:
            yield say(f"gates_{state}", count=len(names), total=len(jobs), jobs=some_of(names))


def _baseline_sentences(jobs: Sequence[StoredJob], say: Phrases) -> Iterator[str]:
    for job, run in ((job, job.run) for job in jobs if job.run and not job.error):
        ranked = rankings_in(run.estimates, run.figures, run.info.judge)[:1]
        for finding in against_the_baseline(ranked, run.info.baseline, run.estimates, Phrases(say.language)):
            yield say("in_job", job=_name(job), finding=finding) if job.varied else finding


def _effect_sentences(effects: Sequence[Estimate], say: Phrases) -> Iterator[str]:
    shown = [e for e in effects if (is_above(e) or is_below(e)) and not changes_the_player(str(e.by["factor"]))]
    for effect in shown[:_MOST_EFFECTS_NAMED]:
        yield say("effect", measure=measure_name(unit_of(effect), say), figure=figure(effect), **effect.by)
    judging = {str(e.by["factor"]) for e in effects if not changes_the_player(str(e.by["factor"]))}
    if unshown := sorted(judging - {e.by["factor"] for e in shown}):
        yield say("no_effect_shown", factors=say("comma").join(unshown))
