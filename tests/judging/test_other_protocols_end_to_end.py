"""Another scale, five levels and one order, from a user's own questions to the gate."""

import re
from pathlib import Path

import openpyxl
import pytest

from tests.harness import prompt_of, served, shown_pair, write_jsonl
from tests.tasks.arena.sites import running_site


def worth(text):
    return int(re.search(r"worth (\d)", text)[1])


def filled_in(run, header, label):
    book = openpyxl.load_workbook(sheet := run.folder / "labels.xlsx")
    names, *rows = book.active.iter_rows()
    for row in rows:
        cells = {name.value: cell for name, cell in zip(names, row, strict=True)}
        assert header in cells, list(cells)
        cells[header].value = label({name: cell.value for name, cell in cells.items()})
    book.save(sheet)
    return sheet


def gate(judgebench, before, after, *options):
    return judgebench("task=compare", f"compare.before={before.folder}", f"compare.after={after.folder}", *options)


def test_grades_from_one_to_five(judgebench, serve):
    judge = served("judge_model", serve(lambda body: f"[[{worth(prompt_of(body))}]]"))

    def graded(lowest, *options):
        rows = [{"id": n, "question": f"Q{n}", "answer": f"worth {lowest + n % 3}"} for n in range(42)]
        return judgebench(f"answers={write_jsonl('a.jsonl', rows)}", "judge.scale=1-5", *judge, *options)

    before, after = graded(3, "label_sheet.items=42", "gate.min_score=3.5"), graded(2, "gate.min_score=3.5")
    assert (before.code, after.code) == (0, 1) and "off the scale" in graded(3, "gate.min_score=7").err
    assert [gate(judgebench, before, after, f"compare.margin={margin}").code for margin in (0.5, 1.5)] == [1, 0]
    sheet = filled_in(before, "grade", lambda row: worth(row["answer"]) - 1)
    corrected = judgebench("task=analyze", f"judgments={before.folder}", f"votes={sheet}").estimate("calibrated_score")
    assert (corrected["value"], corrected["scale"]) == (pytest.approx(3), [1, 5])
    sheet = filled_in(before, "grade", lambda row: 8)
    assert "off the scale of 1 to 5" in judgebench("task=analyze", f"judgments={before.folder}", f"votes={sheet}").err


@pytest.mark.parametrize(("mode", "orders"), [("five_level", "both"), ("five_level", "one"), ("pairwise", "one")])
def test_pairs(judgebench, serve, mode, orders):
    def reply(body):
        first, second = map(worth, shown_pair(body))
        symbols = ("A>>B", "B>A") if mode == "five_level" else "AB"
        return f"[[{symbols[first < second]}]]"

    options = [f"judge={mode}", f"judge.orders={orders}", "judge.against=old", *served("judge_model", serve(reply))]

    def judged(wins, *more):
        rows = [
            {"id": n, "question": f"Q{n}", "answer_new": f"worth {3 if n < wins else 1}", "answer_old": "worth 2"}
            for n in range(40)
        ]
        return judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *options, *more)

    before, after = judged(30, "label_sheet.items=40"), judged(10)
    # The person also takes the new answer's side on four more questions.
    sheet = filled_in(
        before,
        "vote",
        lambda row: "AB"[(worth(row["answer A"]) == 2) == (not 30 <= int(row["question"][1:]) < 36)],
    )
    analysed = judgebench("task=analyze", f"judgments={before.folder}", f"votes={sheet}")
    assert analysed.estimate("win_rate", model="new", mode=mode, rater="judge_model")["value"] == 0.75
    assert analysed.estimate("agreement", other="human", ties="excluded", turn=1)["value"] == 0.9
    assert analysed.estimate("calibrated_win_rate", model="new")["value"] == pytest.approx(0.85)
    with running_site(Path("arena.db"), run=before.folder) as site:
        assert "worth 2" in str(site.post("next", rater="kim")["item"])
    dropped = gate(judgebench, before, after)
    assert (dropped.code, dropped.estimate("difference", model="new", opponent="new")["value"]) == (1, -0.5)
    assert gate(judgebench, after, before).code == 0
    other = judged(10, f"judge.orders={'one' if orders == 'both' else 'both'}")
    assert "orders" in gate(judgebench, before, other).err
