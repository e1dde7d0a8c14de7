import pytest

from judgebench.judging.reading import read_choice, read_grade
from judgebench.judging.rubric.criterion import Criterion
from judgebench.judging.rubric.marks_json import read_marks
from judgebench.records import blank_reasoning, only_reasoning, without_thinking
from tests.harness import CASES, read_jsonl

THOUGHTS = [
    "<think>{}</think>",
    "[THINK]{}[/THINK]",
    "<|channel>thought\n{}<channel|>",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
    "{}</think>",
    "{}\n</think>\n\n",
]
CRITERIA = [Criterion(name="right"), Criterion(name="clear")]


@pytest.mark.parametrize("thought", THOUGHTS)
def test_reasoning_is_told_from_the_answer(thought):
    reasoning = thought.format("Perhaps [[8]].")
    assert without_thinking(f"{reasoning}It is 42.") == "It is 42."
    assert blank_reasoning(f"{reasoning}[[4]]").replace("\n", " ") == " " * len(reasoning) + "[[4]]"
    assert only_reasoning(reasoning) and read_grade(f"{reasoning}I cannot say.") is None


@pytest.mark.parametrize("thought", THOUGHTS[:4])
def test_reasoning_that_was_cut_off_is_no_answer(thought):
    assert only_reasoning(thought.partition("{}")[0] + "So far [[9]], but")
    assert read_grade("Rating: [[4]]\n" + thought.format("Or [[9]]?")) == 4


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The block ends at the </think> tag.",
        "The closing tag is </think>",
        "Split on `</think>` first.",
        "モデルは</think>タグで思考を閉じます。",
        "Like so:\n```\n</think>\n```\nThat is all.",
        "Wrap it in <think> and </think>.",
    ],
)
def test_an_answer_that_mentions_a_marker_stays_whole(text):
    assert without_thinking(text) == text and not only_reasoning(text)


def test_the_made_up_verdicts():
    rows = read_jsonl(CASES / "replies_and_files/verdicts_more.jsonl")
    read = {"single": read_grade, "pairwise": read_choice}
    assert [read[row["mode"]](row["reply"]) for row in rows] == [row["expected"] for row in rows]


@pytest.mark.parametrize(
    ("reply", "grade"),
    [
        (r"A draft of [[8]]. Rating: \[\[4\]\]", 4),
        ("Rating: [\u2060[6]\u200d]", 6),
        ("Rating: [[9]]\nIt should return [[1, 2]] for x[[3]].", 9),
        ("Rating: [[9]]\nThe score is [2] in that list.", 9),
        ("I first gave [[8]].\nFinal rating: [3]", 3),
        ("I first gave [[8]].\nRating: [N/A]", None),
        ("I first gave [[8]].\nRating: [[]]", None),
        ("The answer leaks a <think> tag. Rating: [[3]]", 3),
    ],
)
def test_the_last_verdict_counts_and_prose_does_not(reply, grade):
    assert read_grade(reply) == grade


def test_the_made_up_rubric_replies():
    for row in read_jsonl(CASES / "replies_and_files/files/rubric_replies.jsonl"):
        marks = read_marks(row["reply"], CRITERIA)
        assert [mark.passed for mark in marks] == row["expected"]
        assert all(f'"{mark.reason}"' in row["reply"] for mark in marks)


@pytest.mark.parametrize("reason", [r"\(2 \times \frac12\)", "a } or a ,] True // stays", " 「東京」 "])
def test_a_mended_reply_keeps_its_reasons(reason):
    reply = '{"1": {"reason": "' + reason + "\", \"mark\": True,}, 2: {'mark': 'fail'},}"
    first, second = read_marks(reply, CRITERIA)
    assert (first.reason, first.passed, second.passed) == (reason, True, False)


def test_a_cut_mark_is_not_mended():
    assert read_marks('{"1": {"reason": "Good.", "mark": 1', [Criterion(name="clear", scale="1-10")]) == [None]
