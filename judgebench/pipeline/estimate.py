"""Step 4: judgments to estimates, of which one is the headline. No later step or view computes a figure."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from judgebench.analysis.estimator import Estimator
from judgebench.analysis.figures import HEADLINES, PASS_RATE, Figure, define
from judgebench.analysis.marks import apply_rubric_rules
from judgebench.analysis.ranking import headline_of, own_differences
from judgebench.analysis.raters import raters_of
from judgebench.analysis.summary import summarise
from judgebench.benchmarks.base import Benchmark, Judged
from judgebench.data.downloads import DataFolder
from judgebench.pipeline.paper import arena_agreement
from judgebench.pipeline.settings import RunSettings
from judgebench.records import Estimate, Estimates
from judgebench.report.result import Evidence, Measured


def estimate(evidence: Evidence, benchmark: Benchmark | None, settings: RunSettings) -> Measured:
    """Every figure that the evidence gives. The benchmark names the headline, or else the judge's mode does."""
    about_models = benchmark is None or benchmark.about_models
    usual = summarise(evidence.answers, evidence.judgments, settings.seed, about_models=about_models)
    estimates = [*usual, *benchmark_estimates(evidence, benchmark, settings), *arena_agreement(settings)]
    # People mark single answers, so with no judge there are no whole cases.
    leading = [*(benchmark.headline if benchmark else ()), *HEADLINES.values(), PASS_RATE]
    return measured(evidence, estimates, leading, benchmark.figures if benchmark else ())


def measured(
    evidence: Evidence, estimates: Iterable[Estimate], leading: Sequence[Figure], own_figures: Sequence[Figure] = ()
) -> Measured:
    """For a task with estimates of its own. The first of `leading` that it has is the headline."""
    found = Estimates(estimates)
    who = {"rater": evidence.rater, "mode": evidence.mode, "model": evidence.model, "baseline": evidence.baseline}
    headline = headline_of(found, leading, **who)
    return Measured(**vars(evidence), estimates=found, headline=headline, own_figures=own_figures)


def with_estimates(result: Measured, more: Iterable[Estimate]) -> Measured:
    return replace(result, estimates=Estimates([*result.estimates, *more]))


def benchmark_estimates(evidence: Evidence, benchmark: Benchmark | None, settings: RunSettings) -> list[Estimate]:
    # A dry run's verdicts are placeholders, which a benchmark's own code should never meet.
    if benchmark is None or settings.dry_run:
        return []
    define(benchmark.figures)
    own = Estimates(benchmark.estimates(for_benchmark(evidence, settings)))
    return [*own, *own_differences(own, benchmark.figures)]


def for_benchmark(evidence: Evidence, settings: RunSettings) -> Judged:
    raters = raters_of(apply_rubric_rules(evidence.judgments))
    estimator, folder = Estimator(settings.seed), DataFolder(settings.data_dir)
    return Judged(evidence.questions, evidence.answers, raters, estimator, folder, evidence.baseline)
