import json
import random
import re
import shutil
from pathlib import Path

import pytest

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


def test_planted_effects_are_found_and_analyze_gives_the_same(judgebench, command):
    sweep = judgebench(*command("model.name=small,medium,large", "judge_model.name=kind,harsh", "language=en,ja"))
    assert sweep.code == 0, sweep.err
    planted = {("model.name", "medium"): 1, ("model.name", "large"): 2, ("judge_model.name", "harsh"): -1}
    found = effects(sweep.summary)
    for key, size in (planted | {("language", "ja"): 0.7}).items():
        assert found[key]["low"] < size < found[key]["high"] and found[key]["questions"] == 40
        assert found[key]["high"] - found[key]["low"] < 0.4 and found[key]["p_adjusted"] < 0.001
    assert len(found) == 4 and sweep.summary["run"]["tied_for_best"] == {"score": ["model.name=large"]}
    assert "All 4 set-ups (judge_model.name, language) agree on the ranking" in sweep.summary["findings"][1]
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
    assert judgebench(*arguments).summary["findings"] == ["All 2 job(s) finished."]
    assert not judgebench(*arguments, "dry_run=true").folder.exists()


def test_python_gets_the_summary(command, tracking_uri):
    results = api.run(*command("model.name=small,large", questions=6), cache_dir="cache", tracking_uri=tracking_uri)
    assert len(results) == 2 and results.summary.folder == results[0].folder.parent
    assert api.load_run(results.summary.folder).estimate("effect") == results.summary.estimate("effect")


def test_optuna_maximises_the_headline(judgebench, command):
    options = ["direction=maximize", "n_trials=6", "n_jobs=1", "sampler.seed=1"]
    sweeper = ["hydra/sweeper=optuna", "hydra.sweep.dir=optuna", *(f"hydra.sweeper.{option}" for option in options)]
    sweep = judgebench(*command("model.name=small,large", questions=6), *sweeper)
    assert sweep.code == 0, sweep.err
    large = sweep.estimate("sweep_result", **{"set.model.name": "large"})["value"]
    best = Path("optuna/optimization_results.yaml").read_text()
    assert "name: large" in best and float(best.rpartition("best_value:")[2]) == pytest.approx((large - 1) / 9)
