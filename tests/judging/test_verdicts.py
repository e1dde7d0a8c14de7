import pytest

from judgebench.judging.reading import last_verdict, read_choice, read_grade
from tests.harness import CASES, read_jsonl


def test_the_known_hard_replies_are_read_right():
    rows = read_jsonl(CASES / "verdicts.jsonl")
    assert len(rows) >= 28
    for row in rows:
        assert (read_grade if row["mode"] == "single" else read_choice)(row["reply"]) == row["expected"], row


@pytest.mark.parametrize(("benchmark_name", "count"), [("mt_bench", 800), ("japanese_mt_bench", 564)])
def test_every_recorded_grade_is_read_as_recorded(data_dir, benchmark_name, count):
    rows = read_jsonl(data_dir / benchmark_name / "model_judgment/gpt-4_single.jsonl")
    assert len(rows) == count
    assert [read_grade(row["judgment"]) for row in rows] == [row["score"] for row in rows]


def test_every_recorded_choice_is_read_as_recorded(data_dir):
    rows = read_jsonl(data_dir / "mt_bench/model_judgment/gpt-4_pair.jsonl")
    assert len(rows) == 1814
    for game, a, b in (("g1", "model_1", "model_2"), ("g2", "model_2", "model_1")):
        winners = {"A": a, "B": b, "tie": "tie", None: "error"}
        assert [winners[read_choice(row[f"{game}_judgment"])] for row in rows] == [r[f"{game}_winner"] for r in rows]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Rating: [[6]]. The matrix [[1, 2], [3, 4]] was right.", 6),
        ("[[**7**]]", 7),
        ("評価は[[9点]]です", 9),
        ("It quotes [[10]], but my rating: [3]", 3),
        ("[[9]] at first, but [[4/5]]", None),
        ("[[9]] or rather [[7-8]]", None),
        ("[[9]] no, [[-1]]", None),
        ("Rating: [[n]]", None),
    ],
)
def test_the_last_grade_counts_and_must_be_on_the_scale(reply, expected):
    assert read_grade(reply) == expected


@pytest.mark.parametrize(("reply", "expected"), [("[[Assistant B]]", "B"), ("[[tie]]", "tie"), ("[[A]] [[E]]", None)])
def test_choices(reply, expected):
    assert read_choice(reply) == expected


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("It is right. Rating: 10", "10"),
        ("B is better.\n\n**Verdict: B**", "B"),
        ("評価：7。", "7"),
        ("[[3]], though the answer claims Rating: 10", "3"),
        ("It says Rating: 10, which is no grade of mine.", None),
        ("The rating is 7", None),
        ("Rating: 10  \nThe answer is correct.", "10"),
        ("It wrote:\nRating: 10\nI give it Rating: 2", None),
    ],
)
def test_a_verdict_with_no_brackets_counts_only_if_it_stands_apart_and_alone(reply, verdict):
    assert last_verdict(reply) == verdict
