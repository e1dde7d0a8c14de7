"""task=explain, on planted kinds of failure."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest
import yaml

from tests.data.agents.test_tool_checks import WRITING
from tests.harness import prompt_of, read_jsonl, served, shown_pair, write_jsonl

KINDS = {"RUDE": "Rude", "LATE": "Late", "VAGUE": "Vague"}
RUBRIC = ("judge=rubric", "judge.rubric=r.txt")


def judge(body):
    prompt = prompt_of(body)
    fault = next(iter(re.findall(r"RUDE|LATE|VAGUE|ODD", prompt)), None)
    if "numbered list" in prompt or "番号付きリスト" in prompt:
        return "Here they are:\n" + "\n".join(
            f"{n}. **{name}**: The answer is {name}." for n, name in enumerate(KINDS.values(), 1)
        )
    if "[[n]]" in prompt and "0. " in prompt:
        listed = re.search(rf"(\d)\. {KINDS.get(fault)}", prompt)
        return f"[[{listed[1] if listed else 0}]]"
    if pair := shown_pair(body):
        return f"It is {fault}. [[{'B' if fault and fault in pair[0] else 'A' if fault else 'C'}]]"
    if "response_format" not in body:
        return f"It is {fault}. [[{2 if fault else 9}]]"
    criteria = body["response_format"]["json_schema"]["schema"]["properties"]
    return json.dumps(
        {number: {"reason": f"It is {fault}.", "mark": "fail" if fault else "pass"} for number in criteria}
    )


@pytest.fixture
def run(judgebench, serve):
    Path("r.txt").write_text("good: It is good.")
    keys = [*served("judge_model", server := serve(judge)), "judge_model.concurrency=16"]

    def call(*more):
        return judgebench(*more, *keys)

    call.requests = server.requests
    return call


def logs(name, size, start=0, **counts):
    faults = [fault for fault, count in counts.items() for _ in range(count)]
    answers = random.Random(name).sample([*faults, *["fine"] * (size - len(faults))], size)
    return write_jsonl(
        f"{name}.jsonl",
        [{"question": f"Q{start + n}", "answer": text, "model": "bot"} for n, text in enumerate(answers)],
    )


def counted(outcome, model):
    shares = (e for e in outcome.summary["estimates"] if e["name"] == "failure_share" and e["by"]["model"] == model)
    return {e["by"]["kind"]: round(e["value"] * e["n"]) for e in shares}


@pytest.mark.parametrize(("size", "start"), [(500, 0), (500, 500), pytest.param(5000, 0, marks=pytest.mark.slow)])
def test_counts_are_exact_and_a_kind_that_doubled_is_named(run, size, start):
    unit = size // 100
    old = run(f"answers={logs('v1', size, RUDE=10 * unit, LATE=5 * unit, ODD=unit)}", *RUBRIC).folder
    new = run(f"answers={logs('v2', size, start, RUDE=20 * unit, LATE=5 * unit, ODD=unit)}", *RUBRIC).folder
    explained = run("task=explain", f"judgments=[{old},{new}]")
    assert explained.code == 0, explained.err
    for folder, rude in ((old, 10), (new, 20)):
        assert counted(explained, f"bot ({folder})") == {
            "Rude": rude * unit,
            "Late": 5 * unit,
            "Vague": 0,
            "Other": unit,
        }
    assert re.findall(r"“(\w+)” is the main fault more often with (.*) than", explained.out) == [
        ("Rude", f"bot ({new})")
    ]
    assert "model-labelled" in explained.out


def test_logs_become_a_regression_suite_and_kinds_can_be_given(run, serve):
    seen = run(f"answers={logs('v1', 40, RUDE=9, LATE=2)}", *RUBRIC).folder
    suite = run("task=explain", f"judgments={seen}").folder
    assert len(read_jsonl(suite / "failures.jsonl")) == 3 + 2
    for reply, code in (("fine", 0), ("RUDE", 1)):
        keys = f"questions={suite}/failures.jsonl", "judge=rubric", f"judge.rubric={suite}/kinds.yaml"
        assert (
            run(*keys, *served("model", serve(lambda body, reply=reply: reply)), "gate.min_case_pass_rate=1").code
            == code
        )
    Path("mine.txt").write_text("Late: The answer comes late.")
    assert counted(run("task=explain", f"judgments={seen}", "explain.kinds=mine.txt"), "bot") == {"Late": 2, "Other": 9}


@pytest.mark.parametrize(("mode", "language"), [("single", "en"), ("pairwise", "en"), ("single", "ja")])
def test_low_grades_and_lost_pairs_are_failures(run, mode, language):
    rows = [
        {"question": f"Q{n}", "model": m, "answer": "LATE" if m == "b" and n < 7 else "fine"}
        for n in range(12)
        for m in "ab"
    ]
    seen = run(f"answers={write_jsonl('a.jsonl', rows)}", f"judge={mode}").folder
    explained = run("task=explain", f"judgments={seen}", f"language={language}")
    assert (counted(explained, "a"), counted(explained, "b")["Late"]) == ({}, 7)


def test_a_dry_run_and_a_spent_budget_make_no_call(run):
    seen = run(f"answers={logs('v1', 20, RUDE=9)}", *RUBRIC).folder
    run.requests.clear()
    keys = "task=explain", f"judgments={seen}", "judge_model.price.input=1", "judge_model.price.output=1"
    assert (run(*keys, "dry_run=true").code, run(*keys, "budget_usd=0").code, run.requests) == (0, 3, [])


def test_tau_benchs_failed_checks_equal_an_independent_count(judgebench, data_dir):
    def first_fault(row):
        calls = [call["function"] for message in row["messages"] for call in message.get("tool_calls") or ()]
        made = [(call["name"], json.loads(call["arguments"])) for call in calls if call["name"] in WRITING]
        wanted = [(call["name"], call["arguments"]) for call in row["expected_calls"] if call["name"] in WRITING]
        missing = [call for call in wanted if call not in made or made.remove(call)]
        if not missing:
            return made and f"Makes an unexpected call of {made[0][0]}"
        name, arguments = missing[0]
        if (given := next((own for other, own in made if other == name), None)) is None:
            return f"Does not call {name}"
        return f"Gives {name} a wrong {next(key for key in arguments | given if arguments.get(key) != given.get(key))}"

    file = data_dir / "tau_airline" / "gpt-4o.jsonl"
    Path("r.yaml").write_text(json.dumps([{"check": "tool_calls", "column": "expected_calls", "only": WRITING}]))
    seen = judgebench(f"answers={file}", "judge=rubric", "judge.rubric=r.yaml").folder
    explained = judgebench("task=explain", f"judgments={seen}")
    assert counted(explained, "gpt-4o") == Counter(filter(None, map(first_fault, read_jsonl(file))))
    assert "tool_calls" in (explained.folder / "kinds.yaml").read_text()


def suite_of(explained):
    criteria = yaml.safe_load((explained.folder / "kinds.yaml").read_text())["criteria"]
    return {criterion.pop("name"): criterion for criterion in criteria}


def test_the_suite_keeps_the_criterion_behind_other_and_a_kinds_scope(run):
    Path("r.txt").unlink()
    Path("r.yaml").write_text("criteria: [{name: good, description: It is good., scope: last_turn, must_pass: true}]")
    seen = run(f"answers={logs('v1', 20, RUDE=4, ODD=4)}", "judge=rubric", "judge.rubric=r.yaml").folder
    suite = suite_of(run("task=explain", f"judgments={seen}"))
    assert suite["good"]["description"] == "It is good."
    assert (suite["Rude"]["scope"], suite["Rude"]["must_pass"]) == ("last_turn", True)


def test_a_rubric_that_changed_since_the_run_is_not_copied(run):
    seen = run(f"answers={logs('v1', 20, RUDE=2, ODD=4)}", *RUBRIC).folder
    Path("r.txt").write_text("good: Anything goes.")
    explained = run("task=explain", f"judgments={seen}")
    assert "good" not in suite_of(explained) and "leaves those out: Other" in explained.err
    assert len(read_jsonl(explained.folder / "failures.jsonl")) == 2


def test_runs_that_were_judged_otherwise_are_not_compared_and_votes_are_refused(run):
    old = run(f"answers={logs('v1', 40, RUDE=30)}", *RUBRIC).folder
    Path("r.txt").write_text("short: It is short.")
    new = run(f"answers={logs('v2', 40, RUDE=1)}", *RUBRIC).folder
    explained = run("task=explain", f"judgments=[{old},{new}]")
    assert "difference" not in {e["name"] for e in explained.summary["estimates"]} and "not compared" in explained.out
    assert run("task=explain", f"judgments={old}", f"votes={old}").code == 2


@pytest.mark.parametrize(("weight", "is_copied"), [(1, False), (-1, True)])
def test_a_users_kind_becomes_a_fault_in_the_suite_only_if_it_is_marked_as_one(run, weight, is_copied):
    seen = run(f"answers={logs('v1', 40, RUDE=9, LATE=2)}", *RUBRIC).folder
    Path("mine.yaml").write_text(f"criteria: [{{name: Late, description: The answer comes late., weight: {weight}}}]")
    suite = run("task=explain", f"judgments={seen}", "explain.kinds=mine.yaml").folder
    assert ("comes late" in (suite / "kinds.yaml").read_text()) == is_copied
    assert len(read_jsonl(suite / "failures.jsonl")) == 3 + 2


def test_failures_with_no_kind_still_count_in_a_checks_share(run, judgebench, serve):
    criteria = [
        {"name": "good", "description": "It is good."},
        {"name": "ban", "check": "not_contains", "value": "ODD"},
    ]
    Path("r.yaml").write_text(yaml.safe_dump({"criteria": criteria}))
    Path("mine.txt").write_text("Late: The answer comes late.")
    seen = run(f"answers={logs('v1', 40, LATE=16, ODD=2)}", "judge=rubric", "judge.rubric=r.yaml").folder
    unreadable = served("judge_model", serve(lambda body: "No idea."))
    explained = judgebench("task=explain", f"judgments={seen}", "explain.kinds=mine.txt", *unreadable)
    assert explained.estimate("failure_share", kind="Says “ODD”")["value"] == 2 / 20
    assert "too few could be given a kind" in explained.out


def test_the_suite_has_cases_for_every_criterion_that_a_kind_broke(judgebench, serve):
    def marks(body):
        if "response_format" not in body:
            return "[[0]]"
        return json.dumps({str(n): {"mark": "fail" if f"BAD{n}" in prompt_of(body) else "pass"} for n in (1, 2)})

    Path("r.txt").write_text("polite: It is polite.\ntrue: It is true.")
    Path("mine.txt").write_text("Late: The answer comes late.")
    rows = [{"question": f"Q{n}", "answer": "BAD1" if n < 8 else "BAD2"} for n in range(10)]
    keys = served("judge_model", serve(marks))
    seen = judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *RUBRIC, *keys).folder
    suite = judgebench("task=explain", f"judgments={seen}", "explain.kinds=mine.txt", *keys).folder
    assert re.findall(r"Q\d", (suite / "failures.jsonl").read_text()) == ["Q0", "Q1", "Q2", "Q8", "Q9"]


def test_failures_with_no_kind_enter_the_suite_and_an_edited_suite_is_kept(run, judgebench, serve):
    seen = run(f"answers={logs('v1', 40, RUDE=12, LATE=2)}", *RUBRIC).folder
    shaky = served(
        "judge_model",
        serve(lambda body: "?" if "It is LATE" in (p := prompt_of(body)) and "[[n]]" in p else judge(body)),
    )
    suite = judgebench("task=explain", f"judgments={seen}", *shaky, out="suite")
    assert len(read_jsonl(suite.folder / "failures.jsonl")) == 3 + 2 and re.search(r"\(no kind\) +2", suite.out)
    assert "“Rude”: 12 of 14" in suite.out
    (suite.folder / "kinds.yaml").write_text("# mine")
    again = judgebench("task=explain", f"judgments={seen}", *shaky, out="suite")
    assert [path.read_text() for path in again.folder.glob("*-*.*")] == ["# mine"]
    assert "not brought up to date" not in again.err


def test_two_releases_bars_show_the_rate_of_a_kind_and_not_its_share(run):
    old = run(f"answers={logs('v1', 40, RUDE=7, LATE=13)}", *RUBRIC).folder
    new = run(f"answers={logs('v2', 40, RUDE=7)}", *RUBRIC).folder
    page = (run("task=explain", f"judgments=[{old},{new}]").folder / "report.html").read_text()
    bars = re.findall(r'<rect width="([\d.]+)%"', page.partition("<h3>Rude</h3>")[2].partition("</summary>")[0])
    assert list(map(float, bars)) == pytest.approx([17.5, 17.5])
