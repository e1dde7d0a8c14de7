import json
import re
from pathlib import Path

import pytest
from mlflow import MlflowClient

from judgebench.report.mlflow import tracked
from judgebench.report.mlflow.store import Tracker
from judgebench.report.mlflow.tracked import job_name
from tests.harness import prompt_of, served, write_jsonl

HEADLINE = "0_headline/value"


@pytest.fixture
def client(tracking_uri):
    return MlflowClient(tracking_uri)


@pytest.fixture
def judge(serve):
    def respond(body):
        worth = [int(found) for found in re.findall(r"worth (\d)", prompt_of(body))]
        return f"[[{worth[0] if len(worth) == 1 else 'AB'[worth[1] > worth[0]]}]]"

    return served("judge_model", serve(respond))


def logged(client, outcome):
    return client.get_run(re.findall(r"MLflow run (\w+)", outcome.out)[-1])


def graded(judgebench, judge, name, worth, *options):
    rows = [{"question": f"なぜ{n}？", "answer": f"worth {worth + n % 2} 日本語の答え"} for n in range(8)]
    return judgebench(f"answers={write_jsonl(f'{name}.jsonl', rows)}", "language=en", *judge, *options)


def test_a_sweeps_jobs_share_a_headline_that_comes_first_and_nest_under_its_summary(judgebench, serve, judge, client):
    write_jsonl("q.jsonl", [{"question": f"Why {n}?"} for n in range(6)])
    models = serve(lambda body: f"worth {body['model'][-1]}")
    sweep = judgebench(
        *("-m", "questions=q.jsonl", "judge=single,pairwise", "experiment_name=nested", *judge),
        *served("model", models, "org/tuned-v2,org/tuned-v7"),
        *served("baseline", models, "base5"),
    )
    assert sweep.code == 0, sweep.err
    parent = logged(client, sweep)
    tag, experiment = parent.data.tags["summary_of"], parent.info.experiment_id
    jobs = client.search_runs([experiment], f"tags.sweep = '{tag}'")
    assert {job.info.run_name: job.data.metrics[HEADLINE] for job in jobs} == pytest.approx(
        {"#0 single v2": 1 / 9, "#1 single v7": 6 / 9, "#2 pairwise v2": 0, "#3 pairwise v7": 1}
    )
    for job in jobs:
        metrics = job.data.metrics
        assert job.data.tags["mlflow.parentRunId"] == parent.info.run_id
        assert min(metrics) == HEADLINE and job.data.tags["headline"] in metrics
        assert 0 <= metrics[f"{HEADLINE}_low"] <= metrics[HEADLINE] <= metrics[f"{HEADLINE}_high"] <= 1
        assert sorted(job.data.params)[:2] == ["0_judge", "0_model.name"]
    assert {key.partition("/")[0] for key in parent.data.metrics} <= {"effect", "usage"}
    assert any(key.startswith("effect/") for key in parent.data.metrics)
    assert Tracker(client.tracking_uri).latest_sweep(experiment) == tag


def test_gates_line_up_and_a_failed_one_is_failed(judgebench, judge, client):
    old, new = graded(judgebench, judge, "old", 6), graded(judgebench, judge, "new", 4)
    failed, passed = (
        logged(client, judgebench("task=compare", f"compare.before={before.folder}", f"compare.after={after.folder}"))
        for before, after in ((old, new), (new, old))
    )
    for run, status, gate, difference in ((failed, "FAILED", "failed", -2), (passed, "FINISHED", "passed", 2)):
        assert (run.info.status, run.data.tags["gate"]) == (status, gate)
        assert run.info.run_name.startswith(f"gate {gate}")
        assert run.data.metrics["1_gate/passed"] == 1 - run.data.metrics["1_gate/failed"] == (gate == "passed")
        assert run.data.metrics["1_gate/difference"] == difference
        assert run.data.metrics[HEADLINE] == pytest.approx(0.5 + difference / 18)
    assert len(client.load_table(failed.info.experiment_id, "cases.json", [failed.info.run_id])) == 8


def test_the_cases_are_a_bounded_table_with_readable_japanese(judgebench, judge, client, monkeypatch, tmp_path):
    monkeypatch.setattr(tracked, "MOST_ROWS", 5)
    monkeypatch.setattr(tracked, "LONGEST_CELL", 11)
    run = logged(client, graded(judgebench, judge, "mine", 6))
    table = client.load_table(run.info.experiment_id, "cases.json", [run.info.run_id])
    assert (list(table["verdict"]), run.data.tags["cases"]) == ([6, 7, 6, 7, 6], "5/8")
    text = Path(client.download_artifacts(run.info.run_id, "cases.json", str(tmp_path))).read_text(encoding="utf-8")
    assert "なぜ0？" in text and json.loads(text)["data"][0][1] == "worth 6 日本語…"


def test_a_run_with_too_many_failures_has_no_headline(judgebench, serve, client):
    judge = serve(lambda body: "[[9]]" if "worth 6" in prompt_of(body) else "No idea.")
    run = logged(client, graded(judgebench, served("judge_model", judge), "mine", 6))
    assert (run.info.status, run.data.metrics["score"], HEADLINE in run.data.metrics) == ("FAILED", 9, False)


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (["org/Small-135M-Instruct", "org/Small-360M-Instruct"], ["135M", "360M"]),
        (["gpt-4", "gpt-4-turbo"], ["4", "4-turbo"]),
        (["0.2", "1"], ["key=0.2", "key=1"]),
        (["", "Be brief"], ["key=", "Be brief"]),
    ],
)
def test_a_jobs_name_keeps_what_differs(values, names):
    jobs = [{"some.key": value} for value in values]
    assert [job_name(0, job, jobs) for job in jobs] == [f"#0 {name}" for name in names]
