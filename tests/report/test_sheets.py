import csv
from pathlib import Path

import openpyxl
import pytest

from tests.harness import prompt_of, served, shown_pair, write_jsonl


def table(path, sheet):
    header, *rows = openpyxl.load_workbook(path)[sheet].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def fill_in(path, label):
    """As a person would: with a column of comments, and the rows in another order."""
    rows = [row | label(row) | {"comments": "△"} for row in reversed(table(path, "labels"))]
    book = openpyxl.Workbook()
    for row in (list(rows[0]), *(list(row.values()) for row in rows)):
        book.active.append(row)
    book.save(path)


@pytest.fixture
def cases(judgebench):
    rows = "".join(f"ask {n},rule {n},team {n},good {n},bad {n}\n" for n in range(6))
    Path("cases.csv").write_text(f"Ask,spec,item,tuned,base\n{rows}")
    return ["answers=cases.csv", "columns.question=Ask", "columns.answer=tuned,base"]


def test_a_blind_sheet_of_pairs_comes_back_as_votes_and_survives_a_rerun(judgebench, cases, serve):
    judge = serve(lambda body: "[[A]]" if "good" in shown_pair(body)[0] else "[[B]]")
    command = [*cases, "judge=pairwise", *served("judge_model", judge), "label_sheet.items=5"]
    run = judgebench(*command, out="same")
    sheet = run.folder / "labels.xlsx"
    rows = table(sheet, "labels")
    # People are not shown the columns that the judge was not.
    assert "rule 0" not in str(judge.requests) and "team 0" not in str(judge.requests)
    assert list(rows[0]) == ["question", "answer A", "answer B", "vote", "rater", "item"]
    assert {row["answer A"].split()[0] for row in rows} == {"good", "bad"}
    assert "tuned" not in str(rows)

    fill_in(sheet, lambda row: {"vote": "A" if "good" in row["answer A"] else "B", "rater": "Aiko"})
    labelled = sheet.read_bytes()
    assert "is kept as it is" in judgebench(*command, out="same").err
    assert sheet.read_bytes() == labelled
    check = judgebench("task=analyze", f"judgments={run.folder}", f"votes={sheet}", "export=xlsx")
    agreement = check.estimate("agreement", rater="judge_model", other="human", ties="included")
    assert (agreement["value"], agreement["n"]) == (1, 5)
    assert {row["verdict"] for row in table(check.folder / "results.xlsx", "verdicts")} == {"tuned"}


def test_a_shift_jis_sheet_is_graded_exported_and_labelled_in_japanese(judgebench, serve):
    Path("回答.csv").write_bytes("id,お題,回答\r\n007,一足す一を式で書いてください,=1+1\r\n".encode("cp932"))
    judge = serve(lambda body: "正しい式です。[[9]]")
    command = ["answers=回答.csv", "encoding=cp932", "columns.question=お題", *served("judge_model", judge)]
    run = judgebench(*command, "export=[csv,xlsx]", "label_sheet.items=9", "label_sheet.format=csv")
    (row,) = table(run.folder / "results.xlsx", "verdicts")
    assert [row[name] for name in ("question_id", "answer", "verdict")] == ["007", "=1+1", 9]
    assert row["reason"] == "正しい式です。[[9]]"
    estimates = csv.DictReader((run.folder / "estimates.csv").read_text("utf-8-sig").splitlines())
    assert next(float(row["value"]) for row in estimates if row["name"] == "score") == 9

    sheet = run.folder / "labels.csv"
    text = sheet.read_text("utf-8-sig")
    assert text.startswith("質問,回答,点数,rater,item,記入方法\n")
    sheet.write_text(text.replace("'=1+1,", "'=1+1,７"), "utf-8-sig")
    assert judgebench(*command, f"votes={sheet}").estimate("score", rater="human")["value"] == 7


def test_a_later_turn_is_shown_with_the_conversation_before_it(judgebench, serve):
    said = zip(["user", "assistant"] * 2, ["Name a city", "Kyoto", "Another", "Nara"], strict=True)
    write_jsonl("chat.jsonl", [{"messages": [{"role": role, "content": text} for role, text in said]}])
    judge = serve(lambda body: "no verdict" if "Nara" in prompt_of(body) else "[[8]]")
    run = judgebench("answers=chat.jsonl", *served("judge_model", judge), "label_sheet.items=2", "max_failure_rate=1")
    shown = {row["answer"]: row["earlier turns"] for row in table(run.folder / "labels.xlsx", "labels")}
    assert shown == {"Kyoto": None, "Nara": "[question]\nName a city\n\n[answer]\nKyoto"}


def test_a_rubric_sheet_has_a_column_for_each_criterion_and_gives_peoples_pass_rate(judgebench, cases, serve):
    Path("rubric.yaml").write_text("tone: Is polite.\ndepth:\n  scale: 1-5\n")
    judge = serve(lambda body: "no marks")
    command = [*cases, "judge=rubric", "judge.rubric=rubric.yaml", *served("judge_model", judge), "max_failure_rate=1"]
    sheet = judgebench(*command, "label_sheet.items=12").folder / "labels.xlsx"
    assert "tone: ○ (pass) or × (fail)\nIs polite." in [row["instructions"] for row in table(sheet, "instructions")]
    assert [name for name in table(sheet, "labels")[0] if "mark" in name] == ["mark: tone", "mark: depth"]
    fill_in(sheet, lambda row: {"mark: tone": "〇", "mark: depth": 5 if "good" in row["answer"] else 1})
    run = judgebench(*command, f"votes={sheet}")
    assert [run.estimate("pass_rate", rater="human", model=name)["value"] for name in ("tuned", "base")] == [1, 0.5]
