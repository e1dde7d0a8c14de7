import json
import random
from pathlib import Path

import pytest

from tests.harness import served, write_jsonl


@pytest.fixture(scope="module")
def base(classifier):
    return classifier(kind="AutoModelForCausalLM", initializer_range=0.02)


def preferences(name, count, planted=True, start=0):
    """The better answer is the one with a 7 in it. Lengths are random."""
    draw, rows = random.Random(start), []
    for number in range(start, start + count):
        good, bad = ("".join(draw.choices("abc", k=draw.randrange(1, 9))) + end for end in "70")
        chosen, rejected = (good, bad) if planted or draw.random() < 0.5 else (bad, good)
        rows.append({"prompt": f"Q{number}", "chosen": chosen, "rejected": rejected})
    return write_jsonl(name, rows)


@pytest.fixture
def train(judgebench, base):
    keys = ["task=train", f"train.base={base}", "train.learning_rate=0.005", "train.held_out=0.4"]
    return lambda *more, **options: judgebench(*keys, *more, **options)


def test_a_planted_preference_is_learnt_and_the_judge_is_handed_over(train, judgebench, tracking_uri):
    import transformers
    from mlflow import MlflowClient

    votes, foreign = preferences("votes.jsonl", 200), preferences("other.jsonl", 60, start=150)
    run = train(f"votes={votes}", f"train.foreign={foreign}")
    assert run.code == 0, run.err
    agreement, length = (run.estimate("held_out_agreement", **by) for by in ({}, {"variant": "longer_answer"}))
    assert agreement["low"] > 0.85 and agreement["questions"] == 80 and length["low"] < 0.5 < length["high"]
    assert run.estimate("agreement_gap", variant="longer_answer")["value"] == pytest.approx(
        agreement["value"] - length["value"]
    )
    record = json.loads((run.folder / "model/judgebench_training.json").read_text())
    unseen = run.estimate("held_out_agreement", variant="foreign")["questions"]
    assert len(record["questions"]) == 120 and 10 < unseen < 60 and f"{60 - unseen} questions of train" in run.err
    assert run.summary["headline"] == agreement and "judge_model=trained_judge" in run.out

    assert transformers.pipeline("text-classification", run.folder / "model")("Q")[0]["score"] > 0
    assert f"{agreement['value']:.1%}" in (run.folder / "model/README.md").read_text()
    client = MlflowClient(tracking_uri)
    (logged,) = client.search_runs([client.get_experiment_by_name("judgebench").experiment_id], max_results=1)
    losses = [point.value for point in client.get_metric_history(logged.info.run_id, "train/loss")]
    assert len(losses) == 16 and losses[-1] < losses[0]

    preset = ["--config-dir", run.folder / "conf", "judge_model=trained_judge", "judge=pairwise"]
    later = judgebench(*preset, f"answers={votes}", f"votes={votes}")
    assert "trained on 120 of these 200 questions" in later.err
    assert later.estimate("overall_agreement")["value"] > 0.9


def test_on_coin_flips_the_interval_holds_a_half_and_nothing_is_recommended(train):
    run = train(f"votes={preferences('votes.jsonl', 300, planted=False)}", "train.epochs=1", "language=ja")
    agreement = run.estimate("held_out_agreement")
    assert agreement["low"] < 0.5 < agreement["high"]
    assert not run.summary["run"]["recommended"] and "推奨しません" in run.out and "judge_model=" not in run.out


def test_a_teacher_is_learnt_from_with_lora_and_tested_by_people(train, judgebench, serve):
    rows = [{"id": n, "question": f"Q{n}", "model": m, "answer": f"{n}{m}"} for n in range(40) for m in "70"]
    answers = f"answers={write_jsonl('answers.jsonl', rows)}"
    grader = serve(lambda body: "[[9]]" if "7\n[End" in body["messages"][-1]["content"] else "[[2]]")
    teacher = judgebench(answers, *served("judge_model", grader))
    votes = [
        {"question_id": n, "model_a": "7", "model_b": "0", "judge": person, "winner": winner}
        for n in range(40)
        for person, winner in (("ann", "model_a"), ("bob", "model_a"), ("cy", "model_b"))
    ]
    given = f"judgments={teacher.folder}", f"votes={write_jsonl('votes.jsonl', votes)}"
    run = train(*given, "train.lora=2", "train.epochs=12")
    assert run.code == 0 and run.summary["run"]["training_pairs"] == 24, run.err
    figures = [run.estimate("held_out_agreement", **by)["value"] for by in ({}, {"variant": "teacher"})]
    assert figures == pytest.approx([2 / 3, 2 / 3])
    assert run.estimate("agreement_gap", variant="people")["value"] == pytest.approx(2 / 3 - 1 / 3)
    assert not (run.folder / "model/adapter_config.json").exists()


def test_a_killed_training_goes_on_and_ends_the_same(train, monkeypatch):
    from judgebench.tasks.train import fitting

    votes = f"votes={preferences('votes.jsonl', 200)}"
    whole, steps, loss = train(votes), [], fitting._loss

    def counted(*arguments, **options):
        steps.append(None)
        if len(steps) == 10:
            raise KeyboardInterrupt
        return loss(*arguments, **options)

    monkeypatch.setattr(fitting, "_loss", counted)
    assert train(votes).code != 0
    (scratch,) = filter(Path.is_dir, Path("cache/training").iterdir())
    (scratch / "checkpoint-12").mkdir()
    resumed = train(votes, out="resumed")
    assert "from step 8" in resumed.err and len(steps) == 10 + 8
    assert [row["reply"] for row in resumed.rows("judgments")] == [row["reply"] for row in whole.rows("judgments")]
    assert train(votes, out="resumed").code == 0 and len(steps) == 18 and not scratch.exists()


def test_nothing_is_trained_in_a_dry_run_or_on_too_little(train):
    dry = train(f"votes={preferences('votes.jsonl', 20)}", "dry_run=true")
    assert dry.code == 0 and "train on 12 pairs" in dry.out and not Path("cache/training").exists()
    assert "would be held out" in train(f"votes={preferences('few.jsonl', 8)}").err
    write_jsonl("bare.jsonl", [{"question_id": 1, "model_a": "a", "model_b": "b", "winner": "model_a"}])
    assert "Give answers=" in train("votes=bare.jsonl").err
