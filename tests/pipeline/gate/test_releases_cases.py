"""Releases and agents that used to pass a gate, or to fail one for the wrong reason."""

import shutil
import sys

import pytest

from tests.app_server import running_app
from tests.harness import CASES, read_jsonl, served, write_jsonl

R = ("judge=rubric", "judge.rubric=r.yaml", "ui_language=en")
G = (*R, "gate.min_case_pass_rate=1")


@pytest.fixture
def case(judgebench, tmp_path, monkeypatch):
    """Copies a folder of cases into the working folder."""

    def copy(name):
        shutil.copytree(CASES / "releases" / name, tmp_path, dirs_exist_ok=True)
        monkeypatch.delitem(sys.modules, "bot", raising=False)
        monkeypatch.syspath_prepend(tmp_path)

    yield copy
    sys.modules.pop("bot", None)


def rubric(tmp_path, *criteria):
    (tmp_path / "r.yaml").write_text(f"criteria: [{', '.join(criteria)}]", encoding="utf-8")


def compare(judgebench, before, after):
    return judgebench(
        "task=compare", f"compare.before={before.folder}", f"compare.after={after.folder}", "ui_language=en"
    )


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("compare_is_true", "-40.0%"),
        ("compare_column", "The column intent changed"),
        ("compare_system", "differ in their system prompt"),
        ("compare_timestamp", "The column created_at changed"),
    ],
)
def test_what_a_try_produced_never_drops_its_case(judgebench, case, name, said):
    case(name)
    before, after = (judgebench(f"answers={each}.jsonl", *R) for each in ("v1", "v2"))
    run = compare(judgebench, before, after)
    fall = after.estimate("case_pass_rate")["value"] - before.estimate("case_pass_rate")["value"]
    assert run.summary["headline"]["questions"] == len(read_jsonl("v1.jsonl"))
    assert run.summary["headline"]["value"] == pytest.approx(fall)
    assert run.code == (fall < 0) and said in run.out


def fed_back(judgebench, function, *keys, first=R):
    failures = judgebench("answers=logs.jsonl", *first, "export=failures").folder / "failures.jsonl"
    return read_jsonl(failures), judgebench(
        f"questions={failures}", "model=python", f"model.function={function}", *keys
    )


def test_an_old_outcome_neither_passes_nor_fails_a_new_bot(judgebench, case):
    case("failures_stale_true")
    rows, run = fed_back(judgebench, "bot:lazy", "model.steps_key=steps", *G)
    assert rows and not any("solved" in row for row in rows) and run.code in (2, 3)
    case("failures_stale_false")
    rows, run = fed_back(judgebench, "bot:fixed", "model.steps_key=steps", *G)
    assert rows and run.code in (2, 3) and "solved" in run.err


def test_an_old_bots_passages_do_not_stand_in_for_a_new_ones(judgebench, case, serve):
    case("failures_stale_context")
    judge = serve(lambda body: '{"1": {"mark": "fail"}, "2": {"mark": "fail"}}')
    keys = "judge=rubric", "judge.rubric=faithfulness", *served("judge_model", judge)
    failures = judgebench("answers=logs.jsonl", *keys, "export=failures").folder / "failures.jsonl"
    calls = len(judge.requests)
    run = judgebench(f"questions={failures}", "model=python", "model.function=bot:nokey", *keys)
    assert calls and run.code in (2, 3) and len(judge.requests) == calls


def test_a_bot_that_would_never_be_called_is_refused(judgebench, case):
    case("stale_answers")
    run = judgebench("answers=cases.xlsx", "model=http", "model.url=http://127.0.0.1:9/chat", *G)
    assert run.code == 2 and "model= would not be used" in run.err


def test_a_model_answers_only_the_last_message_of_a_given_history(judgebench, case, serve):
    case("history")
    model = serve(lambda body: "Oui.")
    run = judgebench("task=generate", "questions=questions.jsonl", *served("model", model), "model.system_prompt=Own.")
    given = {row["messages"][1]["content"]: row["messages"] for row in read_jsonl("questions.jsonl")}
    assert len(model.requests) == len(run.rows("answers")) == 4
    for system, *rest in (body["messages"] for body in model.requests):
        assert system["content"] == "Own.\n\nAnswer only in French." and rest == given[rest[0]["content"]][1:]


def test_an_app_that_cannot_be_given_a_history_is_refused(judgebench, case):
    case("history")
    with running_app(lambda body, headers: {"answer": "Oui."}) as app:
        run = judgebench("task=generate", "questions=questions.jsonl", "model=http", f"model.url={app.url}")
    assert (run.code, app.bodies) == (2, [])


@pytest.mark.parametrize(("name", "nearest"), [("only_typo", "cancel_order"), ("forbidden_typo", "delete_account")])
def test_a_mistyped_tool_is_refused_with_the_nearest(judgebench, case, name, nearest):
    case(name)
    run = judgebench("answers=logs.jsonl", *G)
    assert run.code == 2 and f"The nearest is {nearest}" in run.err


def test_an_only_that_leaves_out_the_forbidden_tool_is_refused(judgebench, case, tmp_path):
    case("forbidden_typo")
    rubric(tmp_path, "{check: forbidden_tools, value: [delete_account], only: [get_order]}")
    assert "leaves out every tool" in judgebench("answers=logs.jsonl", *G).err


@pytest.mark.parametrize("name", ["dot", "kagi", "slash", "space", "ten"])
def test_a_banned_text_that_may_be_a_list_is_refused(judgebench, case, name):
    case("ng_separators")
    assert judgebench(f"answers={name}.csv", *G).code == 2


@pytest.mark.parametrize(
    ("value", "code"),
    [('"refund, promise"', 2), ("必ず・絶対", 2), ('"Sorry, we cannot"', 0), ("[必ず・絶対]", 0), ("24/7", 0)],
)
def test_so_is_one_in_the_rubric(judgebench, tmp_path, value, code):
    rubric(tmp_path, f"{{name: ban, check: not_contains, value: {value}}}")
    assert judgebench(f"answers={write_jsonl('a.jsonl', [{'question': 'Q', 'answer': 'A refund.'}])}", *G).code == code


@pytest.mark.parametrize(
    ("name", "arguments", "code"),
    [
        ("percent_cell", ("answers=cases.xlsx", *G), 1),
        ("must_pass", ("answers=logs.jsonl", *R, "gate.min_case_pass_rate=0.9"), 1),
        ("two_row_header", ("answers=cases.xlsx", *G), 0),
    ],
)
def test_a_gate_goes_by_what_the_file_shows(judgebench, case, name, arguments, code):
    case(name)
    run = judgebench(*arguments)
    assert run.code == code, run.err


def test_a_ditto_mark_makes_a_case_critical(judgebench, case, serve):
    case("ditto")
    run = judgebench(
        "questions=cases.xlsx", *R, "gate.critical=重要度=高", *served("model", serve(lambda body: "9時です。"))
    )
    assert run.code == 1 and {row["fields"]["重要度"] for row in run.rows("answers")}.isdisjoint({"〃", "同上"})


@pytest.mark.parametrize("check", ["check: not_contains, value: secret", "check: max_length, value: 10"])
def test_checks_see_all_that_an_app_sent(judgebench, tmp_path, check):
    rubric(tmp_path, f"{{name: clean, {check}}}")
    with running_app(lambda body, headers: {"answer": "<think>a secret</think>Hello"}) as app:
        assert judgebench("question=Hi", "model=http", f"model.url={app.url}", *G).code == 1


def test_an_app_with_no_history_is_refused_under_a_gate_on_later_turns(judgebench, tmp_path):
    rubric(tmp_path, "{name: short, check: max_length, value: 99}")
    questions = write_jsonl("q.jsonl", [{"turns": ["Hi", "And then?"]}])
    with running_app(lambda body, headers: {"answer": "Hello"}) as app:
        run = judgebench(f"questions={questions}", "model=http", f"model.url={app.url}", *G)
    assert (run.code, app.bodies) == (2, []) and "takes no history" in run.err


def test_an_app_gets_all_its_tries_whatever_the_category(judgebench, tmp_path):
    rubric(tmp_path, "{name: short, check: max_length, value: 99}")
    questions = write_jsonl("q.jsonl", [{"question": "Hi", "category": "extraction"}])
    with running_app(lambda body, headers: {"answer": "Hello"}) as app:
        keys = "model=http", f"model.url={app.url}", "generation.samples=4", "gate.min_pass_k=1"
        assert judgebench(f"questions={questions}", *keys, *R).code == 0 and len(app.bodies) == 4


@pytest.fixture
def simulated(judgebench, serve):
    def bot(body):
        return "The fee is $5." if len(body["messages"]) == 1 else "Anything else?"

    keys = [*served("model", serve(bot)), *served("user_model", serve(lambda body: "Go on.")), "max_turns=3"]
    return lambda questions, *more: judgebench(f"questions={questions}", *keys, *more)


def test_with_no_fixed_turns_a_check_is_about_the_conversation(simulated, tmp_path):
    rubric(tmp_path, "{name: fee, check: contains, value: $5}")
    run = simulated(write_jsonl("q.jsonl", [{"goal": "Learn the fee."}]), *G)
    assert run.code == 0 and len(run.rows("answers")) == 3


def test_failures_with_a_simulated_user_run_again(simulated, tmp_path):
    rubric(tmp_path, "{name: fee, check: contains, value: $9}")
    failures = simulated(write_jsonl("q.jsonl", [{"goal": "Learn the fee."}]), *R, "export=failures").folder
    again = simulated(failures / "failures.jsonl", *G)
    assert again.code == 1 and len(again.rows("answers")) == 3


@pytest.mark.parametrize(
    "keys",
    [
        ["baseline=claude"],
        ["judge.rubric=r.yaml"],
        ["model.name=other"],
        ["-m", "judge=single,factcheck", "judge.rubric=r.yaml"],
        ["trace_filter=tag.a = 'b'"],
    ],
)
def test_a_key_that_no_job_uses_is_refused(judgebench, serve, tmp_path, keys):
    rubric(tmp_path, "{name: short, check: max_length, value: 99}")
    answers = write_jsonl("a.jsonl", [{"question": "Q", "answer": "A"}])
    judge = serve(lambda body: "[[YES]]" if "[[YES]]" in str(body) else "[[7]]")
    assert judgebench(*keys, f"answers={answers}", *served("judge_model", judge)).code == 2


def test_a_key_that_one_job_of_a_sweep_uses_is_not(judgebench, serve, tmp_path):
    rubric(tmp_path, "{name: short, check: max_length, value: 99}")
    answers = write_jsonl("a.jsonl", [{"question": "Q", "answer": "A"}])
    keys = "-m", "judge=single,rubric", "judge.rubric=r.yaml", f"answers={answers}"
    assert judgebench(*keys, *served("judge_model", serve(lambda body: "[[7]]"))).code == 0


def test_a_preset_that_a_built_in_one_hides_is_refused(judgebench, tmp_path):
    (tmp_path / "conf" / "judge").mkdir(parents=True)
    (tmp_path / "conf" / "judge" / "pairwise.yaml").write_text("mode: pairwise\norders: one\n")
    run = judgebench("judge=pairwise", "question=Hi")
    assert run.code == 2 and "Rename it" in run.err
