import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from pydantic import ValidationError

from judgebench.data.tables.reading import FileSettings, read_rows, read_text
from judgebench.data.tables.rows import MAX_FILE_BYTES, MAX_TEXT_LENGTH, as_id
from judgebench.errors import InputError

ROWS = [{"id": "1", "question": "Why, 猫?\nSay.", "answer": "NA"}, {"id": "2", "question": "Sum", "answer": "=1+1"}]
CSV = 'id,question,answer\n1,"Why, 猫?\nSay.",NA\n2,Sum,=1+1\n'


def values(path, **settings):
    return [row.values for row in read_rows(path, FileSettings(**settings), {"id", "question", "answer"})]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("質問.csv", CSV),
        ("windows.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("semicolons.csv", 'id;question;answer\n1;"Why, 猫?\nSay.";NA\n2;Sum;=1+1\n'),
        ("tabs.tsv", 'id\tquestion\tanswer\n1\t"Why, 猫?\nSay."\tNA\n2\tSum\t=1+1\n'),
        ("title.csv", "Results; week 3,,\n\n" + CSV + ",,\n\n"),
        ("headers.csv", CSV.replace("id,question,answer", " ID , Question,ANSWER,,")),
        ("pasted.csv", CSV.replace("2,Sum", "id,question,answer\n2,Sum")),
        ("rows.jsonl", ROWS),
        ("lines.json", ROWS),
        ("array.json", json.dumps(ROWS, indent=2)),
        ("wrapped.json", json.dumps({"version": 3, "data": ROWS})),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(write, name, content):
    assert values(write(name, content)) == ROWS


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ("```csv\nquestion\nWhy?\n```\n", 4),
        ("Here it is:\n~~~\nquestion,answer\nWhy?,So.\n~~~\nAnything else?\n", 5),
        ("| question | answer |\n|:---|---:|\n| Why? | So. |\n", 2),
    ],
)
def test_markdown_around_a_table_is_refused_and_never_becomes_a_case(write, content, row):
    with pytest.raises(InputError, match=f"row {row}: this row is Markdown"):
        values(write("a.csv", content))


def test_markdown_within_a_case_is_text(write):
    path = write("a.csv", 'question,answer\n"```\nx = 1\n```",---\nWhat opens a code block?,```\n')
    assert values(path) == [
        {"question": "```\nx = 1\n```", "answer": "---"},
        {"question": "What opens a code block?", "answer": "```"},
    ]


def test_a_workbook_is_read_from_the_sheet_with_the_header(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("data")
    for row in (["Week 3"], [], ["ID", "Question", "Answer"], [1.0, "Why, 猫?\nSay.", "NA"], [2, "Sum", "=1+1"]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert values(tmp_path / "a.xlsx") == ROWS
    assert read_rows(tmp_path / "a.xlsx", FileSettings(), {"id"})[0].place.endswith("a.xlsx, row 4")


def test_parquet_is_read(tmp_path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), tmp_path / "a.parquet")
    assert values(tmp_path / "a.parquet") == ROWS


def test_shift_jis_needs_its_encoding_which_leaves_json_alone(write):
    sheet = write("a.csv", CSV, "cp932")
    with pytest.raises(InputError, match=r"a\.csv, line 2.*encoding=cp932"):
        values(sheet)
    assert values(sheet, encoding="cp932") == values(write("a.jsonl", ROWS), encoding="cp932") == ROWS
    with pytest.raises(ValidationError, match="unknown encoding"):
        FileSettings(encoding="japanese")


def test_a_mapped_column_takes_our_name_and_a_missing_one_is_named(write, caplog):
    path = write("a.csv", "Final Reply,answer\nyes,draft\n")
    columns = {"answer": "final reply", "question": "Ask"}
    assert values(path, columns=columns) == [{"answer": "yes", "original_answer": "draft"}]
    assert "no column Ask" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"id": 1}\n\n{"id": \n', "line 3: not valid JSON"),
        ("a.jsonl", '"hello"\n', "line 1: expected an object"),
        ("a.jsonl", '{"format_version": 2}', "format_version 2.*Upgrade"),
        ("a.json", "[" * 5000, "nested deeper"),
        ("a.jsonl", [{"turns": ["x" * (MAX_TEXT_LENGTH + 1)]}], "line 1: a text is over the limit"),
        ("a.csv", "question\n" + "x" * (MAX_TEXT_LENGTH + 1), "row 2: a cell is over the limit"),
        ("a.csv", 'id,question\n1,"open\n2,next\n', "row 2: a quoted cell"),
        ("a.csv", "id,question\n1,Well, why?\n", "row 2: more cells"),
        ("a.csv", "id,Answer,answer\n1,a,b\n", "same name"),
        ("a.csv", "id,question\n", "no rows"),
        ("a.xlsx", "text", "not a readable xlsx"),
        ("a.parquet", "text", "not a readable Parquet"),
        ("a.docx", "text", "cannot read this type"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(write, name, content, message):
    with pytest.raises(InputError, match=message):
        values(write(name, content))


def test_a_missing_or_huge_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        values(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open("wb") as stream:
        stream.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 500 MB"):
        values(tmp_path / "a.csv")


def test_only_whole_numbers_are_respelled_as_ids():
    assert [as_id(v) for v in (11, 11.0, " 11 ", "11.0", "1.10", "007", "")] == [*["11"] * 4, "1.10", "007", None]


def test_text_loses_its_bom_and_carriage_returns(write):
    assert read_text(write("t.txt", "\ufeffone\r\ntwo")) == "one\ntwo"
