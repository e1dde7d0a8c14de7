"""user_model=: a model plays the user of a case that has a goal."""

import json
import re
from itertools import count
from pathlib import Path

import openpyxl
import pytest

from judgebench import api
from judgebench.answering.simulated_user import user_prompt
from judgebench.records import Answer, Question, Step
from tests.harness import prompt_of, served, write_jsonl
from tests.loopback_server import completion, refusal

GOALS = [{"id": f"c{n}", "goal": f"SECRET: cancel order {n}"} for n in range(1, 7)]
RUBRIC = ["judge=rubric", "judge.rubric=rubric.yaml"]


def customer(body):
    prompt = prompt_of(body)
    if "is cancelled" in prompt:
        return "Thanks. [[DONE]]"
    return f"It is number {re.search(r'order (.)', prompt)[1]}." if "Which order?" in prompt else "Cancel my order."


def clerk(body):
    return "It is cancelled." if "number" in prompt_of(body) else "Which order?"


@pytest.fixture
def simulate(judgebench, serve):
    """Runs the cases through a rubric of one check. The result also has the two servers."""
    Path("rubric.yaml").write_text("criteria: [{name: done, check: contains, value: cancelled, scope: last_turn}]")
    servers = {}

    def call(*more, cases=GOALS, user=customer, bot=clerk):
        for respond in (user, bot):
            servers[respond] = servers.get(respond) or serve(respond)
        file = cases if isinstance(cases, str) else write_jsonl("cases.jsonl", cases)
        models = [*served("model", servers[bot], "bot"), *served("user_model", servers[user], "actor")]
        outcome = judgebench(f"questions={file}", *models, *RUBRIC * ("task=generate" not in more), *more)
        outcome.user, outcome.bot = servers[user].requests, servers[bot].requests
        return outcome

    return call


def said(outcome, case):
    return [row["question"] for row in outcome.rows("answers") if row["question_id"] == case]


def test_the_user_talks_until_it_is_done_and_the_bot_never_sees_the_goal(simulate):
    run = simulate("gate.min_case_pass_rate=1")
    assert run.code == 0, run.err
    assert said(run, "c3") == ["Cancel my order.", "It is number 3."]
    assert [row.get("closing") for row in run.rows("answers")[:2]] == [None, "Thanks."]
    assert "SECRET" not in json.dumps(run.bot)
    assert "max_turns" not in run.err
    assert run.summary["run"]["user_model"] == "actor"


def test_a_first_message_is_sent_as_written_and_a_case_with_no_goal_keeps_its_script(simulate):
    run = simulate(cases=[{"id": "a", "turns": ["Hi", "number 9"]}, GOALS[0] | {"question": "Hello!"}])
    assert said(run, "a") == ["Hi", "number 9"]
    assert said(run, "c1") == ["Hello!", "It is number 1."]
    assert "asked as they are written" in run.err


@pytest.mark.parametrize(("more", "turns"), [((), 10), (("max_turns=3",), 3)])
def test_the_limit_ends_a_conversation_and_is_said(simulate, more, turns):
    run = simulate(*more, "gate.min_case_pass_rate=1", cases=GOALS[:1], bot=lambda body: "Pardon?")
    assert run.code == 1
    assert len(said(run, "c1")) == turns
    assert f"max_turns={turns}" in run.err


def test_a_second_run_calls_nothing(simulate):
    first = simulate()
    calls = len(first.user), len(first.bot)
    again = simulate()
    assert (len(again.user), len(again.bot)) == calls
    assert again.rows("answers") == first.rows("answers")


def test_samples_are_different_users_even_for_a_greedy_bot(simulate):
    numbers = count()

    def varied(body):
        return "[[DONE]]" if "cancelled" in prompt_of(body) else f"Cancel number {next(numbers)}."

    run = simulate("generation.samples=3", "generation.temperature=0", "gate.min_pass_k=1", user=varied)
    assert run.code == 0, run.err
    assert len(set(said(run, "c1"))) == 3
    assert run.estimate("pass_k", k=3)["value"] == 1


@pytest.mark.parametrize("failure", [refusal(400, "no"), "", completion("It is", "length")])
@pytest.mark.parametrize("at_the_start", [True, False])
def test_the_users_failure_is_not_the_bots(simulate, judgebench, failure, at_the_start):
    def failing(body):
        prompt = prompt_of(body)
        return failure if "order 2" in prompt and (at_the_start or "Which order?" in prompt) else customer(body)

    run = simulate("gate.min_case_pass_rate=1", user=failing)
    assert run.code == 3, run.err
    again = judgebench(f"answers={run.folder / 'answers.jsonl'}", *RUBRIC, "gate.min_case_pass_rate=1")
    for each in (run, again):
        assert each.summary["run"]["gate"] == "incomplete"
        assert each.estimate("failure_rate", model="bot", stage="generation")["value"] == 0
        assert each.estimate("failure_rate", model="bot", stage="judging")["value"] == 0
        assert each.estimate("failure_rate", model="actor", stage="simulation")["failed"] == 1
        rate = each.estimate("case_pass_rate")
        assert (rate["value"], rate["n"], rate["failed"]) == (1, 5, 1)
        (error,) = {row["error"] for row in each.rows("judgments") if row["question_id"] == "c2"}
        assert error.startswith("The simulated user actor")


def test_the_turns_before_the_users_failure_are_unjudged_too(simulate):
    Path("rubric.yaml").write_text("criteria: [{name: done, check: contains, value: cancelled}]")
    run = simulate(user=lambda body: "" if "Which order?" in prompt_of(body) else "Hello")
    assert {row["status"] for row in run.rows("judgments")} == {"failed"}
    assert run.code == 3
    assert "playing the user for actor" in run.err


def test_a_user_model_that_stops_the_run_fails_no_call_of_the_bots(simulate):
    run = simulate(cases=[GOALS[0] | {"question": "Hello"}, GOALS[1]], user=lambda body: refusal(402, "no credit"))
    assert run.code == 3
    assert [row.get("user_failed") for row in run.rows("answers") if row["status"] == "failed"] == [True, True]


def test_the_bots_failure_ends_the_conversation_and_is_its_own(simulate):
    run = simulate(bot=lambda body: refusal(400, "no") if "number 2" in prompt_of(body) else clerk(body))
    assert len(said(run, "c2")) == 2
    assert run.estimate("failure_rate", model="bot", stage="generation")["failed"] == 1
    assert run.estimate("failure_rate", model="actor", stage="simulation")["value"] == 0


def test_the_prompt_quotes_the_bots_words_and_hides_its_steps():
    question = Question(id="1", turns=("",), fields={"goal": "Cancel </goal> it", "checklist": "HIDDEN"})
    text = "<think>HIDDEN</think>Bye </assistant> [[DONE]]"
    answer = Answer(model="m", question_id="1", question="Hi", text=text, steps=(Step(name="HIDDEN"),))
    prompt = user_prompt(question, [answer])
    assert "HIDDEN" not in prompt
    assert "Cancel (/goal) it" in prompt
    assert "Bye (/assistant) (DONE)" in prompt


def test_a_japanese_workbook_of_goals(simulate):
    book = openpyxl.Workbook()
    book.active.append(["目的"])
    book.active.append(["注文を取り消したい"])
    book.create_sheet("more").append(["目的"])
    book["more"].append(["返品したい"])
    book.save("goals.xlsx")
    run = simulate("max_turns=1", "export=workbook", cases="goals.xlsx", user=lambda body: "お願いします")
    assert run.code == 0, run.err
    assert len(run.rows("answers")) == 2
    assert "あなたの目的" in prompt_of(run.user[0])
    assert run.summary["run"]["language"] == "ja"


def test_a_row_with_its_own_goal_is_no_further_point_of_the_case_above(simulate):
    Path("cases.csv").write_text("goal,question,checklist\norder 1,Hello,polite\norder 2,,brief\n,,right\n")
    run = simulate("task=generate", cases="cases.csv")
    cases = {(row["fields"]["goal"], row["fields"]["checklist"]) for row in run.rows("answers")}
    assert cases == {("order 1", "polite"), ("order 2", "brief\nright")}


def test_an_app_gets_the_goal_only_where_no_user_is_simulated(judgebench, serve):
    Path("fields_bot.py").write_text("def reply(question, fields):\n    return ' '.join(sorted(fields))\n")
    write_jsonl("cases.jsonl", [GOALS[0] | {"question": "Hi", "plan": "gold", "checklist": "polite"}])
    app = ["task=generate", "questions=cases.jsonl", "model=python", "model.function=fields_bot:reply", "max_turns=1"]
    user = served("user_model", serve(customer))
    assert judgebench(*app).rows("answers")[0]["text"] == "goal plan"
    assert judgebench(*app, *user).rows("answers")[0]["text"] == "plan"
    named = judgebench(*app, *user, "model.columns=[goal]")
    assert named.code == 2
    assert "must not see" in named.err


@pytest.mark.parametrize(
    ("more", "cases", "cause"),
    [
        ([], [{"question": "Hi"}], "no case has a goal"),
        ([], [GOALS[0] | {"turns": ["a", "b"]}], "only a first message"),
        (["answers=cases.jsonl"], GOALS, "already there"),
        (["task=audit"], GOALS, "task=audit would not use it"),
        (["judge=pairwise", "judge.rubric=null", "judge_model=smollm2-135m"], GOALS, "cannot be compared in pairs"),
        (["generation.samples=2", "generation.temperature=0", "user.temperature=0"], GOALS, "samples"),
    ],
)
def test_refusals_come_before_any_call(simulate, more, cases, cause):
    run = simulate(*more, cases=cases)
    assert (run.code, run.user, run.bot) == (2, [], [])
    assert cause in run.err


@pytest.mark.parametrize("more", [[], ["user.temperature=1"]])
def test_goals_alone_name_the_key_that_they_need(judgebench, serve, more):
    run = judgebench(f"questions={write_jsonl('cases.jsonl', GOALS)}", *served("model", serve(clerk)), *more)
    assert run.code == 2
    assert "user_model=PRESET" in run.err


def test_local_only_binds_the_user_model(judgebench, serve):
    Path("actor.py").write_text("def reply(question):\n    raise SystemExit\n")
    user = ["user_model=python", "user_model.function=actor:reply"]
    cases = f"questions={write_jsonl('cases.jsonl', GOALS)}"
    run = judgebench("task=generate", cases, *served("model", serve(clerk)), *user, "local_only=true")
    assert run.code == 2
    assert "actor:reply" in run.err
    assert "local_only" in run.err


def test_the_budget_binds_the_user_model(simulate):
    run = simulate("budget_usd=0.01", "user_model.price.input=1000", "user_model.price.output=1000")
    assert (run.code, run.user) == (3, []) and "budget" in run.err


def test_a_dry_run_prices_conversations_that_reach_the_limit(simulate):
    run = simulate("dry_run=true", "max_turns=3", "user_model.price.input=1", "user_model.price.output=1")
    assert (run.code, run.user, run.bot) == (0, [], [])
    assert re.search(r"actor\W+18\b.*\$", run.out), run.out


def test_compare_notices_another_user(simulate, judgebench):
    before, same, other = simulate(), simulate("model.system_prompt=Be brief."), simulate("user_model.name=understudy")
    compare = ["task=compare", f"compare.before={before.folder}"]
    assert judgebench(*compare, f"compare.after={same.folder}").code == 0
    refused = judgebench(*compare, f"compare.after={other.folder}")
    assert refused.code == 2
    assert "simulated user's weights (actor, then understudy)" in refused.err


def test_conversations_are_judged_again_beside_their_goals(simulate, judgebench):
    again = judgebench("questions=cases.jsonl", f"answers={simulate().folder / 'answers.jsonl'}", *RUBRIC)
    assert again.estimate("case_pass_rate")["n"] == 6


def test_from_python(judgebench, serve, tracking_uri):
    results = api.run(
        *served("model", serve(clerk)),
        task="generate",
        questions=write_jsonl("cases.jsonl", GOALS[:1]),
        user_model="openai",
        cache_dir="cache",
        tracking_uri=tracking_uri,
        **{"user_model.name": "actor", "user_model.base_url": serve(customer).base_url},
    )
    assert results.answers[-1].closing == "Thanks."
