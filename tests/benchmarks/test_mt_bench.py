"""The whole pipeline on the published files, with the messages that FastChat would send worked out apart."""

import pytest

from tests.harness import prompt_of, read_jsonl, served

GPT_4S = "benchmark.wrong_references=[]"


class MtBench:
    def __init__(self, folder):
        self.folder = folder
        self.prompts = {row["name"]: row for row in read_jsonl(folder / "judge_prompts.jsonl")}
        self.questions = {row["question_id"]: row["turns"] for row in read_jsonl(folder / "question.jsonl")}
        self.references = self.turns("reference_answer/gpt-4")

    def turns(self, name):
        return {row["question_id"]: row["choices"][0]["turns"] for row in read_jsonl(self.folder / f"{name}.jsonl")}

    def messages(self, name, question, **answers):
        slots = {}
        texts = answers | {"question": self.questions[question], "ref_answer": self.references.get(question, ["", ""])}
        for slot, (first, second) in texts.items():
            slots |= {slot: first, f"{slot}_1": first, f"{slot}_2": second}
        return self.prompts[name]["system_prompt"], self.prompts[name]["prompt_template"].format(**slots)


def contents(body):
    assert [message["role"] for message in body["messages"]] == ["system", "user"]
    return tuple(message["content"] for message in body["messages"])


@pytest.mark.parametrize(("model", "published"), [("gpt-4", 8.99), ("llama-13b", 2.61)])
def test_replaying_gpt_4s_grades_gives_the_published_score(judgebench, data_dir, serve, model, published):
    bench = MtBench(data_dir / "mt_bench")
    answers = bench.turns(f"model_answer/{model}")
    recorded = {
        bench.messages(row["judge"][1], row["question_id"], answer=answers[row["question_id"]]): row["judgment"]
        for row in read_jsonl(bench.folder / "model_judgment/gpt-4_single.jsonl")
        if row["model"] == model
    }
    by_history = {
        tuple(turns[: turn + 1]): answers[question][turn]
        for question, turns in bench.questions.items()
        for turn in (0, 1)
    }
    candidate = serve(lambda body: by_history[tuple(message["content"] for message in body["messages"][::2])])
    judge = serve(lambda body: recorded[contents(body)])
    run = judgebench(*served("model", candidate, model), *served("judge_model", judge, "gpt-4"), GPT_4S)
    score = run.estimate("score")
    assert (run.code, round(score["value"], 2), score["n"], score["questions"]) == (0, published, 160, 80)
    assert "cannot be compared" not in run.err


def test_pairwise_messages_are_fastchats_against_the_released_baseline(judgebench, data_dir, serve):
    bench = MtBench(data_dir / "mt_bench")
    judge = serve(lambda _: "[[A]]")
    run = judgebench(
        f"answers={bench.folder}/model_answer/claude-v1.jsonl", "judge=pairwise", *served("judge_model", judge), GPT_4S
    )
    sides = [bench.turns(f"model_answer/{model}") for model in ("claude-v1", "gpt-3.5-turbo")]
    expected = {
        bench.messages(("pair-math-v1" if q in bench.references else "pair-v2") + turn, q, answer_a=a[q], answer_b=b[q])
        for q in bench.questions
        for turn in ("", "-multi-turn")
        for a, b in (sides, sides[::-1])
    }
    assert {contents(body) for body in judge.requests} == expected
    assert "is unreliable" in run.out


def test_japanese_mt_bench_uses_stabilitys_prompts_and_ours_for_turn_2(judgebench, data_dir, serve):
    judge = serve(lambda _: "評価：[[5]]")
    command = ["benchmark=japanese_mt_bench", "limit=8", *served("model", serve(lambda _: "はい"))]
    run = judgebench(*command, *served("judge_model", judge))
    assert sum(prompt_of(body).startswith("[指示]") for body in judge.requests) == 8
    assert sum("[前の質問]" in prompt_of(body) for body in judge.requests) == 8
    assert "ターン 2（模範解答つき） の採点用プロンプトがない" in run.err
    assert "GPT-4 のスコアとは比較できません" in run.err
