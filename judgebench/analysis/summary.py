"""Gathers every estimate that a set of answers and judgments gives."""

from collections.abc import Iterator, Sequence

from judgebench.analysis.bias import longer_win_rate, position_estimates, score_spread
from judgebench.analysis.calibration import calibrated_estimates
from judgebench.analysis.comparisons import agreement_estimates, win_rate_gaps
from judgebench.analysis.estimator import Estimator
from judgebench.analysis.figures import CASE_PASS_RATE
from judgebench.analysis.health import answer_health, cut_rate, escalated_rate, judging_health
from judgebench.analysis.marks import apply_rubric_rules, mark_estimates
from judgebench.analysis.races import common_opponent
from judgebench.analysis.raters import Rater, raters_of
from judgebench.analysis.ratings import controlled_estimates, rating_estimates
from judgebench.analysis.reliability import pass_k_estimates
from judgebench.analysis.standings import model_differences, placed, score_estimates, tie_estimates, win_rate_estimates
from judgebench.analysis.style import Styles, answer_styles, sides
from judgebench.analysis.variance import variance_shares
from judgebench.records import HUMAN, Answer, Estimate, Estimates, Judgment
from judgebench.stats.intervals import ROUGH_BELOW


def summarise(
    answers: Sequence[Answer], judgments: Sequence[Judgment], seed: int = 0, about_models: bool = True
) -> list[Estimate]:
    """Computes all the estimates for these answers and judgments.

    Without `about_models`, only the raters are measured.
    """
    estimator = Estimator(seed)
    styles = answer_styles(answers)
    raters = raters_of(apply_rubric_rules(judgments))
    estimates: list[Estimate] = []
    for rater in raters:
        if about_models:
            estimates += _about_the_models(rater, styles, estimator)
        estimates += about_the_rater(rater, styles, estimator)
    estimates += agreement_estimates(raters, styles, estimator)
    if about_models:
        estimates += [*win_rate_gaps(estimates), *calibrated_estimates(raters, styles, estimator)]
    return [*estimates, *answer_health(answers, estimator)]


def _about_the_models(rater: Rater, styles: Styles, estimator: Estimator) -> Iterator[Estimate]:
    if rater.grades:
        yield from score_estimates(rater.measure, rater.standings, rater.by, rater.scale, estimator)
    else:
        cases = Estimates(
            estimate
            for model, tries in rater.cases.items()
            for estimate in estimator.means(CASE_PASS_RATE, {"model": model} | rater.by, tries, "category")
        )
        gaps = list(model_differences(rater.cases, rater.by | {"of": CASE_PASS_RATE.name}, 1.0, estimator))
        yield from (*placed(cases, CASE_PASS_RATE, gaps), *gaps)
        for model, tries in rater.cases.items():
            yield from pass_k_estimates(tries, {"model": model} | rater.by, estimator)
        yield from mark_estimates(rater.marks, rater.by, estimator)
        # The others' win rates are against the baseline, and its own is against them, so the two do not compare.
        baseline = common_opponent(rater)
        rivals = {model: rows for model, rows in rater.standings.items() if model != baseline}
        yield from model_differences(rivals, rater.by | {"of": rater.measure.name}, 1.0, estimator)
    yield from variance_shares(rater, estimator.seed)
    yield from win_rate_estimates(rater.points, rater.by, estimator)
    # A grader's ranks go by its scores.
    yield from rating_estimates(rater.votes, rater.by, with_ranks=not rater.grades)
    # Four coefficients cannot be told from the models' strengths on a handful of votes.
    if len(at_hand := [vote for vote in rater.votes if sides(vote, styles)]) >= ROUGH_BELOW:
        yield from controlled_estimates(at_hand, rater.by | {"variant": "length_controlled"}, estimator.seed, styles)


def about_the_rater(rater: Rater, styles: Styles, estimator: Estimator) -> Iterator[Estimate]:
    """Gives the figures about a rater itself: its spread, ties, biases and failures."""
    votes = [] if rater.grades else rater.votes
    if rater.measure.is_bounded:
        yield from score_spread(rater.grades, rater.by)
    yield from tie_estimates(votes, rater.by, estimator)
    yield from position_estimates(votes, rater.by, estimator)
    yield from longer_win_rate(rater.votes, styles, rater.by, estimator)
    if rater.name != HUMAN:
        yield from escalated_rate(rater.judgments, rater.by, estimator)
        yield from cut_rate(rater.judgments, rater.by, estimator)
        yield from judging_health(rater.grades or rater.marks, votes, rater.by, estimator)
