import json
from pathlib import Path

import pytest
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from mlflow import MlflowClient

from judgebench.api import JudgeSettings
from judgebench.config.overrides import GROUPS
from judgebench.config.presets import preset_names
from judgebench.tasks.running import jobs_of
from tests.harness import prompt_of, served, write_jsonl


@pytest.fixture
def echo(serve):
    return serve(prompt_of)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["benchmark=starter"], "OPENAI_API_KEY"),
        (["modle=vicuna"], "Did you mean model?"),
        (["+model.systen_prompt=x"], "Did you mean model.system_prompt?"),
        (["judge_model=vicuma"], "Did you mean vicuna?"),
        (["judge.references=sometimes"], "'auto', 'always' or 'never'"),
        (["limit=0"], "limit=0"),
        (["limit=[1"], "[1"),
        (["model=hf"], "set .path"),
        (["model=a,b"], "sweep"),
        (["quickstart"], "quickstart"),
        (["questions=無い(1).csv"], "無い(1).csv: No such file"),
        (["question=Hi", "judge=pairwise", "judge_model=smollm2-135m"], "needs an opponent"),
    ],
)
def test_a_mistake_gets_exit_code_2_and_a_line_or_two(judgebench, arguments, message):
    run = judgebench(*arguments)
    assert run.code == 2
    assert message in run.err
    assert len(run.err.splitlines()) <= 2
    assert not run.folder.exists()


def test_a_bug_gets_exit_code_4(judgebench, monkeypatch):
    monkeypatch.setattr("judgebench.tasks.evaluate.load_workload", lambda _: 1 / 0)
    assert judgebench().code == 4


@pytest.mark.parametrize(
    "text",
    ["What's ${HOME}, or ${oc.env:PATH}?", "日本の首都は？", 'Say "a=b" [now] {x} \\ 100% ???', "1.10", "two\nlines"],
)
def test_an_ad_hoc_question_is_sent_as_typed_and_the_reasons_are_printed(judgebench, echo, serve, text):
    judge = serve(lambda _: "[bold]Because.[/bold]\x1b[2J [[5]]")
    run = judgebench(f"question={text}", "model.label=1.10", *served("model", echo), *served("judge_model", judge))
    assert prompt_of(echo.requests[0]) == text
    assert run.estimate("score", model="1.10")["value"] == 5
    assert "[bold]Because.[/bold]" in run.out
    assert "\x1b" not in run.out


def test_hydras_flags_may_stand_anywhere_and_show_the_text_as_typed(judgebench):
    run = judgebench("question=a, b?", "--cfg", "job", "limit=3")
    assert (run.code, "question: a, b?\n" in run.out, "limit: 3\n" in run.out) == (0, True, True)


def test_help_lists_every_preset(judgebench):
    run = judgebench("--help")
    assert run.code == 0
    assert [name for group in GROUPS for name in preset_names(group) if name not in run.out] == []


def test_a_users_own_preset_is_found_and_names_the_model(judgebench, echo):
    Path("conf/model").mkdir(parents=True)
    preset = f"backend: openai\nname: x\nbase_url: {echo.base_url}\nsystem_prompt: Costs ${{price}}\n"
    Path("conf/model/mine.yaml").write_text(preset)
    run = judgebench("task=generate", "question=Hi", "model=mine")
    assert run.rows("answers")[0]["model"] == "mine"
    assert echo.requests[0]["messages"][0]["content"] == "Costs ${price}"


def test_a_sweep_gives_one_named_run_each_and_generates_once(judgebench, serve, tracking_uri):
    write_jsonl("質問.jsonl", [{"turns": [f"q{n}"], "category": "数学 (基礎)" if n else "math"} for n in range(5)])
    models = serve(lambda body: f"{body['model']} {prompt_of(body)}")
    judge = serve(lambda body: "[[A]]" if "[[A]]" in prompt_of(body) else "[[7]]")
    run = judgebench(
        *("-m", "questions=質問.jsonl", "judge=single,pairwise", "language=en,ja", "experiment_name=sweep"),
        *served("model", models, "a,b"),
        *served("baseline", models),
        *served("judge_model", judge),
    )
    assert (run.code, len(models.requests)) == (0, 15)
    summaries = [json.loads(path.read_bytes()) for path in run.folder.glob("*/summary.json")]
    assert len({summary["run"]["fingerprint"] for summary in summaries}) == 8

    client = MlflowClient(tracking_uri)
    runs = client.search_runs([client.get_experiment_by_name("sweep").experiment_id], "tags.sweep != ''")
    assert len({logged.info.run_name for logged in runs}) == 8
    assert len({logged.data.tags["sweep"] for logged in runs}) == 1
    logged = next(r for r in runs if (r.data.params["model"], r.data.params["judge"]) == ("a", "single"))
    assert logged.data.metrics["score"] == logged.data.metrics["score/category/math"] == 7
    assert logged.data.metrics["score_low"] < 7 < logged.data.metrics["score_high"]
    assert {"judge_model", "language", "generation", "questions_hash", "prompts_hash"} <= logged.data.params.keys()
    assert "judgments.jsonl" in {artifact.path for artifact in client.list_artifacts(logged.info.run_id)}


def test_a_deleted_experiment_does_not_stop_later_runs(judgebench, echo, tracking_uri):
    client = MlflowClient(tracking_uri)
    client.delete_experiment(client.create_experiment("gone"))
    assert judgebench("task=generate", "question=Hi", "experiment_name=gone", *served("model", echo)).code == 0
    assert len(client.search_runs([client.get_experiment_by_name("gone-2").experiment_id])) == 1


def test_a_preset_is_the_same_wherever_it_is_named_and_a_run_is_composed_once(judgebench, monkeypatch):
    Path("conf/model").mkdir(parents=True)
    Path("conf/model/mine.yaml").write_text(
        "defaults: [_self_, openai]\nname: ${oc.env:MY_MODEL}\nconcurrency: 999\nbase_url: http://127.0.0.1:9/v1\n"
    )
    Path("conf/model/child.yaml").write_text("defaults: [mine, _self_]\nname: ${oc.env:MY_MODEL}-2\n")
    monkeypatch.setenv("MY_MODEL", "umpire")
    composed, load = [], ConfigLoaderImpl.load_configuration
    monkeypatch.setattr(
        ConfigLoaderImpl, "load_configuration", lambda *given, **keys: composed.append(1) or load(*given, **keys)
    )
    assert judgebench("task=analyze").code == 2 and len(composed) == 1

    (job,) = jobs_of(["model=child", "judge.jury=[child,smollm2-135m]"], {})
    _, settings = job.checked
    assert settings.model.name == "umpire-2" and settings.model.concurrency != 999
    assert settings.model == settings.judge.jury[0] == JudgeSettings(jury=["child", "smollm2-135m"]).jury[0]
