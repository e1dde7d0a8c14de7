import json
import re
from pathlib import Path

import openpyxl
import pytest
from openpyxl.worksheet.table import Table

from judgebench.data.questions.conversations import read_conversations
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.messages import collected_notes
from tests.harness import CASES, prompt_of, served

GATES, APPS = CASES / "gates", CASES / "apps_and_checks"
CASE_ROWS = [["No.", "input", "answer", "notes"], [1, "q", "a"]]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(path, answers=True, **files):
    with collected_notes() as notes:
        cases = read_conversations(Path(path), FileSettings(**files), answers=answers)
    return cases, {note.key: note for note in notes}


def saved(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    change(book)
    book.save("a.xlsx")
    return "a.xlsx"


def csv(text, name="a.csv"):
    Path(name).write_text(text, "utf-8")
    return name


def test_a_totals_row_is_named_and_is_no_case():
    cases, notes = read(GATES / "total_row.xlsx")
    assert len(cases) == 6 and notes["totals_skipped"].values["names"] == "8"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("id,question,answer,ok\n1,q,a,1\n合　計,,,1件", 1),
        ("id,question,answer,ok\n1,q,a,1\nSubtotal,,,1\n2,r,a,1\nTotal:,2,2,100%", 2),
        ("question,answer,ok\nq,a,1\nTotal,,1", 1),
        ("question,answer\nq,a\nTotal,42", 2),
        ("question,answer\nq,a\n合計,", 2),
        ("question,base,tuned\nq,a,b\nTotal,42,41", 2),
        ("category,question,answer\nx,q,a\ntotal,How much?,42", 2),
    ],
)
def test_what_may_be_a_case_is_not_taken_for_totals(text, count):
    cases, notes = read(csv(text))
    assert len(cases) == count and ("totals_skipped" in notes) == (count < text.count("\n"))


def test_a_tables_totals_row_needs_no_label_that_we_know():
    def table(book):
        book.active.add_table(Table(displayName="T", ref="A1:D3", totalsRowCount=1))

    cases, notes = read(saved(table, cases=[*CASE_ROWS, ["Ergebnis", 1]]))
    assert len(cases) == 1 and "totals_skipped" in notes


def test_an_answer_that_is_a_formula_is_a_case():
    assert len(read(saved(cases=[["question", "answer"], ["Add them up", "=SUM(A1:A9)"]]))[0]) == 1


def test_hidden_and_struck_rows_are_read_and_named():
    cases, notes = read(GATES / "hidden.xlsx")
    assert len(cases) == 5
    assert [notes[key].values["names"] for key in ("hidden_rows_read", "struck_rows_read")] == ["3", "4"]


def test_error_cells_are_no_values():
    cases, notes = read(APPS / "error_cells.xlsx")
    assert [case.fields["banned"] for case in cases] == ["", "", "free"]
    assert notes["error_cells"].unchecked and "C2 (#N/A), C3 (#REF!)" in str(notes["error_cells"])
    [case], notes = read(saved(cases=[CASE_ROWS[0], [1, "q", "#VALUE!"]]))
    assert case.answers[None][1].text is None
    assert not read(saved(cases=[CASE_ROWS[0], [1, "q", "a", "#N/A"]]))[1]["error_cells"].unchecked


def test_a_sheet_with_a_mistyped_header_is_unchecked_unless_sheets_are_chosen():
    note = read(GATES / "second_sheet_answer.xlsx")[1]["sheet_of_cases_unread"]
    assert note.unchecked and all(part in str(note) for part in ("Billing", "anwser", "sheets=[Returns]"))
    assert not any(note.unchecked for note in read(GATES / "second_sheet_answer.xlsx", sheets=("Returns",))[1].values())


def test_a_hidden_sheet_of_cases_is_unchecked_and_can_be_chosen():
    path = saved(lambda book: setattr(book["old"], "sheet_state", "hidden"), new=CASE_ROWS, old=CASE_ROWS)
    assert "it is hidden" in str(read(path)[1]["sheet_of_cases_unread"])
    assert len(read(path, sheets=("new", "old"))[0]) == 2


@pytest.mark.parametrize(
    ("rows", "is_cases"),
    [
        ([["No.", "inptu", "anwser"], [2, "q", "a"]], True),
        ([["No.", "input"], [2, "q"]], True),
        ([["No.", "Ask", "answer"], [2, "q", "a"]], True),
        ([["No.", "input"]], False),
        ([["Test plan"], ["Author", "QA"]], False),
        ([["No.", "date", "change", "notes"], [1, "May", "first"]], False),
        ([["column", "meaning"], ["input", "what is typed"], ["answer", "what came back"]], False),
    ],
)
def test_only_a_sheet_that_looks_like_cases_is_unchecked(rows, is_cases):
    assert ("sheet_of_cases_unread" in read(saved(other=rows, cases=CASE_ROWS))[1]) == is_cases


def test_a_named_column_that_a_file_lacks_is_noted():
    assert "named_column_absent" in read(csv("question,answer\nq,a"), columns={"reference": "Gold"})[1]


def test_promptfoos_assertions_are_unchecked():
    assert read(csv("question,__expected\nq,contains: a"), answers=False)[1]["assertions_unused"].unchecked


@pytest.mark.parametrize(
    ("file", "keys", "seen", "unseen"),
    [
        ("retrieval_context.jsonl", ["judge=rubric", "judge.rubric=faithfulness"], "RETRIEVED", "IDEAL"),
        ("ground_truth.csv", ["judge=reference"], "TRUTH", "ground_truth"),
    ],
)
def test_the_judge_sees_the_right_column_of_another_tools_row(judgebench, serve, file, keys, seen, unseen):
    marks = json.dumps({str(number): {"reason": "r", "mark": "pass"} for number in range(1, 4)})
    judge = serve(lambda body: marks if "judge=rubric" in keys else "[[2]]")
    run = judgebench(f"answers={APPS / file}", *keys, *served("judge_model", judge))
    assert run.code == 0 and len(judge.requests) == len(run.rows("answers")), run.err
    assert all(seen in prompt_of(body) and unseen not in prompt_of(body) for body in judge.requests)


def test_shaberis_model_answer_is_what_is_graded(judgebench, serve):
    judge = serve(lambda body: "[[{}]]".format(re.findall(r"QUALITY(\d+)X", prompt_of(body))[-1]))
    run = judgebench(f"answers={APPS / 'model_answer.jsonl'}", *served("judge_model", judge))
    assert [row["score"] for row in run.rows("judgments")] == [2, 2]


def test_a_model_answer_that_may_be_the_reference_is_asked_about():
    with pytest.raises(InputError, match="either ModelAnswer or Answer"):
        read(csv("Question,Answer,ModelAnswer\nq,a,b"))
    [case], _ = read("a.csv", columns={"reference": "ModelAnswer"})
    assert (case.answers[None][1].text, case.references) == ("a", {1: "b"})
    [case], _ = read("a.csv", columns={"answer": "ModelAnswer", "reference": "Answer"})
    assert (case.answers[None][1].text, case.references) == ("b", {1: "a"})
