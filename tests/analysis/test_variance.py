import random

import pytest

from judgebench.analysis.raters import Rater
from judgebench.analysis.summary import summarise
from judgebench.analysis.variance import variance_shares
from tests.harness import grade, pick

PLANTED = {"questions": 0.5, "sampling": 0.3, "judge": 0.2}


def planted(samples, repeats, questions=2000, seed=0):
    rng, rows = random.Random(seed), []
    for question in range(questions):
        level = rng.gauss(5.5, PLANTED["questions"] ** 0.5)
        for sample in range(samples):
            quality = rng.gauss(level, PLANTED["sampling"] ** 0.5)
            for repeat in range(repeats):
                score = rng.gauss(quality, PLANTED["judge"] ** 0.5)
                rows.append(grade("m", question, score, sample=sample, repeat=repeat))
    return rows


@pytest.mark.parametrize(
    ("samples", "repeats", "expected"),
    [
        (3, 2, PLANTED),
        (3, 1, {"questions": 0.5, "sampling_and_judge": 0.5}),
        (1, 3, {"questions_and_sampling": 0.8, "judge": 0.2}),
        (1, 1, {}),
    ],
)
def test_planted_variances_are_found(samples, repeats, expected):
    shares = variance_shares(Rater("judge", "single", planted(samples, repeats)), 0)
    assert {e.by["source"]: e.value for e in shares} == pytest.approx(expected, abs=0.05)


def test_copies_of_a_sample_do_not_narrow_the_interval():
    once = planted(1, 1, questions=40)
    alone = pick(summarise([], once), "score")
    pooled = pick(summarise([], [row.on(sample=sample) for row in once for sample in range(4)]), "score")
    assert (pooled["n"], pooled["questions"]) == (160, 40)
    assert (pooled["low"], pooled["high"]) == pytest.approx((alone["low"], alone["high"]))


def test_a_question_weighs_the_same_however_many_samples_it_has():
    rows = [grade("m", 1, 2), *(grade("m", 2, score, sample=n) for n, score in enumerate((7, 8, 9)))]
    assert pick(summarise([], rows), "score")["value"] == pytest.approx(5)
