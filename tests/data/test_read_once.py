"""A user's file is opened once and parsed once on its way into a run."""

import csv
import json
import os
import sys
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


@pytest.fixture(scope="module")
def counters():
    """An audit hook cannot be removed, so it counts only while this list holds a counter."""
    listening = []

    def hook(event, arguments):
        if listening and event == "open" and isinstance(arguments[0], str | Path) and arguments[1] in ("r", "rb"):
            listening[0][os.path.relpath(arguments[0])] += 1

    sys.addaudithook(hook)
    return listening


@pytest.fixture
def counted(judgebench, serve, counters, monkeypatch):
    opened, parsed = Counter(), Counter()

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
        counters.append(opened)
        outcome = judgebench(*arguments, *served("judge_model", serve(lambda body: "[[7]]")))
        assert outcome.code == 0, outcome.err
        return opened, parsed

    yield run
    counters.clear()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_answers_and_votes_are_opened_and_parsed_once(counted, suffix):
    answers, votes = write(f"cases.{suffix}", CASES), write(f"labels.{suffix}", VOTES)
    opened, parsed = counted(f"answers={answers}", f"votes={votes}")
    # Before any setting is known, the first line of a JSONL file tells whether a run wrote it and named a benchmark.
    assert (opened[answers], parsed[answers]) == (1 + (suffix == "jsonl"), 1)
    assert (opened[votes], parsed[votes]) == (1, 1)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_sheet_that_is_to_be_marked_is_not_read_again(counted, suffix):
    opened, parsed = counted(f"answers={(name := write(f'cases.{suffix}', CASES))}", "export=[workbook]")
    assert (opened[name], parsed[name]) == (1, 1)


def test_a_file_in_two_roles_is_opened_once(counted):
    write("cases.json", CASES)
    opened, parsed = counted("questions=cases.json", "answers=cases.json")
    assert (opened["cases.json"], parsed["cases.json"]) == (1, 1)
