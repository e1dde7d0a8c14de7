import re
import threading

import pytest

from judgebench.identity import content_hash
from judgebench.models.tokens import Tokens, text_tokens
from judgebench.report.mlflow.store import Tracker
from tests.harness import served, write_jsonl
from tests.loopback_server import Response, completion

# A dollar for each token that the judge writes: $5 a call on the loopback server, and $10 at most.
PRICED = ["judge_model.price.input=0", "judge_model.price.output=1000000", "judge.max_new_tokens=10"]


@pytest.fixture
def setup(serve, tmp_path):
    """Three questions of two turns: six answers and six grades."""
    rows = [{"question_id": n, "turns": [f"Question {n}?", "Why?"]} for n in range(3)]
    model, judge = serve(lambda body: f"Answer {content_hash(body['messages'])}"), serve(lambda body: "[[7]]")
    questions = write_jsonl(tmp_path / "questions.jsonl", rows)
    return [f"questions={questions}", *served("model", model), *served("judge_model", judge)], model, judge


def planned(run, label):
    return tuple(map(int, re.search(rf"^{label} +(\d+) +(\d+)", run.out, re.M).groups()))


def test_a_dry_run_counts_every_stage_and_leaves_nothing_behind(judgebench, setup, tmp_path):
    command, model, judge = setup
    run = judgebench(*command, *PRICED, "dry_run=true", "budget_usd=20", f"tracking_uri={tmp_path / 'store'}")
    assert (run.code, model.requests, judge.requests) == (0, [], [])
    assert planned(run, "model") == planned(run, "judge_model") == (6, 0)
    assert "12 calls to make: typically $60.00, at most $60.00. budget_usd=20 is likely to stop it." in run.out
    assert "score" not in run.out
    assert [path.name for path in tmp_path.iterdir()] == ["questions.jsonl"]


def test_a_dry_run_leaves_out_what_is_cached(judgebench, setup):
    command, _, judge = setup
    judgebench(*command, "task=generate")
    run = judgebench(*command, "dry_run=true")
    assert (planned(run, "model"), planned(run, "judge_model")) == ((0, 6), (6, 0))
    assert judgebench(*command).estimate("score")["value"] == 7
    assert len(judge.requests) == 6


def test_a_dry_run_needs_no_key_or_weights_and_counts_the_trial_call(judgebench):
    run = judgebench("dry_run=true", "question=Why?", "model=vicuna", "judge_model=gpt-6-luna")
    assert (run.code, planned(run, "vicuna"), planned(run, "gpt-6-luna")) == (0, (1, 0), (2, 0))
    assert "$0.1 in and $0.5 out for a million tokens, as of 2026-10-27" in run.out


def test_japanese_takes_more_tokens_for_its_length():
    assert (text_tokens("eight ch"), text_tokens("日本語の文章です")) == (Tokens(2, 8), Tokens(8, 24))


def test_a_budget_stops_the_run_in_time_and_the_same_command_resumes(judgebench, setup):
    command, _, judge = setup
    stopped = judgebench(*command, *PRICED, "budget_usd=27", out="same")
    assert (stopped.code, len(judge.requests), stopped.summary["run"]["usage"]["cost_usd"]) == (3, 4, 20)
    assert "Stopped at $20.00 of budget_usd=27" in stopped.err
    assert [row["status"] for row in stopped.rows("judgments")].count("ok") == 4
    resumed = judgebench(*command, *PRICED, "budget_usd=27", out="same")
    assert (resumed.code, len(judge.requests), resumed.estimate("score")["n"]) == (0, 6, 6)
    assert "2 calls made, 10 cached. 20 tokens in, 10 out, cost $10.00." in resumed.out


def test_cached_replies_are_served_after_the_stop(judgebench, setup):
    command, *_ = setup
    judgebench(*command, "limit=1")
    run = judgebench(*command, "model.price.input=1", "model.price.output=1", "budget_usd=0")
    assert (run.code, run.summary["run"]["usage"]["calls"], run.estimate("score")["n"]) == (3, 0, 2)


def test_the_trial_call_is_under_the_budget(judgebench, setup):
    command, _, judge = setup
    run = judgebench(command[0], "model=vicuna", *served("judge_model", judge), *PRICED, "budget_usd=9")
    assert (run.code, judge.requests, run.summary["run"]["status"]) == (3, [], "failed")


def test_calls_overlap_when_the_budget_has_room_and_the_cost_reaches_mlflow(judgebench, setup, tracking_uri):
    command, _, judge = setup
    together = threading.Barrier(6, timeout=20)
    judge.respond = lambda body: (together.wait(), "[[7]]")[1]
    run = judgebench(*command, *PRICED, "budget_usd=60")
    with Tracker(tracking_uri).client() as client:
        metrics = client.get_run(re.search(r"MLflow run (\w+)", run.out)[1]).data.metrics
    assert (run.code, metrics["usage/cost_usd"], metrics["usage/completion_tokens"]) == (0, 30, 60)


def test_verdicts_carry_what_their_lost_attempts_were_charged(judgebench, setup):
    command, _, judge = setup
    judge.respond = lambda body: Response(500, {"error": "broke"}) if len(judge.requests) in (1, 3, 4) else "[[7]]"
    retrying = ["judge_model.max_retries=1", "judge_model.retry_wait=0", "judge_model.concurrency=1"]
    run = judgebench(*command, *PRICED, *retrying)
    costs = sorted(row["cost_usd"] for row in run.rows("judgments"))
    assert (costs, run.summary["run"]["usage"]["cost_usd"]) == ([5, 5, 5, 5, 15, 20], 55)


def test_a_call_with_no_usage_figures_counts_at_the_estimate(judgebench, setup):
    command, _, judge = setup
    judge.respond = lambda body: Response(json=completion("[[7]]").json | {"usage": None})
    usage = judgebench(*command, *PRICED).summary["run"]["usage"]
    assert (usage["estimated_calls"], usage["cost_usd"]) == (6, 12)


def test_a_remote_model_with_no_price_is_never_taken_as_free(judgebench):
    command = ["question=Why?", "dry_run=true", "judge_model=vllm", "judge_model.name=m"]
    command.append("judge_model.base_url=http://judge.invalid/v1")
    assert "at an unknown cost" in judgebench(*command).out
    run = judgebench(*command, "budget_usd=1")
    assert run.code == 2
    assert "judge_model.price.input" in run.err


def test_a_dry_run_counts_the_comparisons_that_follow_fact_checks(judgebench, setup):
    command, model, _ = setup
    run = judgebench(*command, *served("baseline", model), "judge=pairwise", "judge.factcheck=true", "dry_run=true")
    assert planned(run, "judge_model") == (12 + 12, 0)
