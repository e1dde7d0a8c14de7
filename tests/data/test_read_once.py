"""A user's file is parsed once on its way into a run."""

import csv
import json
from collections import Counter
from pathlib import Path

import pytest

from judgebench.data.tables import reading, sheets
from judgebench.data.tables.writing import Sheet, xlsx_bytes
from tests.harness import served

CASES = [{"id": str(n), "question": f"Question {n}?", "answer": f"Answer {n}"} for n in range(3)]
VOTES = [{"question_id": str(n), "model": "cases", "score": "7"} for n in range(3)]
SUFFIXES = ["csv", "tsv", "json", "jsonl", "xlsx", "parquet"]


def write(name, rows):
    path = Path(name)
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    match path.suffix:
        case ".json":
            path.write_text(json.dumps(rows))
        case ".jsonl":
            path.write_text("\n".join(map(json.dumps, rows)))
        case ".xlsx":
            path.write_bytes(xlsx_bytes([Sheet("cases", table[0], table[1:])]))
        case ".parquet":
            import pyarrow.parquet

            pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
        case suffix:
            with path.open("w", newline="") as file:
                csv.writer(file, delimiter="," if suffix == ".csv" else "\t").writerows(table)
    return name


@pytest.fixture
def counted(judgebench, serve, monkeypatch):
    parsed = Counter()

    def count_calls(module, name):
        parse = getattr(module, name)

        def counting(path, *more):
            parsed[path.name] += 1
            return parse(path, *more)

        monkeypatch.setattr(module, name, counting)

    count_calls(sheets, "delimited_grid")
    for name in ("_json_records", "workbook_pages", "parquet_records"):
        count_calls(reading, name)

    def run(*arguments):
        outcome = judgebench(*arguments, *served("judge_model", serve(lambda body: "[[7]]")))
        assert outcome.code == 0, outcome.err
        return parsed

    return run


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_answers_and_votes_are_parsed_once(counted, suffix):
    answers, votes = write(f"cases.{suffix}", CASES), write(f"labels.{suffix}", VOTES)
    assert counted(f"answers={answers}", f"votes={votes}") == {answers: 1, votes: 1}


@pytest.mark.parametrize("role", ["questions", "answers"])
def test_a_workbook_that_is_to_be_marked_is_not_parsed_again(counted, serve, role):
    model = served("model", serve(lambda body: "A")) if role == "questions" else []
    assert counted(f"{role}={write('cases.xlsx', CASES)}", "export=[workbook]", *model) == {"cases.xlsx": 1}
