import json
import math
import re
from pathlib import Path

import pytest

from judgebench.errors import InputError
from judgebench.judging.prompts.other_tools import ChatMlTemplate
from tests.harness import prompt_of, served
from tests.loopback_server import Response, completion

RATE, CONTROLLED, JUDGE = "alpaca_win_rate", "alpaca_lc_win_rate", "gpt-4-1106-preview"
PUBLISHED = {"claude-2.1": (0.157335, 0.2525), "FuseChat-Llama-3.1-8B-Instruct": (0.633316, 0.6539)}


@pytest.fixture
def folder(data_dir):
    return data_dir / "alpaca_eval"


@pytest.fixture
def alpaca(judgebench, folder):
    table = f"benchmark.length_control={folder / 'derived/df_gamed_standin.csv'}"
    return lambda *arguments: judgebench("benchmark=alpaca_eval", table, *arguments)


def annotations(folder, model="claude-2.1"):
    return json.loads((folder / f"annotations/{model}.json").read_bytes())


def official(folder, instruction, first, second):
    """The messages that the tool sends."""
    text = (folder / "judge_prompt.txt").read_text(encoding="utf-8")
    slots = {"instruction": instruction, "output_1": first, "output_2": second}
    messages = [part.split("\n", 1) for part in text.replace("<|im_end|>", "").split("<|im_start|>")[1:]]
    return tuple(
        (role, re.sub(r"\{(\w+)\}", lambda slot: slots[slot[1]], content.strip())) for role, content in messages
    )


def sent(body):
    return tuple((message["role"], message["content"]) for message in body["messages"])


def test_the_recorded_annotations_give_the_leaderboard(alpaca):
    run = alpaca("task=analyze", "judgments=released")
    for model, (plain, controlled) in PUBLISHED.items():
        assert run.estimate(RATE, model=model)["value"] == pytest.approx(plain, abs=1e-6)
        fitted = run.estimate(CONTROLLED, model=model)
        assert (fitted["value"], fitted["questions"]) == (pytest.approx(controlled, abs=0.0015), 805)
        assert fitted["low"] < controlled - 0.015 and fitted["high"] > controlled + 0.015
    assert re.search(r"NullModel +1 +86.5%", run.out) and "only a guide" not in run.err


@pytest.mark.slow
def test_a_replay_sends_the_official_messages_and_gives_the_figures(alpaca, serve, folder):
    rows, replies = annotations(folder), {}
    for row in (row for row in rows if row["raw_completion"]):
        top = {
            each["token"]: math.exp(each["logprob"])
            for each in row["raw_completion"]["logprobs"]["content"][0]["top_logprobs"]
        }
        first_wins = top.get("m", 0) / (top.get("m", 0) + top.get("M", 0))
        # The recorded preference tells the order, apart from the rule that we use.
        model_first = abs(first_wins - (row["preference"] - 1)) < abs(1 - first_wins - (row["preference"] - 1))
        pair = (row["output_2"], row["output_1"]) if model_first else (row["output_1"], row["output_2"])
        replies[official(folder, row["instruction"], *pair)] = row["raw_completion"]
        if first_wins == 0.5:
            replies[official(folder, row["instruction"], *pair[::-1])] = row["raw_completion"]
    outputs = {row["instruction"]: row["output_2"] for row in rows}
    model = serve(lambda body: outputs[prompt_of(body)])
    judge = serve(lambda body: Response(json={"choices": [replies[sent(body)]]}))
    run = alpaca("export=alpaca_eval", *served("model", model), *served("judge_model", judge, JUDGE))
    assert len(judge.requests) == 803 and all(sent(body) in replies for body in judge.requests)
    assert {(body["max_tokens"], body["temperature"], body["logprobs"]) for body in judge.requests} == {(1, 1, True)}
    assert run.estimate(RATE, model="model")["value"] == pytest.approx(0.157335, abs=1e-6)
    assert run.estimate(CONTROLLED, model="model")["value"] == pytest.approx(0.2525, abs=0.0015)
    assert "published leaderboard" in run.out

    (exported,) = run.folder.glob("alpaca_eval/model/*/annotations.json")
    ours = json.loads(exported.read_bytes())
    assert [row["preference"] for row in ours] == pytest.approx([row["preference"] for row in rows], abs=1e-6)
    again = alpaca("task=analyze", f"judgments={exported}")
    assert again.estimate(CONTROLLED)["value"] == pytest.approx(run.estimate(CONTROLLED)["value"])


def test_given_outputs_and_another_judge(alpaca, serve, folder, tmp_path):
    rows = [
        {"instruction": r["instruction"], "output": r["output_2"], "generator": "mine"} for r in annotations(folder)
    ]
    (outputs := tmp_path / "model_outputs.json").write_text(json.dumps([*rows, rows[0] | {"instruction": "Other?"}]))
    judge = serve(lambda _: completion("Based", "length", {"Based": 0.6, "m": 0.2, "M": 0.2}))
    run = alpaca(f"answers={outputs}", "limit=10", *served("judge_model", judge))
    assert (run.estimate(RATE, model="mine")["value"], len(judge.requests)) == (0.5, 10)
    assert "only a guide" in run.err and "answers none of" in run.err and "leaderboard" not in run.out


def test_every_released_model_meets_the_baseline_alone(alpaca, serve):
    judge = serve(lambda _: completion("m", "length", {"m": 0.9, "M": 0.1}))
    run = alpaca("answers=released", "limit=3", *served("judge_model", judge))
    assert [run.estimate(RATE, model=model)["n"] for model in PUBLISHED] == [3, 3] and len(judge.requests) == 6


def test_neither_letter_among_the_likely_tokens_is_a_failure(alpaca, serve):
    judge = serve(lambda _: completion("The", "length", {"The": 1.0}))
    run = alpaca("answers=released", "limit=2", *served("judge_model", judge))
    assert run.code == 3 and {row["status"] for row in run.rows("judgments")} == {"failed"}


def test_without_the_table_the_plain_rate_stands_and_the_licence_is_stated(judgebench, folder, monkeypatch):
    def offline(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr("pooch.retrieve", offline)
    copy = Path("data/alpaca_eval")
    for name in ("model_outputs/gpt4_1106_preview.json", "leaderboard.csv"):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes((folder / name).read_bytes())
    given = f"judgments={folder / 'annotations/claude-2.1.json'}"
    run = judgebench("task=analyze", "benchmark=alpaca_eval", given, "data_dir=data")
    assert run.estimate(RATE)["value"] == pytest.approx(0.157335, abs=1e-6)
    assert CONTROLLED not in {estimate["name"] for estimate in run.summary["estimates"]}
    assert "df_gamed.csv" in " ".join(run.summary["notes"]) and "non-commercial" in run.err


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_mode_serves_a_users_own_questions(judgebench, serve, language):
    def judge(body):
        good_first = prompt_of(body).index("GOOD") < prompt_of(body).index("POOR")
        return completion("m", "length", {"m": 0.8, "M": 0.2} if good_first else {"m": 0.2, "M": 0.8})

    roles = [*served("model", serve(lambda _: "GOOD")), *served("baseline", serve(lambda _: "POOR"))]
    run = judgebench(
        "benchmark=starter", "judge=one_token", f"language={language}", *roles, *served("judge_model", serve(judge))
    )
    assert run.estimate("win_rate", model="model")["value"] == 1


@pytest.mark.parametrize("text", ["<|im_start|>user\n{instruction} {output_1}<|im_end|>", "<|im_start|>user\nopen"])
def test_a_broken_prompt_file_is_refused(text):
    with pytest.raises(InputError, match=r"prompt\.txt"):
        ChatMlTemplate(text, "prompt.txt")
