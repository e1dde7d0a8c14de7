"""Turns and stages overlap, and nothing but the time depends on it."""

import random
import threading
import time
from collections import Counter

import pytest

from judgebench.identity import content_hash
from tests.harness import prompt_of, served, write_jsonl
from tests.loopback_server import refusal

# A call of 10 tokens in and 5 out costs $0.015.
PRICE = "{input:1000,output:1000}"


def questions(count, turns=2):
    rows = [{"id": n, "turns": [f"Question {n}, turn {t}?" for t in range(1, turns + 1)]} for n in range(count)]
    return f"questions={write_jsonl('questions.jsonl', rows)}"


def answer(body):
    time.sleep(random.random() / 200)
    failed = prompt_of(body) == "Question 2, turn 1?" and body["model"] == "model"
    return refusal(400, "no") if failed else f"Answer {content_hash(body)[:6]}"


def verdict(body):
    time.sleep(random.random() / 200)
    number = int(content_hash([body["model"], body["messages"]])[:4], 16)
    return f"[[{'ABC'[number % 3]}]]" if "[[A]]" in str(body) else f"[[{number % 10 + 1}]]"


def test_a_slow_answer_holds_up_neither_later_turns_nor_the_judge(judgebench, serve):
    others_judged, judged = threading.Event(), []

    def slow_at_first(body):
        if prompt_of(body) == "Question 0, turn 1?":
            return "in time" if others_judged.wait(20) else "too late"
        return "quick"

    def judge(body):
        judged.append(body)
        if len(judged) == 4:
            others_judged.set()
        return "[[7]]"

    run = judgebench(questions(3), *served("model", serve(slow_at_first)), *served("judge_model", serve(judge)))
    assert run.code == 0 and run.rows("answers")[0]["text"] == "in time"


@pytest.mark.parametrize(
    "keys",
    [
        ["generation.samples=2"],
        ["judge=pairwise", "generation.samples=2"],
        ["judge=pairwise", "judge.max_pairs=3"],
        ["judge=reference", "judge.repeats=2", "judge.temperature=0.5"],
        ["judge=pairwise", "judge.cascade=[cheap,dear]"],
        ["judge.jury=[cheap,dear]", "language=ja"],
    ],
    ids=" ".join,
)
def test_the_calls_and_results_are_those_of_one_stage_after_the_other(judgebench, serve, tmp_path, keys):
    players, judges = serve(answer), serve(verdict)
    (tmp_path / "conf/model").mkdir(parents=True)
    for name in ("cheap", "dear"):
        preset = f"backend: openai\nname: {name}\nbase_url: {judges.base_url}\nprice: {{input: 1, output: 2}}\n"
        (tmp_path / f"conf/model/{name}.yaml").write_text(preset)
    keys = [questions(5), *served("model", players), "max_failure_rate=1", *keys]
    keys += served("baseline", players) if "judge=pairwise" in keys else []
    keys += [] if "cheap" in str(keys) else ["judge_model=cheap"]
    outcomes = []
    for overlap in ("true", "false"):
        run = judgebench(*keys, f"overlap={overlap}", f"cache_dir=cache-{overlap}")
        assert run.code == 0, run.err
        calls = Counter(map(content_hash, players.requests + judges.requests))
        outcomes.append([calls, run.rows("answers"), run.rows("judgments"), run.summary["estimates"]])
        outcomes[-1].append(run.summary["run"]["usage"])
        players.requests.clear()
        judges.requests.clear()
    assert outcomes[0] == outcomes[1]


def test_a_budget_buys_judged_cases_and_a_larger_one_goes_on(judgebench, serve):
    players, judges = serve(lambda body: f"About {prompt_of(body)}"), serve(lambda body: "[[7]]")
    keys = [questions(40), *served("model", players), *served("judge_model", judges), f"model.price={PRICE}"]
    keys += [f"judge_model.price={PRICE}", "generation.max_new_tokens=8", "judge.max_new_tokens=8"]
    stopped = judgebench(*keys, "budget_usd=2")
    assert stopped.code == 3 and "budget_usd" in stopped.err
    assert 0.015 * (len(players.requests) + len(judges.requests)) <= 2
    assert 20 < len(judges.requests) < 80 and len(players.requests) - len(judges.requests) <= 2

    assert judgebench(*keys, "budget_usd=10").code == 0
    assert len(players.requests) == len(judges.requests) == 80


def test_a_free_judge_judges_what_the_budget_bought(judgebench, serve):
    players, judges = serve(lambda body: f"About {prompt_of(body)}"), serve(lambda body: "[[7]]")
    keys = [questions(20, turns=1), *served("model", players), *served("judge_model", judges), "overlap=false"]
    run = judgebench(*keys, f"model.price={PRICE}", "generation.max_new_tokens=8", "budget_usd=0.2")
    assert run.code == 3 and 0 < len(judges.requests) == len(players.requests) < 20


def test_a_judge_that_is_down_costs_no_answer(judgebench, serve):
    players = serve(lambda body: "An answer")
    down = ["judge_model=openai", "judge_model.name=j", "judge_model.base_url=http://127.0.0.1:9/v1"]
    run = judgebench(questions(30), *served("model", players), *down, "judge_model.max_retries=0")
    assert run.code == 3 and "Cannot reach" in run.err and len(players.requests) == 60


def test_models_that_share_a_device_run_one_after_the_other(judgebench, serve, tmp_path):
    (tmp_path / "bots.py").write_text(
        "def ask(question, history, name='one'):\n"
        "    open('order.txt', 'a').write(name + ' ')\n"
        "    return name + question\n"
        "def other(question, history):\n"
        "    return ask(question, history, 'other')\n"
    )
    keys = ["model=python", "model.function=bots.py:ask", "baseline=python", "baseline.function=bots.py:other"]
    run = judgebench(questions(4), "judge=pairwise", *keys, *served("judge_model", serve(verdict)))
    assert run.code == 0, run.err
    assert (tmp_path / "order.txt").read_text().split() == ["one"] * 8 + ["other"] * 8
