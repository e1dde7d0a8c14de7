from pathlib import Path

import pytest

from judgebench.language import in_wrong_language
from tests.harness import prompt_of, served, shown_pair


@pytest.fixture
def sheet(judgebench):
    Path("sheet.csv").write_text("question,a,b\nWhy?,one,two\n")
    return "answers=sheet.csv"


def test_five_repeats_are_five_calls_then_none_and_count_as_one_averaged_grade(judgebench, serve):
    Path("one.csv").write_text("question,answer\nWhy?,Because.\n")
    grades = iter([2, 4, 6, 8, 10])
    judge = serve(lambda _: f"[[{next(grades)}]]")
    for _ in range(2):
        run = judgebench("answers=one.csv", "judge.repeats=5", *served("judge_model", judge))
        assert (run.estimate("score")["value"], run.estimate("score")["n"], len(judge.requests)) == (6, 1, 5)
    assert judgebench("task=analyze", f"judgments={run.folder}").estimate("score")["value"] == 6


@pytest.mark.parametrize(
    ("mode", "verdicts"), [("pairwise", ["A]]", "B]]", "C]]"]), ("single", ["2]]", "10]]", "5]]"])]
)
@pytest.mark.parametrize("language", ["en", "ja"])
def test_few_shot_examples_and_solving_first_reach_the_judge(judgebench, serve, sheet, mode, verdicts, language):
    judge = serve(lambda body: "[[C]]" if "[[C]]" in prompt_of(body) else "[[5]]")
    judgebench(
        sheet,
        f"judge={mode}",
        f"language={language}",
        "judge.few_shot=true",
        "judge.solve_first=true",
        *served("judge_model", judge),
    )
    messages = judge.requests[0]["messages"]
    assert [message["content"].rpartition("[[")[2] for message in messages[1::2]] == verdicts
    assert "Why?" in prompt_of(judge.requests[0])
    assert ("yourself" if language == "en" else "自分で") in prompt_of(judge.requests[0])


def test_a_jury_outvotes_a_member_and_keeps_each_verdict(judgebench, serve, sheet):
    server = serve(lambda body: "[[A]]" if (shown_pair(body)[0] == "one") != (body["model"] == "z") else "[[B]]")
    Path("conf/model").mkdir(parents=True)
    for name in "xyz":
        Path(f"conf/model/{name}.yaml").write_text(f"backend: openai\nname: {name}\nbase_url: {server.base_url}\n")
    run = judgebench(sheet, "judge=pairwise", "judge.jury=[x,y,z]")
    assert [run.estimate("win_rate", model="a", rater=rater)["value"] for rater in ("jury of x, y, z", "x", "z")] == [
        1,
        1,
        0,
    ]
    assert "no model preset 'w'" in judgebench(sheet, "judge.jury=[x,w]").err


@pytest.mark.parametrize(
    ("question", "answer", "flagged"),
    [
        ("日本の首都はどこですか。", "The capital of Japan is Tokyo.", True),
        ("日本の首都はどこですか。", "日本的首都是东京，位于本州岛东部的关东平原，是全国政治经济文化中心。", True),
        ("What is the capital of Japan?", "日本の首都は東京です。", True),
        ("What is the capital of Japan?", "It is Tokyo (東京).", False),
        ("日本の首都はどこですか。", "東京", False),
        ("合計を返す関数を書いてください。", "```python\n# Return the sum of the items\ndef f(x): ...\n```", False),
        (
            "合計を返す関数を書いてください。",
            "def total(items):\n    return sum(item for item in items if item is not None)",
            False,
        ),
        (
            "PythonとRustの違いは何ですか。",
            "Python は garbage collection を使い、Rust は ownership を使います。",
            False,
        ),
        ("「猫が好きです」を英語に翻訳してください。", "I am fond of the cats.", False),
        ("Translate into Japanese: I like cats.", "私は猫が好きです。", False),
    ],
)
def test_the_wrong_language_is_flagged_but_code_and_translations_are_not(question, answer, flagged):
    assert in_wrong_language(answer, question) == flagged


def test_every_run_reports_the_share_in_the_wrong_language(judgebench, serve):
    run = judgebench(
        "task=generate",
        "question=富士山の高さは？",
        *served("model", serve(lambda _: "It is about 3,776 metres tall.")),
    )
    assert run.estimate("wrong_language_rate")["value"] == 1
