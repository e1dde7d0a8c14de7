import csv
import io
from collections import Counter

import openpyxl
import pytest

from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.labelling.items import LabelItem, item_codes, item_of, label_items
from judgebench.data.run_folder import RunFolder
from judgebench.data.tables.reading import FileSettings
from judgebench.data.tables.writing import Sheet, csv_bytes, xlsx_bytes
from judgebench.errors import InputError
from judgebench.records import Answer, JudgmentRow, MarkRule
from tests.harness import grade, vote


def answer(model, question, **more):
    return Answer(model=model, question_id=str(question), question="Q", text="A", **more)


def mark(question, criterion, model="m", **more):
    mode = "rubric" if criterion else "factcheck"
    return JudgmentRow(
        rater="judge", mode=mode, question_id=question, model=model, criterion=criterion, **more
    ).judgment()


@pytest.fixture
def read(tmp_path):
    def labels(text, beside=()):
        (tmp_path / "marks.csv").write_text(text, encoding="utf-8")
        RunFolder(tmp_path).write_judgments(beside)
        judged = [tmp_path / "judgments.jsonl"] if beside else []
        return [j for j in load_recorded(judged, [tmp_path / "marks.csv"], FileSettings()).judgments if j.person]

    return labels


def filled(mode, header, *cells):
    items = [LabelItem(mode, str(n), 1, "m", "other" if mode == "pairwise" else None) for n in range(len(cells))]
    rows = [f"{code},{cell},hard to say" for code, cell in zip(item_codes(items), cells, strict=True)]
    return "\n".join([f"item,{header},comments", *rows])


def test_the_draw_ignores_verdicts_and_row_order_and_leaves_out_only_failed_answers():
    answers = [answer("m", n, status="failed" if n == 0 else "ok") for n in range(20)]
    drawn = label_items([grade("m", n, 8) for n in range(20)], answers, 1)
    assert sorted(int(item.question_id) for item in drawn) == list(range(1, 20))
    assert label_items([grade("m", n, None) for n in reversed(range(20))], answers, 1) == drawn


def test_every_pair_and_side_is_as_likely_to_come_first():
    answers = [answer(model, n) for model in "ab" for n in range(3)]
    votes = [vote(*models, n, "model", one_order=True) for models in ("ab", "ba") for n in range(3)]
    assert len(label_items(votes, answers, 0)) == 3
    firsts = Counter(label_items(votes, answers, seed)[0] for seed in range(1200))
    assert len(firsts) == 6
    assert all(160 < count < 240 for count in firsts.values())


def test_item_codes_have_one_length_and_a_changed_one_is_refused():
    items = [LabelItem("single", "問1", 2, "m"), LabelItem("pairwise", "007", 1, "a much longer name", "m", "abc")]
    short, long = item_codes(items)
    assert (len(short), [item_of(short), item_of(long.upper())]) == (len(long), items)
    with pytest.raises(ValueError, match="was changed"):
        item_of(short[:-8])
    with pytest.raises(ValueError, match="newer"):
        item_of(short.replace("jb1", "jb9"))


def test_marks_are_read_as_people_write_them(read):
    passes = ["○", "〇", "◯", "⭕️", "Pass", "ＯＫ", "yes", "TRUE", "合格"]
    fails = ["×", "✕", "✖️", "ｘ", "fail", "NG", "no", "FALSE", "不合格"]
    labels = read(filled("rubric", "判定: Clear steps", *passes, *fails, "", "４"))
    assert [(j.passed, j.score) for j in labels] == [(True, None)] * 9 + [(False, None)] * 9 + [(None, 4)]
    assert {(j.mode, j.criterion, j.rule, j.random_sample) for j in labels} == {("rubric", "Clear steps", None, True)}
    assert [j.winner for j in read(filled("pairwise", "vote", "Ａ", "b", "Tie"))] == ["model", "opponent", "tie"]
    assert [j.score for j in read(filled("single", "grade", "１０", "7.5"))] == [10, 7.5]
    assert [(j.passed, j.criterion) for j in read(filled("factcheck", "fact check", "×"))] == [(False, None)]


@pytest.mark.parametrize(
    ("mode", "header", "cell"), [("rubric", "mark: tone", "△"), ("single", "grade", "good"), ("pairwise", "vote", "C")]
)
def test_an_unreadable_label_names_its_row_and_column(read, mode, header, cell):
    with pytest.raises(InputError, match=f"row 3: cannot read '{cell}' in the column '{header}'"):
        read(filled(mode, header, "", cell))


@pytest.mark.parametrize(
    "text",
    [
        "Our review\nquestion_id,Tone,depth,why\n1,○,3,too curt\n2.0,×,,\n",
        "id,criterion,mark\n1,tone,pass\n1,depth,3\n2,tone,NG\n",
    ],
)
def test_an_own_sheet_of_marks_takes_the_judges_only_model_and_its_criteria(read, text):
    labels = read(text, [mark("1", "tone", passed=True), mark("1", "depth", passed=True)])
    found = [(j.question_id, j.criterion, j.passed, j.score) for j in labels]
    assert found == [("1", "tone", True, None), ("1", "depth", None, 3), ("2", "tone", False, None)]
    assert {(j.model, j.random_sample) for j in labels} == {("m", False)}
    with pytest.raises(InputError, match="Add a `model` column with a, b"):
        read(text, [mark("1", "tone", model, passed=True) for model in "ab"])


def test_a_runs_marks_are_read_back_without_loss(tmp_path):
    rule = MarkRule(weight=2, must_pass=True, scale=(0, 20), pass_at=12)
    marks = [
        mark("1", "depth", rule=rule, score=15, passed=True, reason="十分"),
        mark("1", "tone", rule=MarkRule(), status="failed", failed_stage="judging", error="unreadable"),
        mark("1", None, passed=False, reason="Paris is not in Spain."),
    ]
    RunFolder(tmp_path).write_judgments(marks)
    assert load_recorded([tmp_path], [], FileSettings()).judgments == marks


def test_text_stays_text_and_numbers_stay_numbers():
    risky = ["=1+1", "+1", "@x", "007", "1-2", "1e5", "TRUE"]
    rows = [[cell] for cell in (*risky, "#N/A", "日本語\x00\ud83d", "12", -0.5, "😀" * 20_000)]
    sheet = Sheet("s", ["cell"], rows)
    *cells, long = [row[0] for row in openpyxl.load_workbook(io.BytesIO(xlsx_bytes([sheet])))["s"].iter_rows(min_row=2)]
    assert [cell.value for cell in cells] == [*risky, "#N/A", "日本語␀\ufffd", "12", -0.5]
    assert [cell.data_type for cell in cells] == ["s"] * 10 + ["n"]
    assert long.value.endswith("too long for a cell]")
    assert 32_760 < len(long.value.encode("utf-16-le")) / 2 <= 32_767
    lines = [row[0] for row in csv.reader(io.StringIO(csv_bytes(sheet).decode()))]
    assert lines[:-1] == ["\ufeffcell", *(f"'{text}" for text in risky), "#N/A", "日本語␀\ufffd", "12", "-0.5"]
