"""Step 4: judgments to estimates, of which one is the headline. No later step or view computes a figure."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from judgebench.analysis.estimator import Estimator
from judgebench.analysis.figures import HEADLINES, PASS_RATE, Figure, define
from judgebench.analysis.marks import apply_rubric_rules
from judgebench.analysis.races import (
    EarlyStopState,
    adjust_for_early_stop,
    adjusted_alpha,
    common_opponent,
    is_one_race,
    widened,
)
from judgebench.analysis.ranking import benchmark_differences, headline_of, precedence
from judgebench.analysis.raters import raters_of
from judgebench.analysis.summary import summarise
from judgebench.benchmarks.base import Benchmark, Judged
from judgebench.data.downloads import DataFolder
from judgebench.messages import note
from judgebench.pipeline.paper import arena_agreement
from judgebench.pipeline.settings import RunSettings
from judgebench.records import HUMAN, Estimate, Estimates
from judgebench.report.result import Evidence, Measured


def estimate(evidence: Evidence, benchmark: Benchmark | None, settings: RunSettings) -> Measured:
    """Computes every figure that the evidence gives.

    The benchmark names the headline, or else the judge's mode does.
    """
    about_models = benchmark is None or benchmark.about_models
    usual = summarise(evidence.answers, evidence.judgments, settings.seed, about_models=about_models)
    estimates = [*usual, *benchmark_estimates(evidence, benchmark, settings), *arena_agreement(settings)]
    # People mark single answers, so with no judge there are no whole cases.
    leading = [*(benchmark.headline if benchmark else ()), *HEADLINES.values(), PASS_RATE]
    own_figures = list(benchmark.figures if benchmark else ())
    if (error := adjusted_alpha(evidence.judgments)) is None:
        return measured(evidence, estimates, leading, own_figures)
    judged = for_benchmark(evidence, settings)
    if (contest := contest_of(evidence, judged, benchmark)) is None:
        note("races_mixed")
        return measured(evidence, [widened(unwidened, error) for unwidened in estimates], leading, own_figures)
    estimates = adjust_for_early_stop(estimates, contest, own_figures, judged.raters)
    # What the race went by leads, as it alone has comparisons on shared questions.
    own_figures.sort(key=lambda figure: figure != contest.figure)
    return replace(measured(evidence, estimates, [contest.figure, *leading], own_figures), contest=contest)


def contest_of(evidence: Evidence, judged: Judged, benchmark: Benchmark | None) -> EarlyStopState | None:
    """Rebuilds the state of an early stop from the verdicts. Returns None unless they are those of one such run."""
    judges = [rater for rater in judged.raters if rater.name != HUMAN and evidence.mode in (None, rater.mode)]
    # A fact check may stand beside the comparison that it served.
    rater = min(judges, key=lambda judge: (precedence(judge.name, evidence.rater), not judge.compares))
    if not is_one_race(rater):
        return None
    observations = benchmark.observations(judged, rater) if benchmark and common_opponent(rater) else None
    figure = HEADLINES[rater.judgments[0].kind]
    return EarlyStopState.of(rater, *observations or (figure, rater.observations(figure)))


def measured(
    evidence: Evidence, estimates: Iterable[Estimate], leading: Sequence[Figure], own_figures: Sequence[Figure] = ()
) -> Measured:
    """Joins the evidence with estimates that a task made itself. The first of `leading` that it has is the headline."""
    indexed = Estimates(estimates)
    who = {"rater": evidence.rater, "mode": evidence.mode, "model": evidence.model, "baseline": evidence.baseline}
    headline = headline_of(indexed, leading, **who)
    return Measured(**vars(evidence), estimates=indexed, headline=headline, own_figures=own_figures)


def with_estimates(result: Measured, more: Iterable[Estimate]) -> Measured:
    return replace(result, estimates=Estimates([*result.estimates, *more]))


def benchmark_estimates(evidence: Evidence, benchmark: Benchmark | None, settings: RunSettings) -> list[Estimate]:
    # A dry run's verdicts are placeholders, which a benchmark's own code should never meet.
    if benchmark is None or settings.dry_run:
        return []
    define(benchmark.figures)
    of_benchmark = Estimates(benchmark.estimates(for_benchmark(evidence, settings)))
    return [*of_benchmark, *benchmark_differences(of_benchmark, benchmark.figures)]


def for_benchmark(evidence: Evidence, settings: RunSettings) -> Judged:
    raters = raters_of(apply_rubric_rules(evidence.judgments))
    estimator, folder = Estimator(settings.seed), DataFolder(settings.data_dir)
    return Judged(evidence.questions, evidence.answers, raters, estimator, folder, evidence.baseline)
