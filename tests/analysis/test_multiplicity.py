import numpy as np
import pytest

from judgebench.analysis.estimator import Estimator
from judgebench.analysis.multiplicity import holm, is_above
from judgebench.analysis.standings import grades_by_model, model_differences
from judgebench.analysis.summary import summarise
from judgebench.messages import Phrases
from judgebench.records import Estimates
from judgebench.report.findings import headlines
from judgebench.report.result import RunResult
from tests.harness import grade, pick, vote


def grades(rng, levels, questions=40):
    difficulty = rng.normal(size=questions)
    return [
        grade(f"m{model}", question, float(np.clip(round(level + difficulty[question] + rng.normal()), 1, 10)))
        for model, level in enumerate(levels)
        for question in range(questions)
    ]


def finding(rows):
    return headlines(RunResult(judgments=rows, estimates=Estimates(summarise((), rows))), Phrases("en"))[0]


def test_holm():
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
    assert holm([0.028], family=21) == pytest.approx([0.588])


@pytest.mark.slow
def test_seven_equal_models_seldom_have_any_winner():
    rng, declared = np.random.default_rng(0), 0
    for _ in range(500):
        by_model = grades_by_model(grades(rng, [5.5] * 7))
        declared += any(map(is_above, model_differences(by_model, {"of": "score"}, 9, Estimator())))
    print(f"some pair was declared unequal in {declared} of 500 trials")
    assert declared <= 30


def test_the_finding_names_those_tied_for_best():
    text = finding(grades(np.random.default_rng(1), [7, 7, 4, 4]))
    assert text.startswith("Cannot tell") and "adjusted p" in text
    assert sorted(text.partition("6 comparisons: ")[2].rstrip(".").split(", ")) == ["m0", "m1"]


def test_a_clear_winner_is_found_among_many():
    assert "m0 beats every other model, allowing for all 91" in finding(
        grades(np.random.default_rng(1), [8] + [5] * 13)
    )


def test_ratings_are_adjusted_and_two_models_are_not():
    rows = [vote(a, b, n, "model" if n % 4 else "opponent") for a, b in ("ab", "ac", "bc") for n in range(60)]
    gap = pick(summarise((), rows), "rating_gap", model="a", opponent="b")
    assert gap["p_adjusted"] is not None and "a beats every other" in finding(rows)
    assert all(e.p_adjusted is None for e in summarise((), grades(np.random.default_rng(1), [8, 5])))
