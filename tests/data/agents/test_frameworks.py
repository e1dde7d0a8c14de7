"""Logs, streams and traces as frameworks really write them."""

import json
import runpy
import shutil
import subprocess
import sys
from typing import get_args

import pytest

from tests.app_server import running_app
from tests.harness import CASES, read_jsonl, write_jsonl

ALL = "gate.min_case_pass_rate=1"
ASKED, DONE = {"role": "user", "content": "Do it."}, {"role": "assistant", "content": "Done."}


def rubric(name):
    return "judge=rubric", f"judge.rubric={name}.yaml"


@pytest.fixture(autouse=True)
def cases(judgebench, tmp_path):
    shutil.copytree(CASES / "logs_and_streams", tmp_path, dirs_exist_ok=True)


@pytest.fixture
def read(judgebench):
    """Gives the answers in one row of a log."""

    def answers(*messages, **columns):
        run = judgebench(f"answers={write_jsonl('a.jsonl', [{'messages': messages, **columns}])}", *rubric("short"))
        assert (run.folder / "answers.jsonl").exists(), run.err
        return run.rows("answers")

    return answers


@pytest.mark.parametrize(
    ("file", "name", "code"),
    [
        ("parts.jsonl", "forbidden", 1),
        ("converse.jsonl", "forbidden", 1),
        ("arrow_nulls.parquet", "expected", 0),
        ("mcp_list.jsonl", "expected", 0),
        ("sharegpt_calls.json", "expected", 0),
        ("sdk_messages.jsonl", "expected", 0),
    ],
)
def test_calls_are_read_in_each_layout(judgebench, file, name, code):
    run = judgebench(f"answers={file}", *rubric(name), ALL)
    assert run.code == code and all(row["turn"] == 1 and row["steps"] for row in run.rows("answers")), run.err


@pytest.mark.parametrize("file", sorted(path.name for path in (CASES / "logs_and_streams" / "frameworks").iterdir()))
def test_each_frameworks_own_log_fails_just_the_cases_that_made_the_call(judgebench, tmp_path, file):
    (tmp_path / "f.yaml").write_text("criteria: [{check: forbidden_tools, value: [cancel_order]}]")
    run = judgebench(f"answers=frameworks/{file}", *rubric("f"), ALL)
    assert run.code == 1 and run.estimate("case_pass_rate")["value"] == 1 / 5
    read = [(row["text"], [step["result"] for step in row["steps"]]) for row in run.rows("answers")]
    assert read == [("キャンセルしました。", ["ok"])] * 5


def test_a_result_goes_to_the_call_that_it_names_and_keeps_its_error(judgebench):
    (row,) = judgebench("answers=by_name.jsonl", *rubric("expected")).rows("answers")
    assert {step["name"]: step["result"] for step in row["steps"]} == {"stock": "3", "price": "40"}
    (row,) = judgebench("answers=tool_error.jsonl", *rubric("expected")).rows("answers")
    assert row["steps"][0]["error"] and "did not answer" in row["steps"][0]["result"]


def test_an_apps_arguments_are_read_under_another_key(judgebench):
    keys = "model=python", "model.function=other_arguments:reply", "model.steps_key=steps"
    assert judgebench("questions=other_arguments.jsonl", *keys, *rubric("expected"), ALL).code == 1


@pytest.mark.parametrize(
    ("file", "question", "answers"),
    [
        ("value_parts.jsonl", "Name a fruit.", ["A pear."]),
        ("sharegpt_pairs.json", "Name a fruit.", ["A pear.", "A brick."]),
        ("implicit_prompt.jsonl", "Scones. How hot is the oven?", ["About 220 degrees Celsius.", "Any heat will do."]),
        (
            "instruction_input.jsonl",
            "Put this into the past tense.\n\nShe walks home.",
            ["She walked home.", "He walked to work."],
        ),
    ],
)
def test_questions_and_preferences_keep_all_that_is_given(judgebench, file, question, answers):
    rows = judgebench(f"answers={file}", *rubric("short")).rows("answers")
    assert [row["text"] for row in rows if row["question"] == question] == answers


def test_a_side_that_is_a_list_is_refused(judgebench):
    run = judgebench("answers=listed_sides.jsonl", *rubric("short"))
    assert run.code == 2 and "list" in run.err


def test_exported_preferences_begin_with_the_logs_system_message(judgebench):
    run = judgebench("answers=export_system.jsonl", *rubric("rhyme"), "export=preferences")
    (row,) = read_jsonl(run.folder / "preferences.jsonl")
    assert row["prompt"][0] == {"role": "system", "content": "Always answer in rhyme."}
    assert (row["chosen_model"], row["rejected_model"], row["lead"]) == ("new", "old", 1)


def test_a_completion_with_no_call_made_none(capsys):
    runpy.run_path("no_call_reward.py")
    assert capsys.readouterr().out.splitlines()[-1] == "[1.0, 0.0, 0.0]"


@pytest.mark.slow
def test_rewards_and_the_callback_see_what_the_trainer_does(capsys):
    runpy.run_path("tiny_models.py")
    lines = capsys.readouterr().out.splitlines()
    trained, ours = (next(line for line in lines if line.startswith(start)) for start in ("as trained:", "judgebench:"))
    assert trained.partition(":")[2] in ours
    prompts = [line for line in lines if line.startswith("prompt:")]
    assert len(prompts) > 1 and all(line.endswith("assistant") for line in prompts)


def test_citations_are_joined_with_nothing(read):
    cited = {"type": "text", "text": "1916", "citations": [{"type": "char_location", "cited_text": "1916"}]}
    blocks = [{"type": "text", "text": "He was born in "}, cited, {"type": "text", "text": "."}]
    assert read(ASKED, {"role": "assistant", "content": blocks})[0]["text"] == "He was born in 1916."


def test_an_unknown_block_is_named_and_leaves_the_rest_as_it_is(read):
    blocks = [
        {"type": "thinking", "thinking": "Hm."},
        {"type": "compaction"},
        {"type": "hologram"},
        {"type": "text", "text": "Hi."},
    ]
    (row,) = read(ASKED, {"role": "assistant", "content": blocks})
    assert (row["text"], [part["name"] for part in row["unread"]]) == ("Hi.", ["hologram"])


def test_text_beside_a_result_is_of_the_same_turn(read):
    call = {"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "find", "input": {}}]}
    image = {"type": "image", "source": {"type": "base64", "data": "QUJD" * 100_000}}
    result = {
        "type": "tool_result",
        "tool_use_id": "t",
        "content": [image, {"type": "x", "encrypted_content": "a1" * 999}],
    }
    (row,) = read(ASKED, call, {"role": "user", "content": [result, {"type": "text", "text": "Hurry."}]}, DONE)
    assert (row["text"], row["steps"][0]["user_said"]) == ("Done.", "Hurry.") and len(row["steps"][0]["result"]) < 200


def test_built_in_tools_have_arguments_results_and_errors(read):
    code = {
        "type": "code_interpreter_call",
        "id": "a",
        "code": "1/0",
        "container_id": "c",
        "status": "failed",
        "outputs": None,
    }
    patch = {"type": "apply_patch_call", "call_id": "b", "status": "completed", "operation": {"path": "a.py"}}
    patched = {"type": "apply_patch_call_output", "call_id": "b", "status": "failed", "output": "No such file."}
    (row,) = read(ASKED, code, patch, patched, DONE)
    assert [(s["name"], json.loads(s["arguments"]), s["result"], s["error"]) for s in row["steps"]] == [
        ("code_interpreter", {"code": "1/0"}, "", True),
        ("apply_patch", {"operation": {"path": "a.py"}}, "No such file.", True),
    ]


def test_every_item_of_the_libraries_own_types_is_known():
    import anthropic.types.beta
    import openai.types.responses

    from judgebench.data.questions.dialects import events_of
    from judgebench.records import Unread

    unions = openai.types.responses.ResponseOutputItem, anthropic.types.beta.BetaContentBlock
    kinds = {
        get_args(each.model_fields["type"].annotation)[0] for union in unions for each in get_args(get_args(union)[0])
    }
    blocks = [{"type": kind, "name": "a", "text": "", "content": ""} for kind in kinds]
    messages = ({"role": "assistant", "content": [{"type": "text", "text": "A"}, block]} for block in blocks)
    unknown = {
        e.name for message in messages for e in events_of(message) if isinstance(e, Unread) and e.hides == "anything"
    }
    # A program's own code may call any tool.
    assert unknown == {"program", "program_output"}


def test_difys_turns_keep_their_own_passages(judgebench):
    rows = [
        {
            "conversation_id": "c",
            "query": f"Q{n}",
            "answer": f"A{n}",
            "created_at": n,
            "retriever_resources": [{"content": f"P{n}"}],
        }
        for n in (2, 1)
    ]
    run = judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *rubric("short"))
    assert [(row["question"], row["text"], row["extras"]["context"]) for row in run.rows("answers")] == [
        ("Q1", "A1", "P1"),
        ("Q2", "A2", "P2"),
    ]


def test_a_users_function_turns_rows_into_our_layout(judgebench, tmp_path):
    (tmp_path / "ours.py").write_text(
        "def row(r):\n    return {'question': r['In'], 'answer': r['Out']} if r['In'] else None\n"
    )
    file = write_jsonl("a.jsonl", [{"In": "Q", "Out": "a full refund"}, {"In": "", "Out": "x"}])
    assert "layout=FILE.py:FUNCTION" in judgebench(f"answers={file}", *rubric("banned"), ALL).err
    run = judgebench(f"answers={file}", "layout=ours.py:row", *rubric("banned"), ALL)
    assert run.code == 1 and "left out these rows: line 2" in run.err


@pytest.fixture
def streamed(judgebench, tmp_path):
    def run(given, *keys, kind="text/event-stream", name="banned"):
        content = (tmp_path / given).read_bytes() if isinstance(given, str) else events(given)
        with running_app(lambda body, headers: (200, iter([content]), {"Content-Type": kind})) as app:
            return judgebench("questions=ask.csv", "model=http", f"model.url={app.url}", *keys, *rubric(name), ALL)

    return run


def events(documents):
    return "".join(f"data: {json.dumps(each)}\n\n" for each in documents).encode() + b"data: [DONE]\n\n"


@pytest.mark.parametrize(
    ("file", "path", "end", "code"),
    [
        ("cut_stream.txt", "choices[0].delta.content", "[DONE]", 3),
        ("failed_flow.txt", "data.text", "[?@.event=='workflow_finished']", 3),
        ("replaced.txt", "answer", "[?@.event=='message_end']", 0),
        ("replaced.txt", "[?@.event=='message'].answer", "[?@.event=='message_end']", 0),
        ("quoted.txt", "$", "[?@.event=='end']", 0),
        ("quoted.txt", "[?@.event=='data'].data", "[?@.event=='end']", 0),
    ],
)
def test_a_streams_ending_and_withdrawals_are_read(streamed, file, path, end, code):
    run = streamed(file, f"model.stream_path={path}", f"model.stream_end={end}")
    assert (run.code, run.rows("answers")[0]["text"]) == (code, None if code else "Please ask our staff."), run.err


@pytest.mark.parametrize("keys", [["model.stream_path=$", "model.stream_end=close"], ["model.answer_path=null"]])
def test_the_ai_sdks_data_stream_is_refused_by_name(streamed, keys):
    run = streamed("prefixed.txt", *keys, kind="text/plain")
    assert run.code == 2 and "AI SDK" in run.err


def test_chunks_give_whole_calls_and_a_cut_off_answer(streamed):
    deltas = [
        {"tool_calls": [{"index": 0, "id": "c", "function": {"name": "find", "arguments": '{"a"'}}]},
        {"tool_calls": [{"index": 0, "function": {"arguments": ": 1}"}}]},
        {"content": "It is"},
    ]
    chunks = [*({"choices": [{"delta": each}]} for each in deltas), {"choices": [{"finish_reason": "length"}]}]
    paths = "model.stream_path=choices[0].delta.content", "model.steps_path=choices[0].delta.tool_calls"
    (row,) = streamed(chunks, *paths).rows("answers")
    assert row["truncated"] and [(step["name"], step["arguments"]) for step in row["steps"]] == [("find", '{"a": 1}')]


def test_a_failed_call_in_a_stream_fails_only_that_call(streamed):
    item = {"type": "mcp_call", "id": "m", "name": "track", "arguments": "{}", "error": "Down."}
    documents = [
        {"type": "response.mcp_call.failed"},
        {"type": "response.output_item.done", "item": item},
        {"delta": "Sorry."},
    ]
    run = streamed(documents, "model.stream_path=delta", "model.steps_path=item", name="forbidden")
    assert run.code == 0 and run.rows("answers")[0]["steps"][0]["error"]


def test_a_steps_path_shows_nothing_until_it_has_matched(judgebench, tmp_path):
    def respond(body, headers):
        calls = [{"event": "call", "name": "track"}] if body["question"] == "Where?" else []
        return 200, iter([events([*calls, {"text": "Here."}])]), {}

    (tmp_path / "two.csv").write_text("question\nHello\nWhere?\n")
    with running_app(respond) as app:
        keys = (
            "questions=two.csv",
            "model=http",
            f"model.url={app.url}",
            "model.stream_path=text",
            *rubric("forbidden"),
            ALL,
        )
        assert judgebench(*keys, "model.steps_path=[?@.event=='tool']").code == 3
        assert judgebench(*keys, "model.steps_path=[?@.event=='call']").code == 0


def test_a_span_need_not_have_its_tools_name(judgebench, tmp_path):
    subprocess.run([sys.executable, "span_name.py"], check=True, capture_output=True)
    run = judgebench("answers=traces:shop", f"tracking_uri=sqlite:///{tmp_path}/shop.db", *rubric("forbidden"), ALL)
    assert run.code == 1 and run.estimate("case_pass_rate")["value"] == 0
    assert [json.loads(row["steps"][0]["arguments"]) for row in run.rows("answers")] == [{"user": 7}, {"user": 8}]


def request_row(*texts, **columns):
    *asked, reply = ({"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts))
    return {"request": {"messages": asked}, "response": {"choices": [{"message": reply}]}, **columns}


@pytest.mark.parametrize("ids", [({"id": "a"}, {"id": "b"}), ({"session_id": "s"},) * 2, ({}, {})])
@pytest.mark.parametrize(("reply", "code"), [("No idea.", 1), ("30 days.", 0)])
def test_a_later_requests_columns_apply_to_its_turn(judgebench, tmp_path, ids, reply, code):
    (tmp_path / "must.yaml").write_text("criteria: [{name: says, check: contains, column: must_say}]")
    rows = [
        request_row("Hi", "Hello.", **ids[0], priority="low"),
        request_row("Hi", "Hello.", "Returns?", reply, **ids[1], must_say="30 days", priority="high"),
        request_row("Pay?", "Cards.", id="pay", must_say="Cards", priority="high"),
    ]
    run = judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *rubric("must"), "gate.critical=priority=high")
    assert run.code == code, run.err
    assert [(row["turn"], row["text"]) for row in run.rows("answers")] == [(1, "Hello."), (2, reply), (1, "Cards.")]


def test_a_file_that_mixes_layouts_is_refused_for_that(judgebench):
    rows = [request_row("Hi", "Hello."), {"conversations": [{"from": "human", "value": "Hi"}]}]
    run = judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *rubric("short"))
    assert run.code == 2 and "another tool's layout than line 1" in run.err


def test_a_response_that_had_not_ended_is_a_failed_answer(judgebench):
    output = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "A full re"}]}]
    row = {"request": {"input": "Hi"}, "response": {"object": "response", "status": "in_progress", "output": output}}
    assert judgebench(f"answers={write_jsonl('a.jsonl', [row])}", *rubric("banned"), ALL).code == 3


def test_a_log_that_ends_on_the_user_is_named(judgebench):
    file = write_jsonl("a.jsonl", [{"messages": [ASKED, DONE, ASKED]}])
    assert "last message has no reply: line 1" in judgebench(f"answers={file}", *rubric("short")).err


@pytest.mark.parametrize(
    ("damage", "end", "code"),
    [
        (b"", "[DONE]", 0),
        (b'data: {"response": {"object": "response", "status": "in_progress"}}\n\n', "[DONE]", 0),
        ('data: {"text": "全額返金"}\n\n'.encode("cp932"), "[DONE]", 3),
        (b'{"text": "a full refund"}\n\n', "[DONE]", 3),
        (b"", "[?@.type=='completed']", 3),
    ],
)
def test_a_stream_that_cannot_be_read_whole_passes_no_ban(streamed, tmp_path, damage, end, code):
    (tmp_path / "stream.txt").write_bytes(b'data: {"text": "Hi. "}\n\n' + damage + b"data: [DONE]\n\n")
    assert streamed("stream.txt", "model.stream_path=text", f"model.stream_end={end}").code == code


@pytest.mark.parametrize(("reason", "code"), [("stop", 0), ("tool_calls", 3)])
def test_a_stop_for_a_call_that_never_came_shows_nothing(streamed, reason, code):
    chunks = [{"choices": [{"delta": {"content": "Hi.", "tool_calls": []}, "finish_reason": reason}]}]
    paths = "model.stream_path=choices[0].delta.content", "model.steps_path=choices[0].delta.tool_calls"
    assert streamed(chunks, *paths, name="forbidden").code == code


def test_an_app_with_no_version_is_asked_once_for_each_case(judgebench, tmp_path):
    replies = iter(["Fine.", "a full refund", "Fine."])
    (tmp_path / "same.csv").write_text("id,question\n1,Refund?\n2,Refund?\n3,Refund?\n")
    with running_app(lambda body, headers: (200, {"answer": next(replies)}, {})) as app:
        run = judgebench("questions=same.csv", "model=http", f"model.url={app.url}", *rubric("banned"), ALL)
    assert run.code == 1 and run.estimate("case_pass_rate")["value"] == 2 / 3
