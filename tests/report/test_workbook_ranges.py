import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.worksheet.filters import AutoFilter
from openpyxl.worksheet.table import Table, TableColumn

HEADER = ["id", "question", "answer"]
ROWS = [HEADER, [1, "q1", "fine"], [2, "q2", "BAD"]]


@pytest.fixture
def mark(judgebench):
    def run(path="a.xlsx"):
        Path("r.yaml").write_text("criteria: [{name: clean, check: not_contains, value: BAD}]")
        return judgebench(f"answers={path}", "judge=rubric", "judge.rubric=r.yaml", "export=workbook")

    return run


def sheet(rows):
    page = openpyxl.Workbook().active
    for row in rows:
        page.append(row)
    return page


def add_table(page, name, ref, filtered=None, **more):
    columns = [TableColumn(id=n, name=cell.value) for n, cell in enumerate(page[ref][0], 1)]
    page.add_table(
        Table(displayName=name, ref=ref, tableColumns=columns, autoFilter=AutoFilter(filtered or ref), **more)
    )


def marked(run):
    assert run.code == 0, run.err
    page = openpyxl.load_workbook(run.folder / "marked.xlsx").worksheets[0]
    for table in page.tables.values():
        names = [column.name for column in table.tableColumns]
        assert names == [cell.value for cell in page[table.ref][0]] and len(set(names)) == len(names)
    return page


def test_every_table_of_cases_and_the_print_area_take_in_the_marks(mark):
    page = sheet([["Title"], *ROWS, ["Total", None, "=SUBTOTAL(103,One[answer])"], [], HEADER, [3, "q3", "BAD"]])
    page.merge_cells("A1:XFD1")
    add_table(page, "One", "A2:C5", "A2:C4", totalsRowCount=1)
    add_table(page, "Two", "A7:C8")
    page.print_area = "A1:C8"
    page.parent.save("a.xlsx")
    page = marked(run := mark())
    assert [(table.ref, table.autoFilter.ref) for table in page.tables.values()] == [("A2:F5", "A2:F4"), ("A7:F8",) * 2]
    assert [page.cell(row, 4).value for row in (3, 4, 5, 8)] == ["○", "×", None, "×"]
    assert page.print_area.endswith("$A$1:$F$8")
    assert marked(mark(run.folder / "marked.xlsx")).tables["One"].ref == "A2:I5"


def test_a_table_takes_in_the_columns_between_it_and_the_marks(mark):
    page = sheet([[*HEADER, None, "notes"], [1, "q", "a", None, "mine"]])
    add_table(page, "One", "A1:C2")
    page.parent.save("a.xlsx")
    page = marked(mark())
    assert (page.tables["One"].ref, page["E2"].value, page["F2"].value) == ("A1:H2", "mine", "○")


def test_a_plain_filter_and_a_long_print_area_are_widened(mark):
    page = sheet(ROWS)
    page.auto_filter.ref, page.print_area = "A1:B3", "A1:C1048576"
    page.column_dimensions.group("B", "Z")
    page.parent.save("a.xlsx")
    page = marked(mark())
    assert page.auto_filter.ref == "A1:F3" and page.print_area.endswith("$F$1048576")
    assert [(run.min, run.max) for run in page.column_dimensions.values()] == [(2, 3), (4, 4), (5, 5), (6, 6), (7, 26)]


def test_a_sheet_with_no_room_is_refused(mark):
    page = sheet(ROWS)
    page["XFC1"] = "notes"
    page.parent.save("a.xlsx")
    assert (run := mark()).code == 2 and "column XFC" in run.err
    page = sheet([[*HEADER, None, "notes"], [1, "q", "a", None, "mine"]])
    add_table(page, "One", "A1:C2")
    add_table(page, "Two", "E1:E2")
    page.parent.save("a.xlsx")
    assert (run := mark()).code == 2 and "E1:E2" in run.err


@pytest.mark.parametrize("ids", [("1", "1", "2", "2"), ("",) * 4])
def test_each_turns_row_has_its_own_marks(mark, ids):
    rows = zip(ids, ("1,q1,fine", "2,q2,BAD", "1,q3,fine", "2,q4,fine"), strict=True)
    Path("a.csv").write_text("id,turn,question,answer\n" + "\n".join(map(",".join, rows)))
    columns = {column[0]: column[1:] for column in marked(mark("a.csv")).iter_cols(values_only=True)}
    assert columns["[judge] Verdict"] == ("×", None, "○", None)
    assert columns["[judge] clean"] == columns["[judge] This turn"] == ("○", "×", "○", "○")


def test_what_the_copy_loses_is_named(mark):
    sheet(ROWS).parent.save("a.xlsx")
    with zipfile.ZipFile("a.xlsx", "a") as archive:
        for part in ("xl/media/image1.emf", "docMetadata/LabelInfo.xml", "customXml/item1.xml", "xl/comments1.xml"):
            archive.writestr(part, "<a/>")
        archive.writestr("xl/worksheets/other.xml", '<rPh sb="0"/>')
    said = mark().err
    assert all(lost in said for lost in ("EMF", "sensitivity", "custom XML", "comments lose", "furigana"))


@pytest.mark.parametrize(("area", "is_lost"), [(b"$A:$C", True), (b"$1:$3", True), (b"$A$1:$C$3", False)])
def test_a_print_area_that_the_copy_loses_is_named(mark, area, is_lost):
    page = sheet(ROWS)
    page.print_area = "A1:C3"
    page.parent.save("b.xlsx")
    with zipfile.ZipFile("b.xlsx") as source, zipfile.ZipFile("a.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"$A$1:$C$3", area))
    run = mark()
    assert ("print area" in run.err) == is_lost == (not marked(run).print_area)
