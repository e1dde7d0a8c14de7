import shutil
from pathlib import Path

import pytest

from judgebench.analysis.ranking import training_steps
from tests.harness import served


@pytest.fixture
def trained(judgebench, tiny, serve):
    folder, _ = tiny(max_position_embeddings=512)
    for name in ("base", "runs/checkpoint-1000", "runs/checkpoint-200", "runs/checkpoint-40"):
        shutil.copytree(folder, name)
    Path("runs/checkpoint-logs").mkdir()
    judge = serve(lambda body: "[[C]]" if "[[C]]" in body["messages"][-1]["content"] else "[[5]]")
    options = ["question=Hi", "generation=greedy", "generation.max_new_tokens=2", *served("judge_model", judge)]
    return lambda *more: judgebench(*options, "model=hf", "model.chat_template=chatml", *more)


@pytest.mark.parametrize(("mode", "verdicts"), [("single", 4), ("pairwise", 6)])
def test_a_pattern_names_checkpoints_that_meet_the_base(trained, mode, verdicts):
    base = ["baseline=hf", "baseline.path=base", "baseline.chat_template=chatml"]
    run = trained("model.path=runs/checkpoint-*", f"judge={mode}", *base)
    info = run.summary["run"]
    assert info["models"] == ["checkpoint-40", "checkpoint-200", "checkpoint-1000", "base"]
    assert (list(info["steps"].values()), info["base"]) == ([40, 200, 1000], "base")
    assert len(run.rows("judgments")) == verdicts and "left out: checkpoint-logs" in run.err
    assert sorted(*info["tied_for_best"].values()) == sorted(info["models"])


def test_a_pattern_that_matches_nothing(trained):
    run = trained("model.path=runs/step-*")
    assert run.code == 2 and "matches no folder" in run.err


def test_steps_are_read_only_where_they_make_a_curve():
    assert training_steps({"a/step_1", "a/step_2", "llama-2"}, None)[1] == "llama-2"
    assert list(training_steps({"step_500", "step_1.5k", "step_10K"}, None)[0].values()) == [500, 1500, 10_000]
    assert training_steps({"epoch0.5", "epoch1.5"}, None) == ({}, None)
    assert training_steps({"a/step_1", "b/step_1"}, None) == ({}, None)
    assert training_steps({"llama-2", "llama-3", "jupiter5"}, None) == ({}, None)
