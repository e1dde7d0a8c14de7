"""Where a textbook has the answer, the figure is that answer. SciPy is the second opinion."""

import random

import numpy as np
import pytest
from scipy import stats

from judgebench.analysis.power import Noise, detectable, plan_estimates, questions_needed
from judgebench.analysis.ranking import is_shown_ahead, lead_over, rankings
from judgebench.analysis.summary import summarise
from judgebench.records import Estimates
from judgebench.report.numbers import span
from judgebench.stats.intervals import RATE_SCALE
from judgebench.stats.means import QuestionTotals, difference_interval, mean_interval
from scripts.benchmarks.intervals import SIMULATIONS, World, measure
from tests.harness import grade, pick, vote


def totals(*values):
    return QuestionTotals.of_values(np.array(values, dtype=float))


@pytest.mark.parametrize("cases", [1, 3, 10, 57, 800])
def test_a_share_of_cases_has_wilsons_interval(cases):
    for passed in {0, 1, cases // 2, int(cases * 0.7), cases}:
        ours = mean_interval(totals(*[1] * passed, *[0] * (cases - passed)), RATE_SCALE, fewest=1)
        theirs = stats.binomtest(passed, cases).proportion_ci(method="wilson")
        assert (ours.low, ours.high) == pytest.approx(theirs, abs=1e-8)


@pytest.mark.parametrize(("broken", "mended"), [(3, 0), (4, 0), (6, 0), (9, 2), (12, 4), (5, 5), (260, 210)])
def test_passes_and_fails_get_mcnemars_exact_test_and_an_interval_that_agrees(broken, mended):
    found = difference_interval(totals(*[-1] * broken, *[1] * mended, *[0] * 7), 1)
    assert found.p_value == pytest.approx(stats.binomtest(broken, broken + mended).pvalue)
    assert (found.high < 0) == (found.p_value < 0.05)


@pytest.mark.parametrize("seed", range(8))
def test_grades_get_the_exact_sign_flip_test(seed):
    differences = np.random.default_rng(seed).integers(-4, 8, size=11) / 3
    theirs = stats.permutation_test([differences], np.sum, permutation_type="samples", n_resamples=np.inf)
    assert difference_interval(totals(*differences), 9).p_value == pytest.approx(theirs.pvalue)


def round_robin(points):
    """Takes each pair's wins, ties and losses."""
    winners = {pair: ["model"] * w + ["tie"] * t + ["opponent"] * lost for pair, (w, t, lost) in points.items()}
    return [vote(*pair, question, winner) for pair, own in winners.items() for question, winner in enumerate(own)]


def test_a_lopsided_rating_gap_has_a_long_upper_tail_or_an_open_end():
    estimates = summarise((), round_robin({"ab": (12, 0, 0), "ac": (11, 1, 0), "bc": (8, 2, 2)}))
    gap = pick(estimates, "rating_gap", model="a", opponent="b")
    assert (gap["value"], gap["low"], gap["high"]) == pytest.approx((605, 253, 1448), rel=0.12)
    unbeaten = Estimates(summarise((), round_robin({"ab": (12, 0, 0), "ac": (12, 0, 0), "bc": (8, 2, 2)})))
    (gap,) = unbeaten.find("rating_gap", model="a", opponent="b")
    assert gap.low > 0 and gap.high is None and span(gap).endswith(", ∞)")


def random_verdicts(rng, names):
    models, questions = "abcd"[: rng.randint(2, 4)], range(rng.randint(5, 14))
    if rng.random() < 0.5:
        return [grade(m, names[q], min(10, rng.randint(1, 6) + 2 * n)) for n, m in enumerate(models) for q in questions]
    pairs = [(one, other) for one in models for other in models if one < other]
    return [vote(*pair, names[q], rng.choice(["model"] * 5 + ["tie", "opponent"])) for pair in pairs for q in questions]


@pytest.mark.parametrize("seed", range(25))
def test_the_leaders_rank_is_certain_just_when_it_is_shown_ahead(seed):
    estimates = Estimates(summarise((), random_verdicts(random.Random(seed), range(20))))
    ranked = rankings(estimates, (), None)[0]
    (rank,) = estimates.find("rank", **ranked[0].by)
    leads = [is_shown_ahead(lead_over(other, ranked, estimates)) for other in ranked[1:]]
    assert (rank.high == 1) >= all(leads) and (rank.high == 1) <= leads[0]


@pytest.mark.parametrize("seed", range(6))
def test_no_figure_depends_on_the_ids_or_the_order_of_the_cases_or_on_the_seed(seed):
    def figures(names, seed_of_run):
        verdicts = random_verdicts(random.Random(seed), names)
        random.Random(seed_of_run).shuffle(verdicts)
        found = summarise((), verdicts, seed_of_run)
        return {(e.name, *sorted(e.by.items())): np.array([e.value, e.low, e.high, e.p_value], float) for e in found}

    first, second = figures(range(20), 0), figures(random.Random(1).sample(range(999), 20), 1)
    assert first.keys() == second.keys()
    assert all(first[key] == pytest.approx(second[key], abs=1e-2, nan_ok=True) for key in first)


def test_a_model_that_lacks_the_hard_questions_does_not_lead_by_its_mean():
    verdicts = [grade("a", q, 9 if q < 20 else 2) for q in range(40)] + [grade("b", q, 8) for q in range(20)]
    estimates = Estimates(summarise((), verdicts))
    ranked = rankings(estimates, (), None)[0]
    assert [e.by["model"] for e in ranked] == ["a", "b"] and is_shown_ahead(lead_over(ranked[1], ranked, estimates))


def test_a_corrected_figure_does_not_depend_on_the_ids():
    def corrected(names):
        rng = random.Random(0)
        verdicts = [grade("a", name, rng.randint(3, 9)) for name in names]
        person = {"rater": "kim", "person": True, "random_sample": True}
        labels = [grade("a", j.question_id, j.score - rng.randint(0, 2), **person) for j in verdicts[:35]]
        return pick(summarise((), verdicts + labels), "calibrated_score")["value"]

    assert corrected(range(90)) == pytest.approx(corrected(random.Random(1).sample(range(999), 90)), abs=1e-9)


def test_a_plan_from_a_lopsided_pilot_goes_by_the_variance_of_close_models():
    (needed,) = plan_estimates(np.array([0.5] * 11 + [0.0]), Noise(None, None), 0.05, {})
    assert 700 < needed.value < 770


def test_the_plan_for_what_a_run_could_have_shown_is_that_run():
    estimates = summarise(
        (), [grade(m, q, 1 + (q * step) % 10) for m, step in (("a", 3), ("b", 7), ("c", 1)) for q in range(60)]
    )
    (difference,) = Estimates(estimates).find("difference", model="a", opponent="b")
    assert difference.spread.comparisons == 3 and questions_needed(difference.spread, detectable(difference)) == 60


@pytest.mark.parametrize(
    "name", [name for name in SIMULATIONS if "plan" not in name and name not in ("correlations", "rankings")]
)
@pytest.mark.slow
def test_intervals_cover_and_tests_hold_their_level_on_thirty_lopsided_questions(name):
    for row, cell in measure(name, World(lopsided=True, tries=SIMULATIONS[name][2][0]), 30, 200).items():
        assert cell.rate is None or (cell.rate < 0.09 if "false alarms" in row else cell.rate >= 0.9), row
