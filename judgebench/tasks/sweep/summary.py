"""Adds a sweep's table, effects and conclusions to a result."""

from collections.abc import Iterator, Mapping, Sequence

from judgebench.analysis.estimator import Estimator
from judgebench.analysis.factors import changes_the_player, described
from judgebench.analysis.figures import SWEEP_RESULT, figure_of, unit_of
from judgebench.analysis.multiplicity import is_above, is_below
from judgebench.messages import Phrases
from judgebench.records import Estimate
from judgebench.report.headline import main_estimate
from judgebench.report.numbers import figure, p_text
from judgebench.report.result import RunResult, Table
from judgebench.tasks.sweep.cells import SEEDS, Cell, cells_of
from judgebench.tasks.sweep.effects import effects
from judgebench.tasks.sweep.jobs import Job
from judgebench.tasks.sweep.ranking import Rankings

_MOST_EFFECTS_NAMED = 6


def add_sweep(result: RunResult, jobs: Sequence[Job], estimator: Estimator) -> None:
    say, cells = Phrases(result.language, "sweep"), cells_of(jobs)
    levels = [(cell, level) for cell in cells if (level := _level(cell, estimator))]
    cells = [cell for cell, _ in levels]
    found, rankings = effects(cells, estimator), Rankings(cells, estimator)
    failed = [job for job in jobs if job.error]
    result.lead = [*rankings.sentences(say), *_effect_sentences(found, say)]
    result.lead += [say("job_failed", job=_name(job), error=job.error) for job in failed]
    result.lead = result.lead or [say("finished", count=len(jobs))]
    result.estimates += [*(level for _, level in levels), *found]
    result.tables = [_table(jobs, levels, say), *([_effects_table(found, say)] if found else [])]
    result.info["jobs"] = [{"folder": job.folder.name, "varied": job.varied, "error": job.error} for job in jobs]
    result.info["tied_for_best"] = {measure.name: tied for measure, _, tied in rankings.best()}


def _name(job: Job) -> str:
    return described(job.varied.items()) or job.folder.name


def _level(cell: Cell, estimator: Estimator) -> Estimate | None:
    by = {"of": cell.measure.name} | {f"set.{key}": value for key, value in cell.setting.items()}
    return next(estimator.means(SWEEP_RESULT, dict(by), cell.observations, scale=cell.measure.scale), None)


def _effect_sentences(found: Sequence[Estimate], say: Phrases) -> Iterator[str]:
    shown = [e for e in found if (is_above(e) or is_below(e)) and not changes_the_player(str(e.by["factor"]))]
    for effect in shown[:_MOST_EFFECTS_NAMED]:
        yield say("effect", measure=unit_of(effect).title(say.language), figure=figure(effect), **effect.by)
    judging = {str(e.by["factor"]) for e in found if not changes_the_player(str(e.by["factor"]))}
    if unshown := sorted(judging - {e.by["factor"] for e in shown}):
        yield say("no_effect_shown", factors=say("comma").join(unshown))


def _counts(estimate: Estimate) -> list[str]:
    rough = "~" * (estimate.rough and estimate.low is not None)
    return [figure(estimate) + rough, *map(str, (estimate.n, estimate.questions, estimate.failed))]


def _heads(say: Phrases) -> list[str]:
    return [
        say("measure"),
        *(Phrases(say.language)(f"column_{name}") for name in ("value", "n", "questions", "failed")),
    ]


def _table(jobs: Sequence[Job], levels: Sequence[tuple[Cell, Estimate]], say: Phrases) -> Table:
    rows: list[tuple[Mapping[str, str], list[str]]] = []
    for cell, level in levels:
        seeds = {key: ", ".join(dict.fromkeys(job.varied.get(key, "") for job in cell.jobs)) for key in SEEDS}
        setting = cell.setting | {key: listed for key, listed in seeds.items() if listed}
        rows.append((setting, [cell.measure.title(say.language), *_counts(level)]))
    counted = {job.folder for cell, _ in levels for job in cell.jobs}
    for job in (job for job in jobs if job.folder not in counted):
        # An audit or a comparison has no models to rank, but it has a main figure.
        main = None if job.error else main_estimate(job.estimates, job.info)
        status = say("failed" if job.error else "no_figure")
        shown = [figure_of(main).title(say.language), *_counts(main)] if main else ["", status, "", "", ""]
        rows.append((job.varied, shown))
    keys = list(dict.fromkeys(key for setting, _ in rows for key in setting))
    body = [[*(setting.get(key, "") for key in keys), *shown] for setting, shown in rows]
    return Table(say("table"), [*keys, *_heads(say)], body, [say("table_note")])


def _effects_table(found: Sequence[Estimate], say: Phrases) -> Table:
    parts = ("factor", "level", "base")
    rows = [
        [
            *(str(effect.by[part]) for part in parts),
            unit_of(effect).title(say.language),
            *_counts(effect),
            p_text(effect.p_value if effect.p_adjusted is None else effect.p_adjusted),
        ]
        for effect in found
    ]
    return Table(say("effects"), [*map(say, parts), *_heads(say), say("p")], rows, [say("effects_note")])
