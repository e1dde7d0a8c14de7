import json
import re

import pytest

from tests.harness import prompt_of, served


def test_elyzas_recorded_results(judgebench, data_dir):
    run = judgebench("task=analyze", "benchmark=elyza_tasks_100", "judgments=released")
    scores = [run.estimate("score", model=m, rater="gpt-4o-mini") for m in ("gpt-4o", "Llama-3-ELYZA-JP-8B-Q8_0")]
    assert [(e["value"], e["n"], e["scale"]) for e in scores] == [(pytest.approx(v), 100, [1, 5]) for v in (4.39, 3.53)]
    assert "比較できません" in run.err


def test_elyzas_judge_sees_the_reference_and_the_notes(judgebench, serve, data_dir):
    path = data_dir / "elyza_tasks_100/results/gpt-4o.json"
    rows = json.loads(path.read_bytes())

    def replay(body):
        (row,) = (
            row
            for row in rows
            if f"[質問]\n{row['input'].strip()[:200]}" in prompt_of(body)
            and row["sample_output"].strip()[:20] in prompt_of(body)
        )
        assert row["eval_aspect"].strip()[:20] in prompt_of(body)
        return f"評価：[[{row['score']}]]"

    run = judgebench("benchmark=elyza_tasks_100", f"answers={path}", *served("judge_model", serve(replay)))
    score = run.estimate("score", model="gpt-4o", mode="marking_notes")
    assert (score["value"], score["failed"]) == (pytest.approx(4.39), 0) and "5点満点" in run.summary["findings"][0]


@pytest.mark.parametrize(("stale", "questions"), [("false", 113), ("true", 120)])
def test_jemhopqa_marks_against_the_reference(judgebench, serve, data_dir, stale, questions):
    def judge(body):
        return "[[RIGHT]]" if re.search(r"\[模範解答\]\n(.*)", prompt_of(body))[1] == "YES" else "[[WRONG]]"

    roles = [*served("model", serve(lambda _: "はい、そうです。")), *served("judge_model", serve(judge))]
    run = judgebench("benchmark=jemhopqa", f"benchmark.include_stale={stale}", *roles)
    rows = [
        r
        for r in json.loads((data_dir / "jemhopqa/dev.json").read_bytes())
        if stale == "true" or not r["time_dependent"]
    ]
    rate = run.estimate("pass_rate", mode="short_answer")
    assert (rate["n"], rate["value"]) == (questions, pytest.approx(sum(r["answer"] == "YES" for r in rows) / questions))
    assert ("7 問は除きました" in run.err) == (stale == "false")
    again = judgebench("task=analyze", f"judgments={run.folder}")
    assert again.estimate("pass_rate", mode="short_answer") == rate and "left out" not in again.err
    assert "除きました" not in again.err
