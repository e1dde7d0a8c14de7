"""Made-up labels on a recorded run, in its sheet and in an arena store."""

import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl

from tests.tasks.arena.sites import good_and_poor, running_site


def fill_in(sheet):
    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.iter_rows()
    entries = {"grade": "7 3", "vote": "A tie", "fact check": "○ ×", "mark: right": "○ ×", "mark: clear": "4 2"}
    for number, row in enumerate(rows):
        for name, cell in zip(header, row, strict=True):
            if name.value in entries:
                cell.value = entries[name.value].split()[number % 2]
    book.save(sheet)


def fill_store(name):
    with running_site(Path(f"arena/{name}.db"), good_and_poor(), run=Path(f"runs/{name}")) as site:
        for number in range(3):
            site.vote_for("good", f"Question {number}?", "And then?")
        state = site.post("next", rater="kim")
        for number in range(4):
            values = [field["choices"][number % 2] for field in state["item"]["fields"]]
            state = site.post("label", rater="kim", position=state["item"]["position"], values=values)
    with closing(sqlite3.connect(f"arena/{name}.db", isolation_level=None)) as db:
        db.execute("UPDATE labelled_run SET folder = ?", (f"runs/{name}",))
        db.execute("VACUUM")
