import re
from pathlib import Path

import openpyxl
import pytest

from tests.harness import prompt_of, served, shown_pair, write_jsonl
from tests.tasks.arena.sites import running_site


@pytest.fixture
def graded(judgebench, serve):
    server = serve(lambda body: "[[{}]]".format(re.search(r"worth (\d+)", prompt_of(body))[1]))

    def run(grades, *options):
        rows = [{"id": n, "question": f"Q{n}", "answer": f"worth {grade}"} for n, grade in enumerate(grades)]
        return judgebench(f"answers={write_jsonl('a.jsonl', rows)}", *served("judge_model", server), *options)

    run.server = server
    return run


@pytest.mark.parametrize(
    ("language", "asked", "found"), [("en", "from 1 to 5.", "out of 5"), ("ja", "1から5の", "5点満点")]
)
def test_a_grade_off_the_scale_fails_and_bounds_keep_to_it(graded, language, asked, found):
    run = graded([5, 5, 5, 5, 5, 8], "judge.scale=1-5", f"language={language}")
    score = run.estimate("score")
    assert (score["value"], score["high"], score["bounds"]) == (5, 5, [pytest.approx(26 / 6), 5])
    assert asked in prompt_of(graded.server.requests[0]) and "10" not in prompt_of(graded.server.requests[0])
    assert found in run.summary["findings"][0]


def test_a_wide_scale_is_labelled_calibrated_and_gated(graded, judgebench):
    grades = [20 + 2 * n for n in range(40)]
    before = graded(grades, "judge.scale=0-100", "label_sheet.items=35", "gate.min_score=50")
    book = openpyxl.load_workbook(sheet := before.folder / "labels.xlsx")
    header, *rows = book.active.iter_rows()
    column = {cell.value: index for index, cell in enumerate(header)}
    for row in rows:
        row[column["grade"]].value = int(row[column["answer"]].value.split()[1]) - 10
    book.save(sheet)
    assert before.code == 0 and "0 (worst) to 100 (best)" in book.worksheets[1]["A2"].value
    analysed = judgebench("task=analyze", f"judgments={before.folder}", f"votes={sheet}")
    corrected = analysed.estimate("calibrated_score")
    assert corrected["low"] < 49 < corrected["high"] and analysed.estimate("kappa", of="grade")["value"] > 0.8
    with running_site(Path("arena.db"), run=before.folder) as site:
        assert len(site.post("next", rater="kim")["item"]["fields"][0]["choices"]) == 101
    after = graded([grade - 15 for grade in grades], "judge.scale=0-100")
    runs = [f"compare.before={before.folder}", f"compare.after={after.folder}"]
    assert [judgebench("task=compare", *runs, f"compare.margin={margin}").code for margin in (10, 20)] == [1, 0]
    other = graded([5] * 40)
    assert "different scales" in judgebench("task=compare", runs[0], f"compare.after={other.folder}").err


def test_another_tools_grades_take_the_scale_that_is_given(judgebench):
    write_jsonl("j.jsonl", [{"question_id": n, "model": "m", "score": 20 * n} for n in range(6)])
    assert "give judge.scale" in judgebench("task=analyze", "judgments=j.jsonl").err
    assert judgebench("task=analyze", "judgments=j.jsonl", "judge.scale=0-100").estimate("score")["value"] == 50


@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize(("orders", "calls"), [("both", 60), ("one", 30)])
def test_five_levels_in_one_order_or_both(judgebench, serve, language, orders, calls):
    server = serve(lambda body: "[[A>>B]]" if shown_pair(body)[0] == "good" else "[[A<B]]")
    write_jsonl("a.jsonl", [{"question": f"Q{n}", "answer_new": "good", "answer_old": "poor"} for n in range(30)])
    options = ["answers=a.jsonl", "judge=five_level", f"judge.orders={orders}", f"language={language}"]
    run = judgebench(*options, *served("judge_model", server))
    rate, strong = run.estimate("win_rate", model="new"), sum(row["strong"] for row in run.rows("judgments"))
    assert (rate["value"], rate["n"], len(server.requests)) == (1, 30, calls)
    assert calls / 4 < strong < 3 * calls / 4 and "[[B>>A]]" in prompt_of(server.requests[0])
    assert any(e["name"] == "position_first" for e in run.summary["estimates"]) == (orders == "both")
