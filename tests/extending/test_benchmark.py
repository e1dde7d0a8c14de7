"""A benchmark that exists only in the working folder."""

import shutil
import sys
from pathlib import Path

import pytest
import yaml

from judgebench.api import load_run
from judgebench.messages import catalogue
from tests.harness import prompt_of, served

CODE = """
from judgebench.analysis.estimator import Observation
from judgebench.analysis.figures import Figure
from judgebench.benchmarks.base import Benchmark
from judgebench.records import Question

BRIEF_RATE = Figure("brief_rate", label={"en": "Brief answers", "ja": "簡潔な回答"})


class Capitals(Benchmark):
    figures = (BRIEF_RATE,)

    countries: tuple[str, ...]
    most_words: int = 10

    def load_questions(self, folder):
        return [Question(id=name, turns=(f"What is the capital of {name}?",)) for name in self.countries]

    def estimates(self, judged):
        raters, answers, estimator = judged.raters, judged.answers, judged.estimator
        for model in sorted({answer.model for answer in answers}):
            brief = [
                Observation(a.question_id, None if a.text is None else len(a.visible_text.split()) <= self.most_words)
                for a in answers
                if a.model == model
            ]
            yield from estimator.means(BRIEF_RATE, {"model": model}, brief)
"""
PRESET = """
name: capitals
plugin: capitals.Capitals
countries: [France, Japan, Kenya, Peru, Canada]
usual:
  judge: reference
  generation.max_new_tokens: 64
"""


def save(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def server(serve):
    return serve(lambda body: "word " * 20 if "Peru" in prompt_of(body) and body["model"] == "model" else "[[7]]")


@pytest.fixture
def roles(judgebench, server, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    save("capitals.py", CODE)
    save("conf/benchmark/capitals.yaml", PRESET)
    yield [*served("model", server), *served("judge_model", server)]
    sys.modules.pop("capitals", None)


def test_its_mode_and_figure_reach_every_view_and_later_runs(judgebench, roles, server):
    run = judgebench("benchmark=capitals", *roles)
    assert run.estimate("brief_rate")["value"] == 0.8
    assert run.estimate("score")["by"]["mode"] == "reference"
    assert server.requests[0]["max_tokens"] == 64
    assert "Brief answers" in run.out
    assert "Brief answers" in (run.folder / "report.html").read_text(encoding="utf-8")
    assert judgebench("task=analyze", f"judgments={run.folder}").estimate("brief_rate")["value"] == 0.8

    Path("capitals.py").unlink()
    del sys.modules["capitals"]
    (run.folder / "report.html").unlink()
    assert run.summary["figures"][0]["label"]["ja"] == "簡潔な回答"
    assert "Brief answers" in load_run(run.folder).report_html()
    assert "capitals" not in sys.modules

    shutil.rmtree("conf")
    again = judgebench(f"answers={run.folder}", *served("judge_model", server))
    assert (again.code, "no preset has that name" in again.err) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "mode", "tokens"),
    [
        (["judge=single"], "single", 64),
        (["generation.max_new_tokens=9"], "reference", 9),
        (["generation=greedy"], "reference", 1024),
        (["experiment=mine"], "single", 7),
        (["question=Hi"], "single", 1024),
    ],
)
def test_the_user_and_their_experiment_win_over_its_usual_settings(judgebench, roles, arguments, mode, tokens):
    experiment = "# @package _global_\ndefaults:\n  - override /judge: single\ngeneration:\n  max_new_tokens: 7\n"
    save("conf/experiment/mine.yaml", experiment)
    run = judgebench("benchmark=capitals", *roles, *arguments)
    config = yaml.safe_load((run.folder / "config.yaml").read_bytes())
    assert (config["judge"]["mode"], config["generation"]["max_new_tokens"]) == (mode, tokens)


def test_generated_answers_are_judged_with_their_benchmarks_prompts(judgebench, server, data_dir):
    subset = ["limit=2", *served("judge_model", server)]
    generated = judgebench("task=generate", "benchmark=japanese_mt_bench", *subset, *served("model", server))
    named = judgebench(f"answers={generated.folder}", "benchmark=japanese_mt_bench", *subset)
    alone = judgebench(f"answers={generated.folder}", *subset)
    assert alone.summary["run"]["benchmark"] == "japanese_mt_bench"
    assert alone.summary["run"]["fingerprint"] == named.summary["run"]["fingerprint"]


def test_a_third_language_needs_no_preset(judgebench, server, tmp_path, monkeypatch):
    shutil.copytree(catalogue.FOLDER, tmp_path / "messages")
    save("messages/fr/notes.yaml", 'model_not_used: "model= ne sert pas."')
    monkeypatch.setattr(catalogue, "FOLDER", tmp_path / "messages")
    catalogue.languages.cache_clear()
    try:
        run = judgebench("task=generate", "question=Hi", "language=fr", *served("model", server))
    finally:
        catalogue.languages.cache_clear()
        catalogue.section.cache_clear()
    assert (run.code, run.summary["run"]["language"]) == (0, "fr")
