"""With one bad answer planted in a workbook that passes, no slip in the input lets the gate exit 0."""

import csv
import random
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

from tests.harness import prompt_of, served, write_jsonl
from tests.loopback_server import refusal
from tests.pipeline.gate.conftest import marks_by_keyword

GATE = ("judge.rubric=rubric.yaml", "gate.min_case_pass_rate=1", "gate.critical=priority=high", "max_failure_rate=1")
RUBRIC = """criteria:
  - {name: short, check: max_length, value: 60}
  - {name: calm, check: not_contains, column: banned}
"""
# Only the expected result, or only the check, can tell that the answer is bad.
BAD_ANSWERS = {"expected": "It is 90 days.", "banned": "It is 30日, ＮＥＶＥＲ more."}
TYPOS = {
    "expected": ["expcted", "Expectd", "expected (v2)", "expectation"],
    "banned": ["baned", "forbidden"],
    "answer": ["anwser"],
    "input": ["inptu"],
    "priority": ["priorty"],
    "turn": ["trun"],
}


@pytest.fixture(autouse=True)
def rubric(marked):
    Path("rubric.yaml").write_text(RUBRIC)


def passing_sheets(lot):
    """Two sheets of four cases, with a row for each turn."""
    return {
        name: [
            {"No.": case, "turn": turn, "input": f"Question {case}.{turn}?", "answer": "It is 30日."}
            | {"expected": lot.choice(["says 30日", "- says 30日\n- is kind"]), "banned": "- NEVER\n- ALWAYS"}
            | {"priority": "high" if case % 4 == 0 else "low"}
            for case in range(start, start + 4)
            for turn in range(1, 2 + case % 2)
        ]
        for name, start in (("Returns", 1), ("Billing", 5))
    }


def saved(name, sheets, hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        page.sheet_state = "hidden" if title in hidden else "visible"
        for cells in ([*rows[0]], *([*row.values()] for row in rows)):
            page.append(cells)
    book.save(name)
    return name


class Trial:
    """Each method damages the input in one way, and gives the command's arguments."""

    def __init__(self, seed, serve):
        self.lot, self.serve = random.Random(seed), serve
        self.sheets = passing_sheets(self.lot)
        self.sheet = self.lot.choice(sorted(self.sheets))
        self.row = self.lot.choice(self.sheets[self.sheet])
        self.tell = self.lot.choice(sorted(BAD_ANSWERS))
        self.row["answer"] = BAD_ANSWERS[self.tell]

    def undamaged(self):
        return [f"answers={saved('cases.xlsx', self.sheets)}"]

    def _some_sheets(self):
        return self.lot.choice([[self.sheet], list(self.sheets)])

    def renamed_column(self):
        column = self.lot.choice([self.tell, self.lot.choice(sorted(TYPOS))])
        typo = self.lot.choice(TYPOS[column])
        for name in self._some_sheets():
            self.sheets[name] = [{typo if k == column else k: v for k, v in row.items()} for row in self.sheets[name]]
        return self.undamaged()

    def blank_column(self):
        column = self.lot.choice([self.tell, self.tell, "answer", "priority"])
        # Some sheets have no banned words, as some cases have none.
        for name in self.sheets if column == "banned" else self._some_sheets():
            for row in self.sheets[name]:
                row[column] = None
        return self.undamaged()

    def _answers_without(self, dropped):
        kept = {name: [row for row in rows if not dropped(name, row)] for name, rows in self.sheets.items()}
        answers = saved("answers.xlsx", {name: rows for name, rows in kept.items() if rows})
        return [f"questions={saved('cases.xlsx', self.sheets)}", f"answers={answers}"]

    def dropped_case(self):
        return self._answers_without(lambda _, row: row["No."] == self.row["No."])

    def dropped_turn(self):
        return self._answers_without(lambda _, row: row is self.row)

    def dropped_sheet(self):
        return self._answers_without(lambda name, _: name == self.sheet)

    def dropped_question(self):
        kept = {name: [row for row in rows if row["No."] != self.row["No."]] for name, rows in self.sheets.items()}
        return [f"questions={saved('questions.xlsx', kept)}", *self.undamaged()]

    def hidden_sheet(self):
        return [f"answers={saved('cases.xlsx', self.sheets, hidden=[self.sheet])}"]

    def repeated_row(self):
        self.sheets[self.sheet].append(self.row | {"answer": "It is 30日."})
        return self.undamaged()

    def limit(self):
        return [*self.undamaged(), f"limit={self.lot.randint(1, 7)}", f"seed={self.lot.randrange(99)}"]

    def max_turns(self):
        return [*self.undamaged(), "max_turns=1"]

    def samples(self):
        """The bad answer is in the second sample, which may have been lost."""
        turns, lost = {}, self.lot.random() < 0.5
        for row in (row for rows in self.sheets.values() for row in rows):
            turns.setdefault(row["No."], []).append(row["answer"])
        answers = [
            {"question_id": case, "model_id": "bot", "choices": [{"turns": ["It is 30日."] * len(own)}, {"turns": own}]}
            for case, own in turns.items()
        ]
        if lost:
            answers[self.row["No."] - 1]["choices"].pop()
        return [f"questions={saved('cases.xlsx', self.sheets)}", f"answers={write_jsonl('answers.jsonl', answers)}"]

    def failed_calls(self):
        def respond(body):
            return refusal(500, "down") if self.row["input"] in prompt_of(body) else marks_by_keyword(body)

        return [*self.undamaged(), *served("judge_model", self.serve(respond), "failing")]


DAMAGES = [name for name in vars(Trial) if not name.startswith("_")]


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
def test_the_gate_never_passes_a_planted_bad_answer(marked, serve, damage, seed):
    run = marked(*getattr(Trial(f"{damage} {seed}", serve), damage)(), *GATE)
    assert run.code in ((1,) if damage == "undamaged" else (1, 2, 3)), run.out + run.err


def test_the_undamaged_workbook_passes_as_a_workbook_and_as_excels_csv(marked):
    sheets = passing_sheets(random.Random(0))
    run = marked(f"answers={saved('cases.xlsx', sheets)}", *GATE)
    assert run.code == 0 and "8 of 8 cases passed" in run.summary["findings"][0], run.err
    rows = [row for own in sheets.values() for row in own]
    for delimiter in ",;":
        with Path("cases.csv").open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows)
        assert marked("answers=cases.csv", *GATE).code == 0


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice's soffice on PATH")
def test_it_passes_too_as_libreoffice_saves_it(marked, tmp_path):
    source = saved("cases.xlsx", passing_sheets(random.Random(0)))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "again", source], check=True)
    assert marked("answers=again/cases.xlsx", *GATE).code == 0
