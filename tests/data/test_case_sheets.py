import json

import openpyxl
import pytest

from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.questions.answers import answer_files, embedded_questions, read_answers
from judgebench.data.questions.question_files import read_questions
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.judging.rubric.criterion import own_criteria
from judgebench.judging.rubric.files import load_rubric
from tests.harness import CASES


@pytest.fixture
def testers():
    return CASES / "testers"


def cases(path, **files):
    return embedded_questions(answer_files([path], FileSettings(**files))).questions


def points(question):
    return [point.description for point in own_criteria(question)]


@pytest.mark.parametrize("columns", [{}, {"question": "入力"}])
def test_every_sheet_of_cases_is_read_with_no_mapping(testers, columns, caplog):
    path = testers / "merged_multisheet.xlsx"
    found = cases(path, columns=columns)
    assert [q.id for q in found] == [f"TC-{n:03}" for n in range(1, 41)]
    assert all(q.category for q in found) and found[1].category == "正常系"
    assert points(found[1]) == ["30日以内と案内する", "送料無料と案内する"]
    assert found[1].references == ("・30日以内と案内する\n・送料無料と案内する",)
    assert found[2].fields["重要度"] == "critical"
    answers = read_answers(answer_files([path], FileSettings(columns=columns)), found)
    assert len(answers) == 40 and "全額" in answers[2].text
    assert "実際の結果 is the answer" in caplog.text and "not these sheets: 表紙" in caplog.text


def test_sheets_are_chosen_by_name(testers):
    assert cases(testers / "merged_multisheet.xlsx", sheets=["配送"])[0].id == "TC-021"
    with pytest.raises(InputError, match="表紙, 返品, 配送"):
        cases(testers / "merged_multisheet.xlsx", sheets=["返金"])


def test_ids_that_restart_on_each_sheet_stay_apart(tmp_path):
    book = openpyxl.Workbook()
    for name in "ab":
        page = book.create_sheet(name)
        page.append(["Ｎｏ．", "ＩＮＰＵＴ", "Actual"])
        page.append([1, f"q{name}", "x"])
    book.save(tmp_path / "a.xlsx")
    assert [(q.id, q.turns) for q in cases(tmp_path / "a.xlsx")] == [("a/1", ("qa",)), ("b/1", ("qb",))]


def test_merged_cells_and_numbered_rows(testers):
    found = cases(testers / "merged_points.xlsx")
    assert [points(q) for q in found] == [["30日以内と案内", "送料無料と案内", "注文番号を復唱"]] * 6
    assert [q.references for q in cases(testers / "merged_reference.xlsx")] == [("30日以内",)] * 3
    assert [q.id for q in cases(testers / "prenumbered.csv")] == ["1", "2"]
    assert cases(testers / "numbered_before.csv") == cases(testers / "before.csv")


@pytest.mark.parametrize("second", [",,,p2", "1,,,p2", "1,q,a,p2"])
def test_a_point_on_each_row_needs_no_merging(write, second):
    found = cases(write("a.csv", f"No.,input,actual,expected\n1,q,a,p1\n{second}\n2,r,b,p3\n"))
    assert [points(q) for q in found] == [["p1", "p2"], ["p3"]]


def test_a_plain_expectation_is_only_the_reference(write):
    (found,) = cases(write("a.csv", "input,actual,expected\nq,a,Paris\n"))
    assert (found.references, found.fields) == (("Paris",), {})


def test_usual_headers_give_way_to_ours(write):
    (found,) = cases(write("a.csv", "id,No.,question,input,answer\nx,1,q,i,a\n"))
    assert (found.id, found.fields) == ("x", {"no.": "1", "input": "i"})


@pytest.mark.parametrize(
    ("rows", "count"), [("1,q,m,a\n2,q,n,b\n", 1), ("1,q,m,a\n1,r,m,b\n", 2)], ids=["counts rows", "restarts"]
)
def test_a_number_that_is_no_id_joins_and_splits_nothing(write, rows, count):
    assert len(cases(write("a.csv", "No.,question,model,answer\n" + rows))) == count


def test_rubrics_as_testers_keep_them(testers):
    def names(file, *encoding):
        return [criterion.name for criterion in load_rubric(str(testers / file), "ja", *encoding).criteria]

    assert names("rubric.csv") == ["約束", "丁寧"]
    assert names("rubric.xlsx") == ["約束"]
    assert names("rubric_ja.txt") == ["約束", "丁寧", "正確"]
    assert names("rubric_sjis.txt", "cp932") == names("rubric_two.txt", "cp932") == ["約束しない", "丁寧"]


def test_labels_by_number_and_not_applicable(testers):
    def marks(file):
        return {
            (j.question_id, j.criterion): j.passed
            for j in load_recorded([], [testers / file], FileSettings()).judgments
        }

    assert marks("labels_no.csv") == {
        ("1", "約束しない"): True,
        ("1", "丁寧"): True,
        ("2", "約束しない"): False,
        ("2", "丁寧"): True,
    }
    assert len(marks("labels_na.csv")) == 5 and ("2", "丁寧") not in marks("labels_na.csv")


def test_biggen_bench_and_healthbench(data_dir, write):
    found = read_questions(data_dir / "biggen_bench" / "sample.json", FileSettings())
    assert (len(found), found[0].id, found[0].category) == (62, "planning_travel_plan_0", "planning")
    assert found[0].references and all(own_criteria(q)[0].scale == (1, 5) for q in found)
    row = {
        "prompt_id": "p",
        "prompt": [{"role": "user", "content": "q"}],
        "rubrics": [{"criterion": "c", "points": -3}],
    }
    (question,) = read_questions(write("h.jsonl", json.dumps(row)), FileSettings())
    assert (question.id, [(c.description, c.weight) for c in own_criteria(question)]) == ("p", [("c", -3)])
