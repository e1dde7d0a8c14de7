"""One command on a training run's checkpoints ends in the answer."""

import random
import re
import shutil

import pytest
from mlflow import MlflowClient

from judgebench.models.backends.hf.backend import LocalModel
from judgebench.models.interface import Reply
from tests.harness import prompt_of, served, shown_pair, write_jsonl

# How good each is.
PLANTED = {"base": 4, "ckpt-100": 4, "ckpt-200": 8, "ckpt-300": 4}
TRAINING_RUN = ("model=hf", "model.path=ckpt-*", "baseline=hf", "baseline.path=base")


@pytest.fixture
def planted(judgebench, serve, tmp_path, monkeypatch):
    class Planted:
        def __init__(self, model):
            self.quality = PLANTED[model.settings.path.rpartition("/")[2]]

        def work_through(self, queue):
            return (Reply(id=each.id, text=f"quality {self.quality}") for each in queue.take_all())

    def judge(body):
        if pair := shown_pair(body):
            return "[[A]]" if pair[0] > pair[1] else "[[B]]" if pair[0] < pair[1] else "[[C]]"
        return f"[[{['1', *re.findall(r'quality (.)', prompt_of(body))][-1]}]]"

    for name in list(PLANTED)[:4]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text("{}")
        (tmp_path / name / "chat_template.jinja").write_text("")
    monkeypatch.setattr(LocalModel, "_load", lambda self: Planted(self))

    def call(*keys, instead_of=None):
        usual = [key for key in TRAINING_RUN if key != instead_of]
        return judgebench(*keys, *usual, *served("judge_model", serve(judge)))

    return call


@pytest.mark.parametrize("mode", ["single", "pairwise"])
def test_a_sweep_says_for_each_benchmark_whether_the_best_checkpoint_beats_the_base(planted, mode, tracking_uri):
    run = planted("-m", "benchmark=starter,starter_ja", f"judge={mode}", "ui_language=en")
    assert run.code == 0, run.err
    for name in ("starter", "starter_ja"):
        assert f"With benchmark={name}, ckpt-200 is the best of 3, and beats base" in run.out
    client = MlflowClient(tracking_uri)
    experiment = client.get_experiment_by_name("judgebench").experiment_id
    (logged,) = client.search_runs([experiment], f"tags.output_dir = '{next(run.folder.glob('0_*'))}'")
    key, values = {"single": ("score", [4, 4, 8, 4]), "pairwise": ("win_rate/against_base", [0.5, 1, 0.5])}[mode]
    curve = client.get_metric_history(logged.info.run_id, f"0_by_step/{key}")
    assert [(point.step, point.value) for point in curve] == list(
        zip([0, 100, 200, 300][-len(values) :], values, strict=True)
    )


def test_a_key_applies_to_the_benchmarks_that_have_it(planted, tmp_path, data_dir):
    keys = "dry_run=true", "limit=2", f"benchmark.length_control={data_dir}/alpaca_eval/leaderboard.csv"
    run = planted("-m", "benchmark=starter,alpaca_eval", *keys)
    assert run.code == 0 and "The baseline to beat is base." in run.out, run.err
    assert planted("benchmark=starter", *keys).code == 2


def test_a_table_over_seeds_shows_their_spread(judgebench, serve):
    answers = iter("13")
    judge = serve(lambda body: "[[8]]" if "answer 1" in prompt_of(body) else "[[9]]")
    keys = *served("model", serve(lambda body: f"answer {next(answers)}")), *served("judge_model", judge)
    assert "2 seeds from 8.00 to 9.00" in judgebench("-m", "question=Hi", "seed=0,1", *keys).out


def test_a_dry_run_names_what_it_would_download(judgebench, serve):
    keys = "model=hf", "model.path=someone/absent-model", "question=Hi", *served("judge_model", serve(str))
    assert "download these models from Hugging Face: someone/absent-model" in judgebench(*keys, "dry_run=true").out


def test_a_shared_base_is_one_player_and_no_part_of_the_effect_between_two_training_runs(planted, tmp_path):
    for run, qualities in (("a", (4, 6)), ("b", (5, 9))):
        for step, quality in enumerate(qualities, 1):
            PLANTED[f"{run}-{step}"] = quality
            shutil.copytree(tmp_path / "base", tmp_path / f"{run}-{step}")
    run = planted("-m", "benchmark=starter", "model.path=a-*,b-*", instead_of="model.path=ckpt-*")
    players = [e["by"]["set.player"] for e in run.summary["estimates"] if e["name"] == "sweep_result"]
    assert sorted(players) == ["a-1", "a-2", "b-1", "b-2", "base"]
    assert not [e for e in run.summary["estimates"] if e["name"] == "effect" and e["by"]["factor"] == "model.path"]


@pytest.mark.parametrize("mode", ["single", "pairwise"])
def test_a_base_that_leads_is_said_to(planted, monkeypatch, mode):
    monkeypatch.setitem(PLANTED, "base", 9)
    assert planted("-m", "benchmark=starter", "seed=0,1", f"judge={mode}").out.count("and is worse than base") == 2


@pytest.mark.parametrize("mode", ["single", "pairwise"])
def test_a_checkpoint_that_equals_the_base_is_nowhere_ahead_of_it(planted, mode):
    sweep = planted("-m", "benchmark=starter,starter_ja", f"judge={mode}")
    effects = [e for e in sweep.summary["estimates"] if e["name"] == "effect" and e["by"]["base"] == "base"]
    expected = {"single": {"ckpt-100": 0, "ckpt-200": 4, "ckpt-300": 0}, "pairwise": {}}[mode]
    assert {e["by"]["level"]: e["value"] for e in effects} == expected
    job = planted("benchmark=starter", f"judge={mode}").summary["estimates"]
    gaps = [e for e in job if e["name"] == "difference" and {"ckpt-100", "base"} <= set(e["by"].values())]
    assert [gap["value"] for gap in gaps] == {"single": [0, 0], "pairwise": []}[mode]


@pytest.mark.parametrize(("base", "said"), [(4, "and beats base"), (9, "and is worse than base")])
@pytest.mark.parametrize("keys", [["benchmark=arena_hard"], ["benchmark=alpaca_eval"], ["early_stop=best"]])
def test_the_base_gets_its_sentence_whatever_ranks_the_checkpoints(planted, monkeypatch, data_dir, base, said, keys):
    monkeypatch.setitem(PLANTED, "base", base)
    run = planted(*keys, "judge=pairwise", "judge.prompts=builtin", "limit=32", "max_turns=1")
    assert f"is the best of 3, {said}" in run.out, run.err


def test_each_training_run_has_a_curve_of_its_own(planted, tmp_path, monkeypatch, tracking_uri):
    for name, quality in {"a-step-500": 5, "a-step-1k": 6, "b-step-500": 7, "b-step-1k": 9}.items():
        monkeypatch.setitem(PLANTED, name, quality)
        shutil.copytree(tmp_path / "base", tmp_path / name)
    run = planted("benchmark=starter", "model.path=*-step-*", instead_of="model.path=ckpt-*")
    chart = (run.folder / "charts/learning_curve.svg").read_text()
    assert "a-step-*" in chart and "b-step-*" in chart
    client = MlflowClient(tracking_uri)
    experiment = client.get_experiment_by_name("judgebench").experiment_id
    (logged,) = client.search_runs([experiment], f"tags.output_dir = '{run.folder}'")
    keys = sorted(key for key in logged.data.metrics if re.fullmatch("0_by_step/[^/]+/score", key))
    curves = [[(point.step, point.value) for point in client.get_metric_history(logged.info.run_id, k)] for k in keys]
    assert curves == [[(0, 4), (500, 5), (1000, 6)], [(0, 4), (500, 7), (1000, 9)]]


def test_a_sweep_pools_no_curve_over_two_files_of_questions(planted):
    for name in "ab":
        write_jsonl(f"{name}.jsonl", [{"question": f"{name}{n}"} for n in range(6)])
    sweep = planted("-m", "questions=a.jsonl,b.jsonl")
    assert "With questions=b.jsonl, ckpt-200 is the best" in sweep.out
    assert sorted(path.parts[-3][0] for path in sweep.folder.rglob("learning_curve.svg")) == ["0", "1"]


def test_a_sweep_of_one_job_does_not_name_it(planted):
    out = planted("-m", "benchmark=starter").out
    assert "ckpt-200 is the best of 3" in out and "With 0" not in out


def test_a_pairwise_sweep_crowns_no_checkpoint_that_loses_to_the_base(planted, monkeypatch):
    monkeypatch.setitem(PLANTED, "base", 5)
    sweep = planted("-m", "benchmark=starter", "judge=pairwise")
    assert "Win rate against base, over the whole sweep" in sweep.out
    assert "ckpt-200 does best against base." in (sweep.folder / "report.html").read_text()


def test_scores_on_two_scales_are_told_apart(planted):
    sweep = planted("-m", "benchmark=starter", "judge.scale=1-9,1-10")
    assert sweep.code == 0 and "Score 1-9, over the whole sweep" in sweep.out, sweep.err
    effects = [e for e in sweep.summary["estimates"] if e["name"] == "effect" and e["by"]["level"] == "ckpt-200"]
    assert [(e["by"].get("scale"), e["value"]) for e in effects] == [("1-9", 4), (None, 4)]


def test_a_set_of_questions_that_stopped_sooner_counts_no_less(judgebench, serve):
    """The new model gains a little on one set, and loses much on the other, which so stops sooner."""
    draw = random.Random(0)
    for name, gaps in (("a", (0, 0, 1, -1, 1)), ("b", (-4, -3, -5))):
        grades = [(n, model, 6 + (model == "new") * draw.choice(gaps)) for n in range(256) for model in ("new", "old")]
        write_jsonl(
            f"{name}.jsonl", [{"question": f"{name}{n}", "model": m, "answer": f"is {g}!"} for n, m, g in grades]
        )
    judge = serve(lambda body: f"[[{re.search(r'is (.)!', prompt_of(body))[1]}]]")

    def effect(*keys):
        sweep = judgebench("-m", "answers=a.jsonl,b.jsonl", *served("judge_model", judge), *keys)
        return next(e for e in sweep.summary["estimates"] if e["name"] == "effect" and e["by"]["factor"] == "player")

    stopped, whole = effect("early_stop=best"), effect()
    assert stopped["questions"] < whole["questions"] and stopped["low"] < whole["value"] < stopped["high"]
    assert stopped["value"] == pytest.approx(whole["value"], abs=0.3)


def test_a_failed_job_is_given_its_own_cause_and_not_an_exports_note(judgebench, serve):
    keys = *served("model", serve(lambda body: "Hi")), *served("judge_model", serve(lambda body: "No verdict."))
    sweep = judgebench("-m", "question=Hi", "seed=0,1", "export=png", *keys)
    assert {"max_failure_rate" in job["error"] for job in sweep.summary["run"]["jobs"]} == {True}
