"""Every view of a run shows the headline that the run stored, with the same interval."""

import csv
import html
import json
import random
import re
import sys
import time
from pathlib import Path

import pytest
from mlflow import MlflowClient

from judgebench.api import load_run
from judgebench.report.numbers import figure, number, span
from tests.harness import prompt_of, served, write_jsonl
from tests.loopback_server import refusal
from tests.tasks.arena.sites import running_site

BENCHMARK = """
from judgebench.analysis.estimator import Observation
from judgebench.analysis.figures import Figure
from judgebench.benchmarks.base import Benchmark
from judgebench.records import Question

EVEN_RATE = Figure("even_rate", label={"en": "Even questions won", "ja": "偶数番の勝率"})


class Evens(Benchmark):
    figures = (EVEN_RATE,)

    def load_questions(self, folder):
        return [Question(id=str(n), turns=(f"Question {n}?",)) for n in range(12)]

    def estimates(self, judged):
        for rater in judged.raters:
            low, high = rater.scale
            for model, rows in rater.standings.items():
                shares = [
                    Observation(row.question, None if row.value is None else (row.value - low) / (high - low))
                    for row in rows
                    if int(row.question) % 2 == 0
                ]
                yield from judged.estimator.means(EVEN_RATE, {"model": model} | rater.by, shares)
"""
RUBRIC = """criteria:
  - {name: right, description: It is right.}
  - {name: kind, description: It is kind.}
  - {name: plain, check: not_contains, value: "0"}
"""
MODES = {
    "single": (["judge=single"], "score"),
    "pairwise": (["judge=pairwise"], "win_rate"),
    "rubric": (["judge=rubric", "judge.rubric=rubric.yaml"], "case_pass_rate"),
    "factcheck": (["judge=factcheck"], "case_pass_rate"),
}
# Each mode meets both kinds of benchmark. The seed draws the failures, the samples and the language.
TRIALS = [(mode, own, 10 * n + own) for n, mode in enumerate(MODES) for own in (False, True)]


def chance(*parts):
    return random.Random(json.dumps(parts, sort_keys=True))


def judge(failure_rate):
    def respond(body):
        lot, prompt = chance(body["messages"]), prompt_of(body)
        if lot.random() < failure_rate:
            return "No verdict."
        if "response_format" in body:
            marks = {n: {"reason": "So.", "mark": "pass" if lot.random() < 0.8 else "fail"} for n in "12"}
            return json.dumps(marks)
        symbols = "AAB" if "[[A]]" in prompt else ["YES", "YES", "NO"] if "[[YES]]" in prompt else "2579"
        return f"[[{lot.choice(symbols)}]]"

    return respond


def player(failure_rate):
    def respond(body):
        lot = chance(body)
        return refusal(500, "down") if lot.random() < failure_rate else f"I say {lot.randrange(40)}."

    return respond


@pytest.fixture
def sweep(judgebench, serve, monkeypatch, mode, own_figure, seed):
    lot = random.Random(seed)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "evens", raising=False)
    Path("evens.py").write_text(BENCHMARK, encoding="utf-8")
    Path("conf/benchmark").mkdir(parents=True)
    Path("conf/benchmark/evens.yaml").write_text("name: evens\nplugin: evens.Evens\n")
    Path("rubric.yaml").write_text(RUBRIC)
    write_jsonl("q.jsonl", [{"id": n, "question": f"Question {n}?"} for n in range(12)])
    players = serve(player(lot.choice([0, 0.06])))
    return judgebench(
        "-m",
        "benchmark=evens" if own_figure else "questions=q.jsonl",
        *MODES[mode][0],
        *served("judge_model", serve(judge(lot.choice([0, 0.06])))),
        *served("baseline", players) * (mode == "pairwise"),
        *served("model", players, "ant,bee"),
        "generation=sample",
        f"generation.samples={lot.choice([1, 2])}",
        f"language={lot.choice(['en', 'ja'])}",
        f"seed={seed}",
        "max_failure_rate=0.5",
        "export=[csv,latex,markdown]",
    )


def text_of(path):
    return html.unescape(Path(path).read_text(encoding="utf-8"))


def without_escapes(text):
    return re.sub(r"[\\{}]", "", text)


def leaderboard_of(site):
    """The site works it out in the background."""
    for _ in range(600):
        if page := json.loads(site.send("/api/leaderboard").text)["html"]:
            return page
        time.sleep(0.05)
    pytest.fail("the site has no leaderboard")


def ends(estimate):
    return pytest.approx((estimate.value, estimate.low, estimate.high))


@pytest.mark.parametrize(("mode", "own_figure", "seed"), TRIALS)
def test_every_view_gives_the_same_headline_and_interval(judgebench, tracking_uri, sweep, mode, own_figure):
    assert sweep.code == 0, sweep.err
    (job,) = sweep.folder.glob("1_*")
    headline = load_run(job).headline
    written = figure(headline)
    assert (headline.name, headline.by["model"]) == ("even_rate" if own_figure else MODES[mode][1], "bee")
    assert headline.low is not None and headline in load_run(job).estimates

    job_output = sweep.out.split("model.name=bee", 1)[1].split("\n=== ")[0]
    first_interval = re.search(r"^bee\b.*?(\S+) +(\[[^\]]+\])", job_output, re.M)
    assert first_interval.groups() == (number(headline, headline.value), span(headline))
    assert span(headline) in text_of(job / "report.html")
    for export in ("tables.tex", "tables.md"):
        assert written in without_escapes(text_of(job / export))
        assert written in without_escapes(text_of(sweep.folder / export))
    with (job / "estimates.csv").open(encoding="utf-8-sig") as file:
        (row,) = (row for row in csv.DictReader(file) if row["headline"])
    assert tuple(float(row[key]) for key in ("value", "low", "high")) == ends(headline)

    client = MlflowClient(tracking_uri)
    experiment = client.get_experiment_by_name("judgebench").experiment_id
    (logged,) = client.search_runs([experiment], f"tags.output_dir = '{job}'")
    assert logged.data.tags["headline"] == headline.name
    assert tuple(logged.data.metrics[headline.name + end] for end in ("", "_low", "_high")) == ends(headline)

    cell = sweep.estimate("sweep_result", of=headline.name, **{"set.model.name": "bee"})
    together = sweep.estimate(headline.name, model="bee")
    for estimate in (cell, together):
        assert (estimate["value"], estimate["low"], estimate["high"]) == ends(headline)
    assert written in sweep.out.rpartition("\n=== ")[2] and written in text_of(sweep.folder / "report.html")
    assert sweep.summary["run"]["tied_for_best"].keys() == {headline.name}

    assert (
        judgebench("task=analyze", f"judgments={job}").summary["headline"]
        == json.loads((job / "summary.json").read_bytes())["headline"]
    )
    compared = judgebench("task=compare", f"compare.before={job}", f"compare.after={job}", "max_failure_rate=1")
    # A comparison counts a failure to answer as the worst result, where the run's own figure leaves it out.
    all_answered = all(answer.status == "ok" for answer in load_run(job).answers if answer.model == "bee")
    # An item with no verdict could hide a fall.
    all_judged = all(judgment.status == "ok" for judgment in load_run(job).judgments)
    assert compared.code in ((0,) if all_judged else (0, 3)) and compared.out.count(written) >= 2 * all_answered, (
        compared.err
    )

    with running_site(Path("arena.db"), run=job) as site:
        page = leaderboard_of(site)
    first_cell = re.search(r'"name">bee</th>.*?<b>(.*?)</b>\*?<small>(.*?)</small>', page, re.S)
    assert first_cell.groups() == (number(headline, headline.value), span(headline))
