"""The starter sets' references, checked by working each problem again."""

import json
import math
from collections import Counter
from datetime import date
from itertools import permutations

import pytest

from judgebench.data.downloads import DataFolder

CATEGORIES = ["writing", "roleplay", "reasoning", "math", "coding", "extraction", "stem", "humanities"]


@pytest.fixture
def references(benchmark_preset, tmp_path):
    def of(name, question_id):
        return benchmark_preset(name).load_questions(DataFolder(tmp_path))[question_id - 1].references

    return of


@pytest.mark.parametrize(("name", "extra"), [("starter", []), ("starter_ja", ["japan"])])
def test_a_starter_set_is_complete_with_no_download(benchmark_preset, tmp_path, name, extra):
    benchmark = benchmark_preset(name)
    questions = benchmark.load_questions(DataFolder(tmp_path))
    assert Counter(q.category for q in questions) == dict.fromkeys(CATEGORIES + extra, 2)
    assert {len(q.turns) for q in questions} == {2}
    assert set(extra) <= set(benchmark.reference_categories)
    checked = [q for q in questions if q.category in (*benchmark.reference_categories, "extraction")]
    assert all(q.reference(1) and q.reference(2) for q in checked)


@pytest.mark.parametrize(
    ("name", "question_id", "turn", "check"),
    [
        ("starter", 9, 1, "initials('ada  king') == 'AK' and initials('') == ''"),
        ("starter", 9, 2, "initials('mary-jane lee') == 'MJL'"),
        ("starter", 10, 1, "running_total([2, 5, 1]) == [2, 7, 8]"),
        ("starter", 10, 2, "steps([2, 7, 8]) == [2, 5, 1] and steps([]) == []"),
        ("starter_ja", 9, 1, "format_time(125) == '2分5秒'"),
        ("starter_ja", 9, 2, "format_time(45) == '45秒' and format_time(60) == '1分0秒'"),
        ("starter_ja", 10, 1, "is_postal_code('123-4567') and not is_postal_code('1234567')"),
        ("starter_ja", 10, 2, "is_postal_code('1234567') and not is_postal_code('123-45678')"),
    ],
)
def test_reference_code_runs(references, name, question_id, turn, check):
    scope = {}
    exec(references(name, question_id)[turn - 1].removeprefix("```python").removesuffix("```"), scope)
    assert eval(check, scope)


def test_reference_arithmetic_holds(references):
    tulips, width, price = 7 * 12 * 3 // 4, (22 // 2 - 3) // 2, 2400 * 7 // 10
    weekdays = "月火水木金土日"
    assert weekdays[date(2023, 11, 3).weekday()] == "金"  # a month of 30 days that fits the question
    monday = next(day for day in range(1, 8) if date(2023, 12, day).weekday() == 0)
    expected = {
        ("starter", 7): (f"{tulips} tulips", f"${tulips // 5 * 4}, with {tulips % 5} left"),
        ("starter", 8): (f"{width * (width + 3)} square", f"{(22 / 4) ** 2 - width * (width + 3)} square"),
        ("starter_ja", 5): (f"{weekdays[date(2023, 11, 25).weekday()]}曜日", f"{monday}日"),
        ("starter_ja", 7): (f"{price}円", f"{2000 - price * 11 // 10}円"),
        ("starter_ja", 8): (f"午前7時{math.lcm(12, 18)}分", f"{len(range(0, 181, math.lcm(12, 18)))}回"),
    }
    for key, starts in expected.items():
        assert all(map(str.startswith, references(*key), starts)), key


def test_the_puzzles_have_the_solutions_given(references):
    rows = [("red", *rest) for rest in permutations(["blue", "green", "white"])]
    [boats] = [row for row in rows if row.index("green") == row.index("blue") + 1 and row[1] != "white"]
    order, neighbor = references("starter", 5)
    assert order.lower().startswith(", ".join(boats))
    assert neighbor.startswith(f"The {boats[2]} one")

    truths = {who: (who == "夏子") + (who != "夏子") + (who != "秋子") for who in ("春子", "夏子", "秋子")}
    assert truths == {"春子": 2, "夏子": 2, "秋子": 1}
    assert all(map(str.startswith, references("starter_ja", 6), ("秋子", "特定できません")))


def test_json_references_parse(references):
    assert [json.loads(text)["nights"] for text in references("starter", 11)] == [3, 4]
    order, large = map(json.loads, references("starter_ja", 12))
    assert large == {item: count for item, count in order.items() if count >= 3}
