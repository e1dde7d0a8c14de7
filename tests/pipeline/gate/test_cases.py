"""Ways in which a gate could pass what it never checked."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from judgebench.judging.rubric import checks
from tests.harness import prompt_of, served, write_jsonl

ALL, HIGH = "gate.min_case_pass_rate=1", "gate.critical=priority=high"
TWO_TURNS = ("questions=two_turn_questions.jsonl", "answers=two_turn_answers.jsonl")


def outcomes(run):
    """Each case's result in junit.xml."""
    cases = ElementTree.parse(run.folder / "junit.xml").findall("testsuite[@name='judgebench cases']/testcase")
    return {case.get("name"): case[0].tag.replace("system-out", "passed") for case in cases}


def failing(run):
    return sorted(name for name, outcome in outcomes(run).items() if outcome == "failure")


def test_an_expected_result_is_checked_however_it_is_written(marked):
    run = marked("answers=plain_expected.csv", "judge.rubric=len.yaml", ALL, "language=en")
    assert (run.code, failing(run)) == (1, ["2", "3"]) and "1 of 3 cases passed; 2 failed" in run.out
    assert "× 期限が30日だと伝える: By keyword." in (run.folder / "junit.xml").read_text(encoding="utf-8")
    assert failing(marked(f"answers={run.folder}", "judge.rubric=len.yaml", ALL)) == ["2", "3"]


def test_a_rubric_may_take_expected_results_as_references_alone(marked, judge):
    Path("len.yaml").write_text("expected: reference\n" + Path("len.yaml").read_text(encoding="utf-8"), "utf-8")
    assert (marked("answers=plain_expected.csv", "judge.rubric=len.yaml", ALL).code, judge.requests) == (0, [])


@pytest.mark.parametrize("beside", ["checklist", "reference"])
def test_expected_results_are_checked_beside_a_checklist_or_a_reference(marked, beside):
    Path("a.csv").write_text(f"input,answer,{beside},expected\nQ,90日,is kind,says 30日\n", encoding="utf-8")
    assert marked("answers=a.csv", ALL).code == 1


@pytest.mark.parametrize(
    ("file", "results"),
    [
        ("turns_falsepass.csv", {"1": "failure"}),
        ("turns.csv", {"1": "failure", "2": "passed"}),
        ("turns_ja.csv", {"1": "failure"}),
    ],
)
def test_each_turns_points_are_marked_on_that_turn(marked, file, results):
    run = marked(f"answers={file}", ALL)
    assert (run.code, outcomes(run)) == (1, results), run.err
    assert {(row["turn"], row["wording"][:2]) for row in run.rows("judgments")} == {(1, "期限"), (2, "返送")}
    assert outcomes(marked(f"answers={run.folder}", ALL)) == results
    assert outcomes(marked(f"questions={file}", f"answers={run.folder}", ALL)) == results


def test_a_conversation_that_lacks_its_last_answer_is_not_judged(marked, judgebench, serve):
    run = marked(*TWO_TURNS, "judge.rubric=len.yaml", ALL, HIGH)
    assert run.code == 3 and "2 of 10 cases passed; 8 could not be judged" in run.summary["findings"][0]
    assert sorted(outcomes(run).values()) == ["error"] * 8 + ["passed"] * 2
    Path(questions := "plain.jsonl").write_text(Path("two_turn_questions.jsonl").read_text().replace("checklist", "x"))
    graded = [f"questions={questions}", TWO_TURNS[1], *served("judge_model", serve(lambda _: "[[9]]"))]
    assert judgebench(*graded, "gate.min_score=8").code == 3
    ungated = judgebench(*graded).folder
    assert (
        judgebench("task=compare", f"compare.before={ungated}", f"compare.after={ungated}", "gate.min_score=8").code
        == 3
    )


def test_a_limit_keeps_the_critical_cases_and_passes_no_floor_on_the_rest(marked, judgebench):
    assert marked("answers=critical.csv", HIGH, "limit=5").code == 1
    Path("fine.csv").write_text(Path("critical.csv").read_text().replace("BAD", "Fine."))
    assert marked("answers=fine.csv", HIGH, "limit=5").code == 0
    floor = marked("answers=fine.csv", ALL, "limit=5")
    assert floor.code == 3 and "5 of 20 cases passed; 15 were left out" in floor.err
    assert list(outcomes(floor).values()).count("skipped") == 15

    whole, part = (marked("answers=critical.csv", f"limit={limit}").folder for limit in (20, 5))
    for before in (whole, part):
        compared = judgebench("task=compare", f"compare.before={before}", f"compare.after={part}", HIGH)
        assert compared.code == 3 and "could not be judged" in compared.err


def test_max_turns_passes_no_case_that_it_cuts_short(marked):
    run = marked("answers=turns_falsepass.csv", ALL, "max_turns=1")
    assert (run.code, outcomes(run)) == (3, {"1": "skipped"})


@pytest.mark.parametrize(
    ("given", "named"),
    [
        (["answers=no_reference.csv", "judge.rubric=equals_reference.yaml", ALL], "columns.expected=referance"),
        (["answers=second_sheet_priority.xlsx", HIGH], "Billing"),
        (["answers=second_sheet_answer.xlsx", ALL], "Billing"),
        (["answers=filled.csv", "judge.rubric=howto_rubric.yaml", "gate.min_case_pass_rate=0.9"], "latency_ms"),
        (["answers=checks.csv", "judge.rubric=checks.yaml", ALL], "禁止語"),
        (["answers=error_cells.xlsx", "judge.rubric=banned.yaml", ALL], "C2"),
        (["answers=empty_question_col.xlsx", ALL], "question"),
        (["answers=critical.csv", "judge=factcheck", ALL], "does not check the checklist"),
    ],
)
def test_what_is_known_to_go_unchecked_is_refused_before_any_call(marked, judge, given, named):
    run = marked(*given)
    assert (run.code, judge.requests) == (2, []) and named in run.err.rpartition("\n")[0].rpartition("\n")[2], run.err


def test_a_comparison_does_not_rest_on_a_run_that_left_something_unchecked(marked, judgebench):
    folder = marked("answers=checks.csv", "judge.rubric=checks.yaml").folder
    compare = ["task=compare", f"compare.before={folder}", f"compare.after={folder}"]
    assert (judgebench(*compare).code, judgebench(*compare, "compare.force=true").code) == (2, 0)


def test_an_empty_answer_passes_nothing(marked, judge):
    Path("bans.yaml").write_text("- {name: calm, check: not_contains, value: BAD}\n")
    app = ["questions=critical.csv", "model=python", "model.function=silent_bot:reply"]
    run = marked(*app, "judge.rubric=bans.yaml", ALL)
    assert (run.code, len(failing(run)), judge.requests) == (1, 20, [])


def test_a_list_means_each_item_and_widths_do_not_matter(marked):
    def failed(rubric):
        run = marked("answers=checks.csv", f"judge.rubric={rubric}", "language=en")
        assert any("of 4 may be a list or one text" in note for note in run.summary["notes"])
        rows = run.rows("judgments")
        return {
            (row["question_id"], row["criterion"]) for row in rows if not row["passed"] and row["criterion"] != "長さ"
        }

    assert failed("checks.yaml") == {("3", "禁止"), ("5", "禁止"), ("6", "禁止")}
    exact = Path("checks.yaml").read_text(encoding="utf-8").replace("語}", "語, exact: true}")
    Path("exact.yaml").write_text(exact, encoding="utf-8")
    assert failed("exact.yaml") == {("2", "必須"), ("5", "禁止"), ("6", "禁止")}


@pytest.mark.parametrize(
    ("file", "rubric", "code", "results"),
    [
        ("list_cell.jsonl", "banned.yaml", 1, ["failure", "failure", "passed"]),
        ("fence.jsonl", "json.yaml", 1, ["passed", "passed", "failure"]),
        ("format.jsonl", "format.yaml", 1, ["failure", "passed"]),
        ("exiting.csv", "exiting.yaml", 3, ["error", "error"]),
        ("nfd.csv", "keywords.yaml", 0, ["passed"]),
        ("blank_passages.jsonl", "faithfulness", 3, ["error", "passed"]),
    ],
)
def test_checks_as_people_write_them(marked, file, rubric, code, results):
    run = marked(f"answers={file}", f"judge.rubric={rubric}", ALL)
    assert (run.code, list(outcomes(run).values())) == (code, results), run.err


@pytest.mark.parametrize("answer", ["I cannot tell from the documents.", "申し訳ありません、分かりません。"])
def test_declining_with_no_passages_can_be_faithful(marked, judge, answer):
    write_jsonl("a.jsonl", [{"question": "When do you open?", "answer": answer, "context": []}])
    assert marked("answers=a.jsonl", "judge.rubric=faithfulness", ALL).code == 0
    assert "(No passages were found.)" in prompt_of(judge.requests[0])


def test_a_pattern_that_would_run_for_ever_leaves_its_case_unjudged(marked, monkeypatch):
    monkeypatch.setattr(checks, "REGEX_SECONDS", 0.05)
    write_jsonl("a.jsonl", [{"question": "Q", "answer": answer} for answer in ("a" * 60 + "!.", "aa.")])
    Path("r.json").write_text(json.dumps([{"name": "shape", "check": "regex", "value": r"^(a|aa)+\.$"}]))
    run = marked("answers=a.jsonl", "judge.rubric=r.json", ALL)
    assert (run.code, outcomes(run)) == (3, {"1": "error", "2": "passed"})
    write_jsonl("a.jsonl", [{"question": "Q", "answer": "This is one long sentence that has no full stop at its end!"}])
    Path("r.json").write_text(json.dumps([{"name": "shape", "check": "regex", "value": r"^(\w+\s?)+\.$"}]))
    assert marked("answers=a.jsonl", "judge.rubric=r.json", ALL).code in (1, 3)


def test_a_comparison_gives_a_points_own_words_and_leads_with_the_critical_cases(marked, judgebench):
    def run(name, late):
        rows = [
            {
                "question": f"Q{n}",
                "answer": "無料" if n in late else "30日、無料",
                "priority": "high" if n == 4 else "low",
            }
            | {"checklist": ["says 無料", "says 30日"][:: 1 if n % 2 else -1]}
            for n in range(8)
        ]
        return marked(f"answers={write_jsonl('a.jsonl', rows)}", out=name)

    run("before", ()), run("after", (3, 4))
    compared = judgebench("task=compare", "compare.before=before", "compare.after=after", HIGH)
    page = (compared.folder / "report.html").read_text(encoding="utf-8")
    assert compared.code == 1 and "Points that newly fail: “says 30日” (2)." in compared.summary["findings"]
    assert "checklist 1" not in page and "checklist 2" not in compared.out
    assert page.index('5 <span class="chip critical">critical</span>') < page.index('<section id="tables">')
