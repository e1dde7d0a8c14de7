"""scripts/benchmarks/stopping.py runs these simulations at their full size."""

from collections import Counter

import numpy as np
import pytest

from judgebench.pipeline.rounds import shuffled
from judgebench.records import Question
from judgebench.stats.sequential import gap_of, round_sizes
from tests.analysis import simulated_races as simulated


@pytest.fixture(scope="module")
def table(data_dir):
    return simulated.preferences(data_dir)


@pytest.mark.parametrize("questions", [32, 80, 805, 100_000])
def test_there_are_a_few_rounds_which_end_with_every_question(questions):
    sizes = round_sizes(questions)
    assert sizes[0] >= 16 and sizes[-1] == questions and 2 <= len(sizes) <= 8


def test_every_beginning_of_the_order_holds_each_category_in_its_share():
    questions = [Question(id=str(n), turns=("?",), category="rare" if n < 20 else "usual") for n in range(200)]
    order = shuffled(questions, 0)
    assert order == shuffled(questions[::-1], 0) != shuffled(questions, 1)
    assert all(abs(Counter(q.category for q in order[:size])["rare"] - size / 10) <= 1 for size in (25, 50, 100))


def test_a_few_wins_and_losses_are_no_lead_that_the_sign_test_would_deny():
    assert not gap_of(np.array([1.0] * 13 + [-1.0] * 3), 0.00625, 1).is_lead
    assert gap_of(np.ones(16), 0.00625, 1).is_lead and gap_of(np.zeros(16), 0.00625, 1).reach > 0.3


def test_a_small_steady_lead_in_grades_waits_for_the_rare_low_grade_that_could_undo_it():
    early, later = (gap_of(np.ones(count), 0.00625, 9) for count in (16, 64))
    assert not early.is_lead and early.p_value > 0.00625 and later.is_lead and later.p_value < 0.00625


def test_a_model_that_met_easy_questions_and_left_does_not_lead():
    values = np.where(np.arange(800) < 25, 1.0, 0.2) * np.array([0.6, 1.0, 1.0])[:, None, None]
    race = simulated.run_race(values)
    assert (race.order[-1], race.last_round, race.unbeaten) == (0, [1, 6, 6], [1, 2])


@pytest.mark.slow
@pytest.mark.parametrize(("models", "most_calls"), [(8, 0.25), (16, 0.15)])
def test_best_saves_most_calls_and_keeps_the_best(table, models, most_calls):
    found = simulated.best_of_drawn_models(table, models, 400)
    assert found["calls"] <= most_calls and found["kept"] >= 0.97
    assert min(found["held"], found["held_dropped"], found["held_gaps"]) >= 0.93


@pytest.mark.slow
@pytest.mark.parametrize("models", [2, 8])
def test_equal_models_seldom_get_a_winner(table, models):
    assert simulated.among_equals(table, models, 1000) <= 0.06


@pytest.mark.slow
def test_the_planned_size_has_the_promised_power(table):
    assert 0.75 <= simulated.power_at_planned_size(table, 0.03, 500) <= 0.88
