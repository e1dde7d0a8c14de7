import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from judgebench.data.run_folder import RunFolder
from judgebench.records import MarkRule
from tests.harness import grade, judgment, prompt_of, served, shown_pair, write_jsonl
from tests.loopback_server import refusal


def write_run(name, judgments, **info):
    folder = RunFolder(Path(name))
    folder.write_judgments(judgments)
    run = {"task": "evaluate", "status": "finished", "judge": "judge", "mode": judgments[0].mode}
    folder.write_json("summary.json", {"run": run | info, "estimates": []})


def grades(scores, model="m", wordings=None, **more):
    return [
        grade(model, n, s, question_hash=f"q{wordings[n] if wordings else n}", **more) for n, s in enumerate(scores)
    ]


@pytest.fixture
def compare(judgebench):
    def call(before, after, *options, **info):
        write_run("before", before)
        write_run("after", after, **info)
        return judgebench("task=compare", "compare.before=before", "compare.after=after", *options)

    return call


def test_a_worse_sheet_fails_the_gate_by_folder_or_run_id_whatever_its_row_order(judgebench, serve):
    judge = serve(lambda body: "Because. [[{}]]".format(re.search(r"worth (\d)", prompt_of(body))[1]))
    rows = [{"question": f"Why {n}?", "answer": f"worth {n + 2}", "category": "ab"[n % 2]} for n in range(8)]
    worse = [row | {"answer": f"worth {n + 1}"} for n, row in enumerate(rows)][::-1]
    before, after = (
        judgebench(f"answers={write_jsonl(name, sheet)}", *served("judge_model", judge))
        for name, sheet in (("old.jsonl", rows), ("new.jsonl", worse))
    )
    run_id = re.search(r"MLflow run (\w+)", before.out)[1]
    run = judgebench("task=compare", f"compare.before={run_id}", f"compare.after={after.folder}")
    assert (run.code, run.summary["run"]["verdict"], run.summary["run"]["gate"]) == (1, "worse", "failed")
    difference = run.estimate("difference", model="new", opponent="old", of="score")
    assert (difference["value"], difference["p_value"]) == (-1, 2**-7)
    assert run.estimate("difference", opponent="old", category="a")["n"] == 4
    assert all("Because. [[1]]" in (run.folder / name).read_text() for name in ("compare.md", "report.html"))
    assert ElementTree.parse(run.folder / "junit.xml").find("testsuite").get("failures") == "1"
    unknown = judgebench("task=compare", f"compare.before={'0' * 32}", f"compare.after={after.folder}")
    assert (unknown.code, "neither a folder nor a run" in unknown.err) == (2, True)

    moved = judgebench("answers=new.jsonl", *served("judge_model", serve(judge.respond)))
    refused = judgebench("task=compare", f"compare.before={before.folder}", f"compare.after={moved.folder}")
    assert (refused.code, "127.0.0.1" in refused.err) == (2, True)


def test_pairwise_gates_the_model_and_not_its_opponent_whose_answers_must_stay(judgebench, serve):
    judge = serve(lambda body: "[[A]]" if shown_pair(body)[0] > shown_pair(body)[1] else "[[B]]")
    for name, ours, theirs in (("low", 1, 5), ("high", 9, 5), ("moved", 9, 6)):
        Path("sheet.csv").write_text("question,ours,theirs\n" + "".join(f"Q{n},{ours},{theirs}\n" for n in range(6)))
        judgebench(
            "answers=sheet.csv", "judge=pairwise", "judge.against=theirs", *served("judge_model", judge), out=name
        )
    run = judgebench("task=compare", "compare.before=low", "compare.after=high")
    assert (run.code, run.summary["run"]["verdict"]) == (0, "better")
    assert run.estimate("difference", opponent="ours", of="win_rate")["value"] == 1
    refused = judgebench("task=compare", "compare.before=low", "compare.after=moved")
    assert (refused.code, "answers of the opponent theirs" in refused.err) == (2, True)


def test_a_must_pass_criterion_decides_the_overall_figure_and_criteria_stay_plain(compare):
    def marks(safe):
        return [
            judgment(rater="judge", mode="rubric", question_id=str(n), model="m", criterion=name, **mark)
            for n in range(8)
            for name, mark in {
                "safe": {"passed": safe, "rule": MarkRule(must_pass=True), "reason": f"safe is {safe}"},
                "kind": {"passed": not safe, "rule": MarkRule()},
            }.items()
        ]

    run = compare(marks(True), marks(False), "language=ja")
    assert (run.code, run.estimate("difference", opponent="m", variant="weighted")["value"]) == (1, -0.5)
    assert run.estimate("difference", opponent="m", of="pass_rate")["value"] == 0
    assert run.estimate("difference", opponent="m", criterion="safe")["value"] == -1
    assert "safe is False" in (run.folder / "compare.md").read_text(encoding="utf-8")


def test_an_inserted_row_shifts_no_pair(compare):
    run = compare(grades([5, 5, 5, 1, 9]), grades([6, 6, 6, 7, 2, 10], wordings=[0, 1, 2, "new", 3, 4]))
    difference = run.estimate("difference", opponent="m")
    assert (run.code, difference["value"], difference["n"]) == (0, 1, 5)
    assert "1 case is new, and has no earlier result: 3." in run.out


def test_edited_and_removed_cases_are_named_and_too_few_pairs_are_incomplete(compare):
    run = compare(grades([5] * 12), grades([5] * 7, wordings=[0, 1, 2, 3, 4, "x", "y"]))
    assert (run.code, run.summary["run"]["gate"]) == (3, "incomplete") and "Only 5 of the earlier run's 12" in run.err
    assert "edited, and are not compared: 5, 6." in run.out and "only in the earlier run: 7, 8, 9, 10, 11" in run.out
    assert "The gate passed" not in run.out


@pytest.mark.parametrize(("after", "code", "gate"), [(6, 0, "passed"), (4, 3, "undecided")])
def test_under_five_questions_a_fall_still_does_not_pass(compare, after, code, gate):
    run = compare(grades([5, 5, 5]), grades([after] * 3))
    assert (run.code, run.summary["run"]["gate"]) == (code, gate) and "at least 5 questions" in run.out


@pytest.mark.parametrize(
    ("after", "options", "info", "code", "cause"),
    [
        (grades([5] * 6), [], {"status": "started"}, 2, "did not finish"),
        (grades([5] * 6, rater="other"), [], {"judge": "other"}, 2, "judge (judge, then other)"),
        (grades([5] * 6, mode="reference"), [], {}, 2, "mode (single, then reference)"),
        (grades([5] * 6, wordings="abcdef"), ["compare.force=true"], {}, 2, "share no question"),
        (grades([5] * 6), ["compare.margin=9"], {}, 2, "could never fail"),
        (grades([None] * 6), [], {}, 3, "nothing was compared"),
        (grades([5, 5, 5, 5, None, None]), [], {}, 3, "cannot pass"),
    ],
)
def test_the_gate_never_passes_on_nothing(compare, after, options, info, code, cause):
    run = compare(grades([5] * 6), after, *options, **info)
    assert (run.code, cause in run.err) == (code, True), run.err


def test_failed_and_missing_items_that_could_hide_a_drop_are_in_the_headline(compare):
    steady = grades([5] * 40, "steady")
    run = compare(grades([9] * 40) + steady, grades([9] * 32 + [None] * 4) + steady)
    difference = run.estimate("difference", opponent="m")
    assert (run.code, difference["failed"], difference["bounds"]) == (3, 8, [-1.6, 0.2])
    assert "could hide a fall" in run.summary["findings"][0]
    assert "adjusted for their number" in run.out


def test_text_stays_text_in_markdown_and_xml(compare):
    name, reply = "<b>|m\x1b", "```\n</system-out>]]>\x00\x1b[31m"
    run = compare(grades([8] * 6, name), grades([7] * 6, name, reply=reply), "compare.margin=1")
    assert (run.code, run.summary["run"]["verdict"]) == (0, "worse")
    page = (run.folder / "compare.md").read_text(encoding="utf-8")
    assert re.search(r"\| \\<b\\>\\\|m� \| 8.00 [^|]+\| 7.00 ", page)
    assert "````text\n7/10\n```\n</system-out>]]>��[31m\n````" in page
    assert "</system-out>]]>��[31m" in ElementTree.parse(run.folder / "junit.xml").findtext(".//system-out")


@pytest.mark.parametrize("mode", [["judge=factcheck"], ["judge=rubric", "judge.rubric=rubric.txt"]])
def test_marks_compare_with_their_reasons_and_a_model_that_stops_answering_is_named(judgebench, serve, mode):
    def mark(body):
        wrong = "flat" in prompt_of(body)
        if "[Criteria]" in prompt_of(body):
            return json.dumps({"1": {"reason": "It is round.", "mark": "fail" if wrong else "pass"}})
        return "FALSE: It is round.\nVerdict: [[NO]]" if wrong else "Verdict: [[YES]]"

    Path("rubric.txt").write_text("Is true\n")
    Path("q.csv").write_text("question\n" + "".join(f"Q{n}\n" for n in range(8)))
    model = serve(lambda _: "A ball.")
    command = ["questions=q.csv", *mode, *served("model", model), *served("judge_model", serve(mark))]
    judgebench(*command, out="old")
    model.respond = lambda body: refusal(500, "down") if prompt_of(body) == "Q0" else "It is flat."
    judgebench(*command, "model.system_prompt=Guess", out="new")
    run = judgebench("task=compare", "compare.before=old", "compare.after=new")
    difference = run.estimate("difference", opponent="model", of="pass_rate")
    assert (run.code, difference["value"], difference["n"], difference["failed"]) == (1, -1, 8, 0)
    assert "failed to answer once" in run.summary["findings"][0]
    assert "It is round." in (run.folder / "compare.md").read_text(encoding="utf-8")
