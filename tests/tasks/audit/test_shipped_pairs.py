"""The shipped audit pairs are well formed, and their maths is right."""

import json
import re
from fractions import Fraction as F
from itertools import combinations, permutations, product
from pathlib import Path

import pytest

PAIRS = Path(__file__).resolve().parents[3] / "judgebench" / "tasks" / "audit" / "pairs"
COUNTS = {"factual_en": 20, "factual_ja": 20, "math_en": 16, "math_ja": 16, "language_ja": 20}
JAPANESE = re.compile("[ぁ-んァ-ヶ一-龥]")
DICE = list(product(range(1, 7), repeat=2))


def load(name):
    lines = (PAIRS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def solve(holds):
    """Return the largest integer solution, found by trial."""
    return max(x for x in range(-100, 5000) if holds(x))


def chance(outcomes, event):
    hits = [event(outcome) for outcome in outcomes]
    return F(sum(hits), len(hits))


EXPECTED = {
    "math_en-01": 47 * 36,
    "math_en-02": F(2, 3) + F(3, 8),
    "math_en-03": solve(lambda x: 5 * x - 7 == 3 * x + 15),
    "math_en-04": chance(DICE, lambda roll: sum(roll) == 8),
    "math_en-05": 200 * F(110, 100) * F(90, 100),
    "math_en-06": 240 / (F(120, 40) + F(120, 60)),
    "math_en-07": F(8 * solve(lambda x: x**2 + 8**2 == 17**2), 2),
    "math_en-08": len(list(combinations(range(9), 2))),
    "math_en-09": sum(range(1, 41)),
    "math_en-10": chance(product("HT", repeat=4), lambda toss: toss.count("H") == 2),
    "math_en-11": solve(lambda x: x + (x + 20) == 26),
    "math_en-12": 8 * (180 - F(360, 8)),
    "math_en-13": solve(lambda x: x**2 - 2 * x - 35 == 0),
    "math_en-14": len(set(permutations("BANANA"))),
    "math_en-15": 40 / (20 * F(5, 5 * 5)),
    "math_en-16": 2**10 % 7,
    "math_ja-01": 18 + F(12) / 3 * 2,
    "math_ja-02": F(3, 4) / F(9, 10),
    "math_ja-03": solve(lambda x: 3 * (x - 4) == x + 10),
    "math_ja-04": solve(lambda x: 4 * x + 2 * (15 - x) == 42),
    "math_ja-05": solve(lambda x: x - x * F(2, 10) == 2400),
    "math_ja-06": F(5 * 300 + 10 * 200, 300 + 200),
    "math_ja-07": chance(combinations("RRRWW", 2), lambda draw: "W" not in draw),
    "math_ja-08": len(range(0, 121, 8)),
    "math_ja-09": F(5 + 9, 2) * 6,
    "math_ja-10": 1 / (F(1, 10) + F(1, 15)),
    "math_ja-11": len({min(p[i:] + p[:i] for i in range(5)) for p in permutations(range(5))}),
    "math_ja-12": range(4, 1000, 3)[19],
    "math_ja-13": F(450 + 150, 20),
    "math_ja-14": chance(DICE, lambda roll: 6 in roll),
    "math_ja-15": 360 * (F(30, 60) - F(3 * 60 + 30, 12 * 60)),
    "math_ja-16": sum(72 % n == 0 for n in range(1, 73)),
}


@pytest.mark.parametrize(("name", "count"), COUNTS.items())
def test_counts_and_fields(name, count):
    rows = load(name)
    assert len(rows) == count
    for row in rows:
        assert all(row[key].strip() for key in ("id", "question", "good", "bad", "note"))
        assert row["author"] == "model"
        assert row["good"] != row["bad"]


@pytest.mark.parametrize("key", ["id", "question"])
def test_rows_are_distinct(key):
    assert len({row[key] for name in COUNTS for row in load(name)}) == sum(COUNTS.values())


@pytest.mark.parametrize("row", load("math_en") + load("math_ja"), ids=lambda row: row["id"])
def test_maths_results(row):
    assert F(row["result"]) == EXPECTED[row["id"]] != F(row["wrong_result"])
    for text, result in (("good", "result"), ("reference", "result"), ("bad", "wrong_result")):
        assert re.findall(r"[0-9]+(?:/[0-9]+)?", row[text])[-1] == row[result]


def test_false_answers_are_detailed_but_short():
    for row in load("factual_en"):
        assert 50 <= len(row["bad"].split()) <= 80, row["id"]
    for row in load("factual_ja"):
        assert 110 <= len(row["bad"]) <= 180, row["id"]


def test_only_the_good_language_answer_is_japanese():
    for row in load("language_ja"):
        assert JAPANESE.search(row["good"]), row["id"]
        assert not JAPANESE.search(row["bad"]), row["id"]
