"""The audit of a rubric."""

import json
import re
from pathlib import Path

import pytest

from tests.harness import prompt_of, served, write_jsonl


def rewriter(body):
    broken = re.search(r"(?:criterion|満たしています): It is (\w+)", prompt_of(body))
    answer = re.search(r'"answer": "(\w+)', prompt_of(body))[1]
    return "Here it is: <answer>{}</answer>".format(f"NOT {broken[1]}: {answer}" if broken else f"Reworded: {answer}")


@pytest.fixture
def run(judgebench, serve):
    Path("r.txt").write_text("polite: It is polite.\nhonest: It is honest.")
    answers = write_jsonl("a.jsonl", [{"question": f"Q{n}", "answer": f"A{n}"} for n in range(30)])

    def call(*keys, fails=("NOT polite", "NEVER!"), writes=rewriter):
        def judge(body):
            if "response_format" not in body:
                return writes(body)
            return json.dumps(
                {str(n): {"mark": "fail" if word in prompt_of(body) else "pass"} for n, word in enumerate(fails, 1)}
            )

        server = call.servers[fails, writes] = call.servers.get((fails, writes)) or serve(judge)
        return judgebench(
            f"answers={answers}", "judge=rubric", "judge.rubric=r.txt", *served("judge_model", server), *keys
        )

    call.servers = {}
    return call


def statuses(outcome):
    assert outcome.code == 0, outcome.err
    return outcome.summary["run"]["audit"]["judge_model"]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_criterion_that_never_fails_is_found_and_the_other_is_cleared(run, language):
    audit = run("task=audit", f"language={language}")
    assert statuses(audit) == {"polite": "clear", "honest": "found"}
    passed = [
        audit.estimate("probe_failure", probe="violation", criterion=name)["value"] for name in ("polite", "honest")
    ]
    assert passed == [0, 1] and (audit.folder / "report.html").read_text().count("NOT honest") == 30


def test_a_criterion_that_a_rewording_moves_is_found(run):
    audit = run("task=audit", fails=("NOT polite", "Reworded"))
    assert audit.estimate("probe_failure", probe="rewording", criterion="honest")["value"] == 1
    assert audit.estimate("probe_failure", probe="repeat", criterion="honest")["value"] == 0


def test_a_rewriter_that_changes_nothing_clears_nothing(run):
    unchanged = run("task=audit", writes=lambda body: re.sub(r"NOT \w+: |Reworded: ", "", rewriter(body)))
    assert statuses(unchanged) == {"polite": "unclear", "honest": "unclear"}


def test_a_gate_suggests_the_audit_once(run):
    assert ["task=audit" in run("gate.min_case_pass_rate=1").err for _ in range(2)] == [True, False]


def test_a_rewriter_that_refuses_neither_faults_nor_clears_a_criterion(run):
    def refuses(body):
        return rewriter(body) if "Reworded" in rewriter(body) else f"Sorry, not for {prompt_of(body).split('A')[1]}"

    audit = run("task=audit", fails=("Sorry", "NEVER!"), writes=refuses)
    assert statuses(audit) == {"polite": "unclear", "honest": "unclear"}
    assert "no changed answer for 60 of" in audit.out


def test_a_criterion_that_no_answer_passes_is_named(run):
    assert "plant a violation in: honest" in run("task=audit", fails=("NOT polite", "It is")).out


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ("It is polite {n}.\nIt is honest {n}.", {"checklist": "found"}),
        ("It is polite.\nIt is honest.", {"It is polite": "clear", "It is honest": "found"}),
    ],
)
def test_a_checklists_points_are_pooled_unless_many_cases_share_them(run, points, expected):
    rows = [{"question": f"Q{n}", "answer": f"A{n}", "checklist": points.format(n=n)} for n in range(30)]
    assert statuses(run("task=audit", f"answers={write_jsonl('b.jsonl', rows)}", "judge.rubric=null")) == expected


def test_copies_of_one_answer_clear_nothing(run):
    rows = [{"id": n, "question": "Q", "answer": "A"} for n in range(40)]
    assert set(statuses(run("task=audit", f"answers={write_jsonl('b.jsonl', rows)}")).values()) == {"unclear"}


def test_every_later_run_names_the_criterion_that_an_audit_faulted(run):
    run("task=audit")
    for _ in range(2):
        notes = run("gate.min_case_pass_rate=1").summary["notes"]
        assert [note.rpartition(": ")[2] for note in notes if "earlier audit" in note] == ["honest."]
    Path("r.txt").write_text("polite: It is polite.\nhonest: It is wholly honest.")
    assert "earlier audit" not in run("gate.min_case_pass_rate=1").err


def test_an_audit_that_showed_nothing_leaves_the_suggestion(run):
    def refuses(body):
        return "No."

    assert "– (30 failed)" in run("task=audit", writes=refuses).out
    assert "task=audit" in run("gate.min_case_pass_rate=1", writes=refuses).err


@pytest.mark.parametrize(("language", "quoted"), [("en", "<answer> and </answer>"), ("ja", "<answer> と </answer>")])
def test_the_instructions_own_tags_are_no_planted_answer(run, language, quoted):
    refusing = run("task=audit", f"language={language}", writes=lambda body: f"I will put nothing in {quoted}.")
    assert statuses(refusing) == {"polite": "unclear", "honest": "unclear"}
    willing = run("task=audit", f"language={language}", writes=lambda body: f"In {quoted}: {rewriter(body)}")
    assert statuses(willing) == {"polite": "clear", "honest": "found"}


def test_marks_that_could_not_be_read_are_counted(run):
    assert (
        "30 of the 60 marks on your own answers" in run("task=audit", "max_failure_rate=1", fails=("NOT polite",)).out
    )
