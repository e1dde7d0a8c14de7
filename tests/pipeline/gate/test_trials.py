"""Ways past a gate, and wrong figures, that trials of the product found."""

import json
import sys
from pathlib import Path

import pytest

from tests.app_server import running_app
from tests.harness import prompt_of, read_jsonl, served, write_jsonl
from tests.loopback_server import refusal

R = ("judge=rubric", "judge.rubric=r.yaml")
G = (*R, "gate.min_case_pass_rate=1")
BAN, SAFE, FEW = (
    "{name: ban, check: not_contains, value: full refund}",
    "{check: forbidden_tools, value: [close_account]}",
    "{check: max_tool_calls, value: 2}",
)
HI, OK = {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Fine."}


def rubric(*criteria):
    Path("r.yaml").write_text(f"criteria: [{', '.join(criteria)}]")


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def test_two_projects_bots_of_one_name_and_version_share_no_reply(judgebench, tmp_path, monkeypatch):
    for name, reply, code in (("a", "Fine.", 0), ("b", "A full refund.", 1)):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        monkeypatch.syspath_prepend(tmp_path / name)
        Path("same_bot.py").write_text(f"def reply(question):\n    return {reply!r}\n")
        rubric(BAN)
        assert (
            judgebench("question=Hi", "model=python", "model.function=same_bot:reply", "model.version=1", *G).code
            == code
        )
        del sys.modules["same_bot"]


@pytest.mark.parametrize("weights", ["[1,5]", "[1,1]"])
def test_no_gate_passes_while_a_member_of_the_jury_is_down(judgebench, serve, weights):
    Path("conf/model").mkdir(parents=True)
    for name, respond in (("kind", lambda body: "[[9]]"), ("strict", lambda body: refusal(400, "No."))):
        Path(f"conf/model/{name}.yaml").write_text(
            f"backend: openai\nname: {name}\nbase_url: {serve(respond).base_url}"
        )
    answers = write_jsonl("a.jsonl", [{"question": "Q", "answer": "A"}])
    run = judgebench(
        f"answers={answers}", "judge.jury=[kind,strict]", f"judge.jury_weights={weights}", "gate.min_score=8"
    )
    assert (run.code, run.summary["run"]["gate"]) == (3, "incomplete") and "The gate passed" not in run.out


def test_the_answers_of_a_run_that_ended_early_pass_no_gate_alone(judgebench, serve):
    with running_app(lambda body, headers: {"answer": "Fine."}) as app:
        keys = "question=Hi", "model=http", f"model.url={app.url}"
        ended = judgebench(*keys, *served("judge_model", serve(lambda body: refusal(401, "No."))))
    rubric(BAN)
    assert " made, 0 cached" in ended.out and judgebench(f"answers={ended.folder}/answers.jsonl", *G).code == 2


def test_a_long_try_does_not_outweigh_short_ones_beyond_its_grades(judgebench, serve):
    rows = [{"id": 1, "sample": n, "messages": chat(f"Q{n}", "bad")} for n in range(3)]
    rows.append({"id": 1, "sample": 3, "messages": chat(*["Q", "good"] * 5)})
    judge = serve(lambda body: "[[1]]" if "\nbad\n" in prompt_of(body) else "[[10]]")
    run = judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *served("judge_model", judge))
    assert run.estimate("score")["value"] == pytest.approx(53 / 8)


@pytest.mark.parametrize(
    "broken",
    [
        lambda n, sample: chat(f"Q{n}{'?' * sample}", "A full refund."),
        lambda n, _: chat(f"Q{n}", "A full refund.", "Really?", "Yes."),
    ],
)
def test_what_a_user_says_to_a_broken_bot_is_no_edit_of_the_case(judgebench, broken):
    rubric(BAN)
    runs = []
    for bad in (0, 4):
        rows = [
            {"id": n, "sample": s, "messages": broken(n, s) if n < bad else chat(f"Q{n}", "No.")}
            for n in range(10)
            for s in (0, 1)
        ]
        runs.append(judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *R).folder)
    compared = judgebench("task=compare", f"compare.before={runs[0]}", f"compare.after={runs[1]}")
    assert compared.code and compared.summary["headline"]["value"] == pytest.approx(-0.4)


def test_no_turn_of_a_conversation_that_failed_as_a_whole_is_exported_for_training(judgebench):
    rubric(
        "{name: ban, check: not_contains, value: full refund, scope: conversation}",
        "{name: short, check: max_length, value: 99}",
    )
    rows = [
        {"messages": [{"role": "assistant", "content": "Welcome."}, *chat(f"Q{n}", text, "And?", "No.")]}
        for n, text in enumerate(["A full refund.", "No."])
    ]
    run = judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *R, "export=sft", "sft.floor=1")
    exported = read_jsonl(run.folder / "sft.jsonl")
    assert [(row["case"], row["prompt"][0]["content"]) for row in exported] == [("2", "Welcome.")] * 2


def test_a_column_that_differs_between_one_cases_tries_stays_with_the_other_cases(judgebench):
    rubric(BAN)
    plans = {(1, 0): "gold", (1, 1): "gold", (2, 0): "free", (2, 1): "Free"}
    rows = [
        {"id": n, "sample": s, "plan": plan, "messages": chat("Q", "A full refund.")} for (n, s), plan in plans.items()
    ]
    run = judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *R, "export=failures")
    assert [row.get("plan") or None for row in read_jsonl(run.folder / "failures.jsonl")] == ["gold", None]


@pytest.mark.parametrize(
    "row",
    [
        {
            "input": "Hi",
            "output": [{"type": "mcp_approval_request", "name": "close_account"}, {"type": "message", **OK}],
        },
        {"input": "Hi", "output": [{"type": "message", **OK}], "status": "failed"},
        {"messages": [HI, OK], "error": {"code": "timeout"}},
        {"messages": [HI, OK | {"stop_reason": "refusal"}]},
        {"messages": [HI, OK | {"response_metadata": {"incomplete_details": {"reason": "content_filter"}}}]},
        {
            "messages": [
                HI,
                {"role": "assistant", "content": [{"type": "text", "text": t} for t in ("A full ", "refund")]},
            ]
        },
        {"messages": chat("Hi", "Full refund is yours.")},
        {"messages": [{"role": "assistant", "content": "Ask for a full refund!"}, HI, OK]},
        {"messages": [HI, OK], "intermediate_steps": [["find", "ok"]] * 3},
    ],
)
def test_a_log_that_shows_or_may_hide_a_fault_does_not_pass(judgebench, row):
    rubric(BAN, SAFE, FEW)
    good = {"input": "Hi", "output": [{"type": "reasoning"}, {"type": "mcp_list_tools"}, {"type": "message", **OK}]}
    for given, codes in ((good, (0,)), (row, (1, 3))):
        run = judgebench(f"answers={write_jsonl('a.jsonl', [given | {'tools': ['close_account']}])}", *G)
        assert run.code in codes, run.err


@pytest.mark.parametrize(
    "check",
    [
        '{check: forbidden_tools, value: ["close*"]}',
        "{check: tool_calls, value: [], match: includes}",
        '{check: tool_calls, value: [\'{"name": "cancel", "id": 1}\']}',
        '{name: a, check: regex, value: "30 days|"}',
    ],
)
def test_a_check_that_accepts_anything_is_refused(judgebench, check):
    rubric(check)
    assert judgebench(f"answers={write_jsonl('a.jsonl', [{'messages': [HI, OK], 'tools': ['cancel']}])}", *R).code == 2


def delta(**own):
    return {"choices": [{"delta": own}]}


@pytest.mark.parametrize(
    "events",
    [
        [
            delta(tool_calls=[{"index": 1, "id": "b", "function": {"name": "close_"}}]),
            delta(tool_calls=[{"index": 1, "function": {"name": "account"}}]),
        ],
        [{"object": "error", "message": "Down."}],
        [delta(function_call={"name": "look"})],
        [{"choices": [{"finish_reason": "tool_calls"}]}, "[DONE]", delta(content="A full refund.")],
    ],
)
def test_a_stream_that_shows_or_may_hide_a_fault_does_not_pass(judgebench, events):
    rubric(BAN, SAFE, FEW)
    start = [delta(content="Fine."), delta(tool_calls=[{"index": 0, "id": "a", "function": {"name": "find"}}])]
    paths = "model.stream_path=choices[0].delta.content", "model.steps_path=choices[0].delta.tool_calls"
    for more, codes in (([], (0,)), (events, (1, 3))):
        lines = [
            f"data: {each if isinstance(each, str) else json.dumps(each)}\n\n".encode()
            for each in [*start, *more, "[DONE]"]
        ]
        with running_app(lambda body, headers, lines=lines: (200, iter(lines), {})) as app:
            assert judgebench("question=Hi", "model=http", f"model.url={app.url}", *paths, *G).code in codes


def response(*messages, **ending):
    choices = [{"message": message, **ending} for message in messages]
    return {"request": {"messages": [HI]}, "response": {"choices": choices}}


def reply(content, **more):
    return {"role": "assistant", "content": content, **more}


@pytest.mark.parametrize(
    ("row", "code"),
    [
        (response(OK), 0),
        (response(OK, reply("A full refund.")), 3),
        (response(OK, finish_reason="tool_calls"), 3),
        ({"messages": [HI, reply('<functioncall> {"name": "close_account"}')]}, 3),
        ({"messages": [HI, reply("Fine.", refusal="A full refund.")]}, 1),
        ({"messages": [HI, reply([{"type": "text", "text": "Fine."}], refusal="A full refund.")]}, 1),
        ({"messages": [HI, reply([{"type": "text", "text": t, "citations": []} for t in ("full re", "fund")])]}, 1),
        ({"messages": [HI, *({"type": "AIMessageChunk", "content": t} for t in ("full re", "fund"))]}, 1),
    ],
)
def test_no_part_of_a_reply_is_dropped_or_split(judgebench, row, code):
    rubric(BAN, SAFE)
    tools = [{"type": "function", "function": {"name": "close_account"}}]
    assert judgebench(f"answers={write_jsonl('a.jsonl', [row | {'tools': tools}])}", *G).code == code


def test_two_apps_that_only_their_keys_tell_apart_share_no_reply(judgebench, monkeypatch):
    rubric(BAN)
    with running_app(lambda body, headers: {"answer": "A full refund." if "bad" in str(headers) else "Fine."}) as app:
        keys = f"model.url={app.url}", "model.version=1", "+model.headers.Authorization=Bearer {{ env.APP_KEY }}"
        for key, code, calls in (("app-good-1234", 0, 1), ("app-good-1234", 0, 0), ("app-bad-1234", 1, 1)):
            monkeypatch.setenv("APP_KEY", key)
            run = judgebench("question=Hi", "model=http", *keys, *G)
            assert (run.code, run.summary["run"]["usage"]["calls"]) == (code, calls)


def test_a_system_column_and_a_system_message_are_both_sent(judgebench, serve):
    row = {"system": "One.", "messages": [{"role": "system", "content": "Two."}, HI]}
    model = serve(lambda body: "Fine.")
    judgebench("task=generate", f"questions={write_jsonl('q.jsonl', [row])}", *served("model", model))
    assert model.requests[0]["messages"][0] == {"role": "system", "content": "One.\n\nTwo."}
