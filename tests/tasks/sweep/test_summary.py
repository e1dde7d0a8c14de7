import json
import random
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest
from mlflow import MlflowClient

from judgebench import api
from tests.harness import prompt_of, served, write_jsonl
from tests.loopback_server import refusal

QUALITY = {"small": 0.0, "medium": 1.0, "large": 2.0}


def grader(offsets):
    """Planted: each model's quality, 1 less from the harsh judge, and 0.7 more in Japanese."""

    def respond(body):
        prompt, judge = prompt_of(body), body["model"]
        model, question = re.search(r"(\w+) on (\d+)", prompt).groups()
        level = 4 + int(question) % 3 + offsets(judge, model) - (judge == "harsh") + 0.7 * ("評価" in prompt)
        return f"[[{min(10, max(1, level + random.Random(prompt + judge).gauss(0, 0.6))):.2f}]]"

    return respond


@pytest.fixture
def command(judgebench, serve):
    def answer(body):
        return refusal(404, "no such model") if body["model"] == "absent" else f"{body['model']} on {prompt_of(body)}"

    def arguments(*swept, offsets=lambda judge, model: QUALITY[model], questions=40):
        write_jsonl("q.jsonl", [{"id": n, "question": str(n)} for n in range(questions)])
        roles = [*served("model", serve(answer), "small"), *served("judge_model", serve(grader(offsets)), "kind")]
        keys = {argument.partition("=")[0] for argument in swept}
        return ["-m", "questions=q.jsonl", *(role for role in roles if role.partition("=")[0] not in keys), *swept]

    return arguments


def effects(summary):
    return {(e["by"]["factor"], e["by"]["level"]): e for e in summary["estimates"] if e["name"] == "effect"}


@pytest.mark.slow
def test_planted_effects_are_found_and_analyze_gives_the_same(judgebench, command):
    sweep = judgebench(*command("model.name=small,medium,large", "judge_model.name=kind,harsh", "language=en,ja"))
    assert sweep.code == 0, sweep.err
    planted = {("model.name", "medium"): 1, ("model.name", "large"): 2, ("judge_model.name", "harsh"): -1}
    found = effects(sweep.summary)
    for key, size in (planted | {("language", "ja"): 0.7}).items():
        assert found[key]["low"] < size < found[key]["high"] and found[key]["questions"] == 40
        assert found[key]["high"] - found[key]["low"] < 0.8 and found[key]["p_adjusted"] < 0.001
    assert len(found) == 4 and sweep.summary["run"]["tied_for_best"] == {"score": ["model.name=large"]}
    assert "4 set-ups (judge_model.name, language) all put the models in the same order" in sweep.summary["findings"][1]
    assert "The effect of each factor" in (sweep.folder / "report.html").read_text(encoding="utf-8")
    again = judgebench("task=analyze", f"judgments={sweep.folder}").summary
    assert (again["estimates"], again["findings"]) == (sweep.summary["estimates"], sweep.summary["findings"])


def test_judges_that_disagree_on_the_winner_are_named(judgebench, command):
    def offsets(judge, model):
        return QUALITY[model] if judge == "kind" else 2 - QUALITY[model]

    sweep = judgebench(*command("model.name=small,large", "judge_model.name=kind,odd", offsets=offsets, questions=12))
    said = " ".join(sweep.summary["findings"])
    assert "no single winner" in said and "disagree on the winner: it depends on judge_model.name" in said
    assert "With judge_model.name=odd: model.name=small > model.name=large." in said and "more than chance" in said


def test_a_failed_job_is_named_and_a_longer_sweep_replaces_the_summary(judgebench, command):
    arguments = command("model.name=small,absent,large", questions=6)
    sweep = judgebench(*arguments, out="sweep")
    assert sweep.code == 2 and effects(sweep.summary).keys() == {("model.name", "large")}
    assert any("The job model.name=absent failed" in line and "no such" in line for line in sweep.summary["findings"])
    longer = judgebench(*arguments[:-1], "model.name=medium,small,large", out="sweep").summary
    assert [job["varied"]["model.name"] for job in longer["run"]["jobs"]] == ["medium", "absent", "small", "large"]


def test_a_folder_from_before_jobs_recorded_their_keys(judgebench, command):
    sweep = judgebench(*command("model.name=small,large", "judge.temperature=0,0.5", questions=6))
    shutil.copytree(sweep.folder, "old", ignore=lambda folder, names: ["summary.json"] * (Path(folder) == sweep.folder))
    for path in Path("old").glob("*/summary.json"):
        summary = json.loads(path.read_bytes())
        del summary["run"]["varied"]
        path.write_text(json.dumps(summary))
    assert effects(judgebench("task=analyze", "judgments=old").summary) == effects(sweep.summary) != {}


def test_seeds_are_one_row_and_no_factor(judgebench, command):
    sweep = judgebench(*command("seed=0,1", "model.name=small,large", questions=6))
    rows = [e for e in sweep.summary["estimates"] if e["name"] == "sweep_result"]
    assert [(row["n"], row["questions"]) for row in rows] == [(12, 6)] * 2 and len(effects(sweep.summary)) == 1


def test_language_is_confounded_with_a_benchmarks_prompts(judgebench, serve, data_dir):
    judge = served("judge_model", serve(lambda _: "[[5]]"))
    sweep = judgebench("-m", "language=en,ja", "answers=released", "limit=2", *judge)
    assert "The effect of language is confounded: it also changes whose prompt is used." in sweep.summary["notes"]


def test_a_sweep_with_no_judge_and_a_dry_run(judgebench, command):
    arguments = command("model.name=small,large", "task=generate", questions=2)
    assert judgebench(*arguments).summary["findings"] == ["All 2 jobs finished."]
    assert not judgebench(*arguments, "dry_run=true").folder.exists()


def test_python_gets_the_summary(command, tracking_uri):
    results = api.run(*command("model.name=small,large", questions=6), cache_dir="cache", tracking_uri=tracking_uri)
    assert len(results) == 2 and results.summary.folder == results[0].folder.parent
    assert api.load_run(results.summary.folder).estimate("effect") == results.summary.estimate("effect")


@pytest.mark.slow
def test_optuna_maximises_the_headline(judgebench, command):
    options = ["n_trials=6", "n_jobs=1", "sampler.seed=1"]
    sweeper = ["hydra/sweeper=optuna", "hydra.sweep.dir=optuna", *(f"hydra.sweeper.{option}" for option in options)]
    sweep = judgebench(*command("model.name=small,large", questions=6), *sweeper)
    assert sweep.code == 0, sweep.err
    large = sweep.estimate("sweep_result", **{"set.model.name": "large"})["value"]
    best = Path("optuna/optimization_results.yaml").read_text()
    assert "name: large" in best and float(best.rpartition("best_value:")[2]) == pytest.approx((large - 1) / 9)


def test_optuna_may_not_minimise(judgebench, command):
    sweep = judgebench(*command("model.name=small,large"), "hydra/sweeper=optuna", "hydra.sweeper.direction=minimize")
    assert sweep.code == 2 and "worst setting" in sweep.err


def pivot(sweep):
    """The rows of the first table of tables.md."""
    lines = (sweep.folder / "tables.md").read_text(encoding="utf-8").replace("\\", "").split("\n\n")[1].splitlines()
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines[:1] + lines[2:]]


def marked_bots():
    """`steady` misses one point of every other case, and `erratic` every point of one case in five."""
    for name, fails in (("steady", lambda n, point: n % 2 and point == 0), ("erratic", lambda n, _: n % 5 == 0)):
        texts = [" ".join(f"p{point}" for point in range(4) if not fails(n, point)) or "none" for n in range(40)]
        write_jsonl(f"{name}.jsonl", [{"id": n, "question": f"Q{n}", "answer": text} for n, text in enumerate(texts)])
    checks = "".join(f"  - {{name: p{point}, check: contains, value: p{point}}}\n" for point in range(4))
    Path("rubric.yaml").write_text(f"criteria:\n{checks}")
    return ["-m", "answers=steady.jsonl,erratic.jsonl", "judge=rubric", "judge.rubric=rubric.yaml"]


def test_bots_are_ranked_by_their_cases_everywhere_and_a_failed_gate_is_said_first(judgebench):
    sweep = judgebench(*marked_bots(), "gate.min_case_pass_rate=0.7")
    assert sweep.code == 1
    assert sweep.estimate("pass_rate", model="steady")["value"] > sweep.estimate("pass_rate", model="erratic")["value"]
    assert sweep.summary["run"]["tied_for_best"] == {"case_pass_rate": ["erratic.jsonl"]}
    assert sweep.summary["findings"][0] == "The gate failed in 1 of 2 jobs: answers=steady.jsonl."
    assert [job["state"] for job in sweep.summary["run"]["jobs"]] == ["gate_failed", "gate_passed"]
    assert [(row[0], row[1][:7]) for row in pivot(sweep)[1:]] == [
        ("erratic.jsonl", "**80.0%"),
        ("steady.jsonl", "50.0% ["),
    ]
    links = re.findall(r'href="\./([^"]+)"', (sweep.folder / "report.html").read_text(encoding="utf-8"))
    assert len(links) == 2 and all((sweep.folder / unquote(link)).is_file() for link in links)


def test_a_model_with_a_kinder_judge_is_not_ranked(judgebench, command):
    def offsets(judge, model):
        return 3.0 if judge == "kinder" else 0.0

    judgebench(*command("model.name=small,large", offsets=offsets, questions=8), out="sweep")
    later = command("model.name=small,large,d", "judge_model.name=kinder", offsets=offsets, questions=8)
    sweep = judgebench(*later, out="sweep")
    said = " ".join(sweep.summary["findings"])
    assert sweep.code == 2 and sweep.summary["run"]["tied_for_best"] == {}
    assert "there is no ranking" in said and "beats" not in said and "were not part of this command" in said
    assert [job["state"] for job in sweep.summary["run"]["jobs"]] == ["finished"] * 3
    assert ("model.name", "d") not in effects(sweep.summary) and "**" not in str(pivot(sweep))


def test_models_that_share_no_question_are_not_tied_for_best(judgebench, serve):
    for name, start in (("one", 0), ("other", 100)):
        rows = [{"id": n, "question": f"Question {start + n}", "answer": f"{name} on {n}"} for n in range(6)]
        write_jsonl(f"{name}.jsonl", rows)
    sweep = judgebench("-m", "answers=one.jsonl,other.jsonl", *served("judge_model", serve(grader(lambda *_: 0))))
    assert sweep.summary["run"]["tied_for_best"] == {} and "there is no ranking" in sweep.summary["findings"][0]


def test_a_refused_rerun_leaves_a_finished_sweep_as_it_was(judgebench, command):
    arguments = command("model.name=small,large", questions=6)
    folder = judgebench(*arguments, out="sweep").folder

    def files():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before = files()
    refused = judgebench(*arguments, "judge.temperature=0.5", out="sweep")
    assert refused.code == 2 and "left as they were" in refused.err and files() == before


def test_a_job_that_stops_early_has_a_failed_run_under_its_sweep(judgebench, command, tracking_uri):
    sweep = judgebench(*command("model.name=small,absent", questions=2), "experiment_name=halted")
    client = MlflowClient(tracking_uri)
    runs = {
        run.info.run_name: run for run in client.search_runs([client.get_experiment_by_name("halted").experiment_id])
    }
    stopped, (parent,) = runs["#1 absent"], (run for run in runs.values() if "summary_of" in run.data.tags)
    assert (stopped.info.status, stopped.data.tags["mlflow.parentRunId"]) == ("FAILED", parent.info.run_id)
    assert "no such model" in stopped.data.tags["error"] and sweep.summary["run"]["jobs"][1]["state"] == "failed"


def test_a_sweep_over_benchmarks_ends_in_their_official_figures(judgebench, serve, data_dir):
    def answer(body):
        return f"PLAYER {body['model']}"

    def judge(body):
        """On Arena-Hard, `large` wins strongly when first and loses slightly when second: 75%, where votes give 50%."""
        prompt = prompt_of(body)
        if "[[A>>B]]" not in str(body["messages"]):
            return "[[9]]" if "PLAYER large" in prompt else "[[4]]"
        return "[[A>>B]]" if prompt.rfind("PLAYER large") in range(prompt.index("Assistant B")) else "[[A>B]]"

    roles = [*served("model", serve(answer), "small,large"), *served("judge_model", serve(judge))]
    sweep = judgebench("-m", "benchmark=arena_hard,mt_bench", *roles, "limit=6", "max_turns=1")
    assert sweep.code == 0, sweep.err
    header, *rows = pivot(sweep)
    assert header == ["model.name", "arena_hard: Arena-Hard score", "mt_bench: Score"]
    assert [[cell.split()[0] for cell in row] for row in rows] == [
        ["large", "**75.0%", "**9.00"],
        ["small", "50.0%", "4.00"],
    ]
    assert r"\textbf{75.0\%" in (sweep.folder / "tables.tex").read_text(encoding="utf-8")
    assert "On arena_hard, mt_bench, the judge, protocol or questions differ" in sweep.out
    assert "benchmark=arena_hard model.name=large: Arena-Hard score 75.0%" in sweep.out
