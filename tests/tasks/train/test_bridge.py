"""Preferences out and in, datasets, an open judge, and TRL's trainers."""

import json
import re
from pathlib import Path

import pytest

from judgebench.api import JudgeSettings, OpenAISettings, OpenJudge, RewardSettings, Sample, reward_function
from judgebench.errors import CallsFailedError
from judgebench.models.backends.reward import scorer
from tests.harness import prompt_of, read_jsonl, served, shown_pair, write_jsonl

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def said(role, text):
    return {"role": role, "content": text}


def by_its_number(body):
    found = re.findall(r"grade (\d+)", prompt_of(body))
    return f"[[{found[-1]}]]" if found else "Unreadable."


@pytest.fixture
def loads(monkeypatch):
    seen, load = [], scorer.load_classifier
    monkeypatch.setattr(scorer, "load_classifier", lambda settings: seen.append(settings) or load(settings))
    return seen


def texts_of(file):
    return [{key: row[key] for key in ("prompt", "chosen", "rejected")} for row in read_jsonl(file)]


def test_graded_samples_become_the_best_against_the_worst(judgebench, serve):
    samples = {"1": ["grade 3", "grade 9, at length", "grade 5"], "2": ["grade 4", "grade 5"], "3": ["grade 4", "?"]}
    samples["4"] = ["grade 6", "So, grade 6"]
    rows = [
        {"id": name, "sample": sample, "question": f"Q{name}", "answer": text}
        for name, texts in samples.items()
        for sample, text in enumerate(texts)
    ]
    given = f"answers={write_jsonl('a.jsonl', rows)}", "export=preferences", "preferences.margin=2"
    run = judgebench(*given, *served("judge_model", serve(by_its_number)))
    assert read_jsonl(run.folder / "preferences.jsonl") == [
        {
            **{"id": 1, "case": "1", "turn": 1, "rater": "judge_model", "lead": 6},
            **{"chosen_model": "a #2", "rejected_model": "a", "chosen_verdict": 9, "rejected_verdict": 3},
            "prompt": [said("user", "Q1")],
            "chosen": [said("assistant", "grade 9, at length")],
            "rejected": [said("assistant", "grade 3")],
        }
    ]
    assert all(
        part in run.err for part in ("one in 100%", "1 tie", "1 failed", "1 under preferences.margin", "1 answer")
    )


def test_pairs_leave_out_ties_flips_and_failures_and_read_back_as_votes(judgebench, serve):
    def respond(body):
        first, second = shown_pair(body)
        kind = first.split()[0]
        return {"win": "[[A]]" if first < second else "[[B]]", "tie": "[[C]]", "flip": "[[A]]", "lost": "?"}[kind]

    kinds = ["win", "win", "tie", "flip", "lost"]
    rows = [{"question": f"Q{n}", "model": m, "answer": f"{kind} {m}"} for n, kind in enumerate(kinds) for m in "ba"]
    judge = ["judge=pairwise", *served("judge_model", serve(respond))]
    run = judgebench(f"answers={write_jsonl('a.jsonl', rows)}", "export=preferences", "preferences.format=text", *judge)
    file = run.folder / "preferences.jsonl"
    assert texts_of(file) == [{"prompt": f"Q{n}", "chosen": "win a", "rejected": "win b"} for n in range(2)]
    assert all(part in run.err for part in ("1 tie", "1 that flipped", "1 failed"))
    again = judgebench(f"answers={file}", f"votes={file}", *judge)
    assert (again.estimate("overall_agreement")["value"], again.estimate("overall_agreement")["n"]) == (1, 2)


HISTORY = [said("user", "Hi"), said("assistant", "Hello"), said("user", "Sum?")]


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": HISTORY, "chosen": [said("assistant", "4")], "rejected": [said("assistant", "5")]},
        {"chosen": [*HISTORY, said("assistant", "4")], "rejected": [*HISTORY, said("assistant", "5")]},
        {"prompt": "Hi", "chosen": [*HISTORY, said("assistant", "4")], "rejected": [*HISTORY, said("assistant", "5")]},
    ],
)
def test_votes_come_in_each_of_trls_layouts(judgebench, row):
    run = judgebench("task=analyze", f"votes={write_jsonl('v.jsonl', [row])}", "export=preferences")
    assert texts_of(run.folder / "preferences.jsonl") == [
        {"prompt": HISTORY, "chosen": [said("assistant", "4")], "rejected": [said("assistant", "5")]}
    ]


def test_a_dataset_is_read_from_its_folder_or_by_its_name(judgebench, serve, monkeypatch, tmp_path):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets")
    rows = datasets.Dataset.from_list(
        [{"question": f"Q{n}", "answer": f"grade {n + 1}", "category": n % 2} for n in range(6)]
    )
    rows = rows.cast_column("category", datasets.ClassLabel(names=["even", "odd"]))
    datasets.DatasetDict(train=rows, test=rows.select([5])).save_to_disk("saved")
    Path("repository").mkdir()
    rows.to_parquet("repository/train.parquet")
    judge = served("judge_model", serve(by_its_number))
    test = judgebench("answers=saved", "split=test", *judge)
    assert (
        test.estimate("score", category="odd")["value"] == 6 and "- saved" in (test.folder / "config.yaml").read_text()
    )
    assert judgebench("answers=hf:repository", "split=train[:3]", *judge).estimate("score")["value"] == 2
    asked = judgebench("task=generate", "questions=hf:repository", *served("model", serve(lambda _: "Yes.")))
    assert len(asked.rows("answers")) == 6
    assert "It has train, test" in judgebench("answers=saved", *judge).err
    assert "this run reads none" in judgebench("question=Why?", "split=test", *judge).err


def test_an_open_judge_loads_once(reward_folder, tmp_path, loads):
    with OpenJudge(RewardSettings(path=reward_folder), cache_dir=tmp_path) as judge:
        first, second = (judge.judge([Sample("Why?", text)]).headline.value for text in ("So.", "No."))
        assert reward_function(judge)(["Why?"], ["No.", [said("assistant", "So.")]]) == [second, first]
    assert (len(loads), judge.usage.calls) == (1, 2)


def test_a_failed_verdict_is_none_and_the_budget_holds_over_calls(serve, tmp_path):
    server = serve(by_its_number)
    model = OpenAISettings(name="j", base_url=server.base_url, price={"input": 0, "output": 1e5})
    reward = reward_function(model, JudgeSettings(max_new_tokens=10), budget_usd=2.2, cache_dir=tmp_path)
    prompts = [[said("user", "Hi"), said("assistant", "grade 1"), said("user", "Sum?")], "Why?"]
    assert reward(prompts, ["grade 7", "?"], spec=["Be kind", "Be brief"]) == [7, None]
    assert len(server.requests) == 2
    with pytest.raises(CallsFailedError, match="budget"):
        reward("Why?", ["grade 2", "grade 3"])
    assert reward.judge.usage.cost_usd <= 2.2


def test_a_rubric_and_a_judge_of_pairs_give_rewards(serve, tmp_path):
    checks = [
        {"name": "a", "check": "contains", "column": "word", "weight": 3},
        {"name": "b", "check": "not_contains", "value": "sorry"},
    ]
    (rubric := tmp_path / "r.json").write_text(json.dumps(checks))
    marks = reward_function(judge=JudgeSettings(mode="rubric", rubric=str(rubric)), cache_dir=tmp_path)
    assert marks("Q", ["cat", "sorry cat", "cat", ""], word=["cat", "cat", "dog", "cat"]) == [1, 0.75, 0.25, 0]

    server = serve(lambda body: "[[A]]" if shown_pair(body)[0] > shown_pair(body)[1] else "[[B]]")
    model = OpenAISettings(name="j", base_url=server.base_url)
    wins = reward_function(model, JudgeSettings(mode="pairwise"), cache_dir=tmp_path)
    assert wins(["Q", "Q", "Q", "R", "R", "S"], ["b", "c", "a", "x", "y", "z"]) == [0.5, 1, 0, 0, 1, None]


def quick(folder):
    keys = {"max_steps": 3, "logging_steps": 1, "save_strategy": "no", "use_cpu": True, "bf16": False, "report_to": []}
    return keys | {"output_dir": folder, "gradient_checkpointing": False, "disable_tqdm": True}


@pytest.mark.slow
def test_our_export_trains_in_dpo_with_our_callback(judgebench, answers, reward, reward_folder, tmp_path, loads):
    import datasets
    import trl

    from judgebench.api.training import JudgeCallback

    run = judgebench(answers, *reward, "judge=pairwise", "export=preferences")
    rows = datasets.Dataset.from_json(str(run.folder / "preferences.jsonl"), cache_dir=str(tmp_path))
    trainer = trl.DPOTrainer(
        SMOL, args=trl.DPOConfig(per_device_train_batch_size=1, **quick(tmp_path)), train_dataset=rows
    )
    with OpenJudge(RewardSettings(path=reward_folder), cache_dir=tmp_path) as judge:
        questions = [f"Name a thing with {n} legs." for n in range(5)]
        trainer.add_callback(JudgeCallback(trainer, questions, judge, every=2, max_new_tokens=4))
        trainer.train()
    history = trainer.state.log_history
    judged = [row for row in history if "judge/reward" in row]
    assert [row["step"] for row in judged] == [0, 2, 3] and len(loads) == 2
    assert all(row["judge/reward_low"] < row["judge/reward"] < row["judge/reward_high"] for row in judged)
    assert [row["step"] for row in history if "loss" in row] == [1, 2, 3]


@pytest.mark.slow
def test_grpo_takes_steps_on_our_reward(reward_folder, tmp_path, loads):
    import datasets
    import trl

    rows = datasets.Dataset.from_list([{"prompt": [said("user", f"Name {n} fruits.")]} for n in range(4)])
    arguments = trl.GRPOConfig(
        per_device_train_batch_size=2, num_generations=2, max_completion_length=5, **quick(tmp_path)
    )
    reward = reward_function(RewardSettings(path=reward_folder), cache_dir=tmp_path)
    trainer = trl.GRPOTrainer(SMOL, reward, args=arguments, train_dataset=rows)
    trainer.train()
    steps = [row for row in trainer.state.log_history if "rewards/judgebench/mean" in row]
    assert len(steps) == 3 and any(row["grad_norm"] > 0 for row in steps) and len(loads) == 1
