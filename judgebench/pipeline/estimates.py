"""The step from judgments to figures, which live and recorded verdicts share."""

from judgebench.analysis.checkpoints import training_steps
from judgebench.analysis.estimator import Estimator
from judgebench.analysis.marks import apply_rubric_rules
from judgebench.analysis.raters import raters_of
from judgebench.analysis.summary import summarise
from judgebench.benchmarks.base import Benchmark, Judged
from judgebench.data.downloads import DataFolder
from judgebench.pipeline.paper import add_paper_tables
from judgebench.pipeline.settings import RunSettings
from judgebench.report.calibration import calibration_tables
from judgebench.report.findings import standings, tied_for_best
from judgebench.report.marks import mark_examples
from judgebench.report.result import RunResult


def add_estimates(
    result: RunResult, benchmark: Benchmark | None, settings: RunSettings, base: str | None = None
) -> None:
    about_models = benchmark is None or benchmark.about_models
    result.estimates = summarise(result.answers, result.judgments, settings.seed, about_models=about_models)
    add_own_figures(result, benchmark, settings, base)
    add_own_layout(result, benchmark, settings, base)
    if fields := [ranked for ranked in standings(result) if len(ranked) > 2]:
        result.info["tied_for_best"] = {fields[0][0].name: tied_for_best(result, fields[0])}
    result.info |= training_steps(
        {j.model for j in result.judgments} | {a.model for a in result.answers}, base or settings.judge.against
    )
    result.examples += mark_examples(result)
    result.tables += calibration_tables(result, settings.wanted_width)
    add_paper_tables(result, settings)


def add_own_layout(
    result: RunResult, benchmark: Benchmark | None, settings: RunSettings, base: str | None = None
) -> None:
    if benchmark and benchmark.layout in settings.export and not settings.dry_run:
        result.files |= benchmark.exported(_judged(result, settings, base))


def add_own_figures(
    result: RunResult, benchmark: Benchmark | None, settings: RunSettings, base: str | None = None
) -> None:
    # A dry run's verdicts are placeholders, which a benchmark's own code should never meet.
    if benchmark and not settings.dry_run:
        result.estimates += benchmark.estimates(_judged(result, settings, base))
        result.use_figures(benchmark.figures)


def _judged(result: RunResult, settings: RunSettings, base: str | None) -> Judged:
    raters = raters_of(apply_rubric_rules(result.judgments))
    estimator, folder = Estimator(settings.seed), DataFolder(settings.data_dir)
    return Judged(result.questions, result.answers, raters, estimator, folder, base or settings.judge.against)
