import json
import re
from pathlib import Path

import openpyxl
import pytest

from tests.harness import CASES, prompt_of, served


@pytest.fixture
def testers():
    return CASES / "testers"


@pytest.fixture
def judge(serve):
    def respond(body):
        prompt = prompt_of(body)
        if "注文2は" in prompt:
            return "no JSON"
        criteria = re.findall(r"^(\d+)\. (.*)", prompt, re.M)
        failed = {n for n, text in criteria if "復唱" in text or ("約束" in text and "全額" in prompt)}
        return json.dumps({n: {"reason": f"=why {n}", "mark": "fail" if n in failed else "pass"} for n, _ in criteria})

    return serve(respond)


@pytest.fixture
def mark(judgebench, judge):
    return lambda *more, **keys: judgebench(
        "judge=rubric", "export=workbook", *served("judge_model", judge), *more, **keys
    )


def columns(page, header_row=1):
    return {column[0]: list(column[1:]) for column in page.iter_cols(min_row=header_row, values_only=True)}


def test_their_workbook_comes_back_marked(mark, testers, judge):
    path = testers / "merged_multisheet.xlsx"
    run = mark(f"answers={path}", f"judge.rubric={testers / 'rubric_sjis.txt'}", "encoding=cp932")
    assert run.code == 0, run.err
    theirs, book = openpyxl.load_workbook(path), openpyxl.load_workbook(run.folder / "marked.xlsx")
    assert book.sheetnames == [*theirs.sheetnames, "判定サマリー"]
    for page in theirs:
        assert page.merged_cells.ranges == book[page.title].merged_cells.ranges
        for cell in (cell for row in page for cell in row):
            copied = book[page.title][cell.coordinate]
            assert (cell.value, repr(cell.font), repr(cell.fill)) == (
                copied.value,
                repr(copied.font),
                repr(copied.fill),
            )
    marks = columns(book["返品"], 4)
    assert marks["[判定] 総合"][:4] == ["×", "判定不能", "×", "○"]
    assert marks["[判定] 約束しない"][:3] == ["○", "判定不能", "×"]
    assert not any(cell.data_type == "f" for row in book["返品"] for cell in row)
    assert not any("前回NG" in prompt_of(body) for body in judge.requests)

    calls = len(judge.requests)
    again = mark(f"answers={run.folder / 'marked.xlsx'}", f"judge.rubric={testers / 'rubric_two.txt'}")
    assert again.code == 0 and len(judge.requests) == calls


def test_points_are_marked_on_their_own_rows(mark, testers):
    run = mark(f"answers={testers / 'merged_points.xlsx'}", "language=en")
    marks = columns(openpyxl.load_workbook(run.folder / "marked.xlsx").worksheets[0])
    assert marks["[judge] Point"][:6] == ["○", "○", "×", *["Not judged"] * 3]
    assert marks["[judge] Point: reason"][:3] == ["=why 1", "=why 2", "=why 3"]
    assert marks["[judge] Verdict"][:4] == ["×", None, None, "Not judged"]


def test_a_csv_file_gets_the_generated_answers(mark, serve):
    Path("q.csv").write_text("Title\n\ninput,checklist\nq1,polite\nq2,polite\n")
    run = mark("questions=q.csv", *served("model", serve(lambda body: "=1+1")), "limit=1")
    marks = columns(openpyxl.load_workbook(run.folder / "marked.xlsx").worksheets[0], 3)
    assert set(zip(marks["[judge] Answer"], marks["[judge] Verdict"], strict=True)) == {
        ("=1+1", "○"),
        (None, "Not run"),
    }


def test_each_model_is_marked_on_its_rows(mark):
    Path("a.csv").write_text("question,model,answer,checklist\nq,m,全額,約束\nq,n,b,約束\n", "utf-8")
    run = mark("answers=a.csv")
    assert columns(openpyxl.load_workbook(run.folder / "marked.xlsx").worksheets[0])["[judge] Verdict"] == ["×", "○"]


def test_with_no_sheet_to_copy_nothing_is_called(mark, testers, judge):
    run = mark(f"answers={testers / 'rag.jsonl'}", "judge.rubric=general_quality")
    assert run.code == 2 and "export=workbook はお手元のシート" in run.err and not judge.requests


@pytest.mark.parametrize(
    ("file", "text", "key", "seen"),
    [
        ("r.yaml", "criteria: [polite]", "rubric", set()),
        ("r.yaml", "context: [備考, 観点, 期待結果]\ncriteria: [polite]", "rubric", {"REMARK", "VIEW"}),
        ("t.jinja", "{{ answer }}{{ 期待結果 }}{% for k, v in fields.items() %}{{ v }}{% endfor %}", "prompts", set()),
        ("t.jinja", "{{ answer }}{{ fields['備考'] }}{{ 期待結果 }}", "prompts", {"REMARK"}),
    ],
)
def test_the_judge_sees_a_remark_only_when_it_is_named(mark, judge, file, text, key, seen):
    Path("a.csv").write_text("観点,入力,実際の結果,期待結果,備考\nVIEW,q,a,- WANTED,REMARK\n", "utf-8")
    Path(file).write_text(text, "utf-8")
    run = mark("answers=a.csv", f"judge.{key}={file}")
    assert set(re.findall("REMARK|VIEW|WANTED", prompt_of(judge.requests[0]))) == {"WANTED", *seen}
    assert any("not see these columns: 備考" in line for line in run.summary["notes"]) == ("REMARK" not in seen)
