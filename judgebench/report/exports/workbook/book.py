"""Adds the columns of marks, and a summary sheet, to a copy of the user's workbook."""

import io
from collections import Counter
from collections.abc import Sequence
from copy import copy
from typing import Any

from judgebench.analysis.estimator import grouped
from judgebench.analysis.marks import by_case
from judgebench.data.questions.case_book import CaseBook
from judgebench.data.questions.columns import MODEL
from judgebench.data.questions.conversations import Conversation
from judgebench.data.tables.writing import Cell, put
from judgebench.messages import Phrases
from judgebench.records import Judgment
from judgebench.report.cautions import cautions
from judgebench.report.exports.workbook.layout import embolden, fit_rows
from judgebench.report.exports.workbook.marks import FAILED, PASSED, Entry, entries
from judgebench.report.findings import headlines
from judgebench.report.gate_cases import outcomes_shown
from judgebench.report.result import RunResult

MARKED_FILE = "marked.xlsx"
_MARK_WIDTH, _TEXT_WIDTH = 13, 42


def marked_workbook(result: RunResult, source: CaseBook, verdicts: Sequence[Judgment]) -> bytes:
    say, book = Phrases(result.language, "workbook"), source.open()
    judged, answers = by_case(verdicts), grouped(result.answers, lambda a: (a.model, a.question_id))
    models = list(dict.fromkeys(answer.model for answer in result.answers))
    # A model that rows name is marked on those rows. Any other has columns of its own.
    named = {case.row.text(*MODEL) for _, case in source.cases if case.answers}
    others = [model for model in models if model not in named]
    done = set()
    for sheet, cases in grouped(source.cases, lambda each: each[1].row.sheet).items():
        assert sheet is not None
        on_rows = any(case.row.point_rows for _, case in cases)
        written = []
        for question, case in cases:
            own = case.row.text(*MODEL) or ""
            for model in [own] * (own in named) + [each for each in others if (each, question) not in done]:
                done.add((model, question))
                group = model if model in others and len(models) > 1 else ""
                found = entries(
                    case, answers.get((model, question), ()), judged.get((model, question), ()), on_rows, say
                )
                written += [(group, case, entry) for entry in found]
        _write(book[sheet.name] if sheet.name else book.active, sheet.header_row, written, say)
    _summary(book.create_sheet(say("summary")), result, verdicts, say)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _write(page: Any, header_row: int, written: list[tuple[str, Conversation, Entry]], say: Phrases) -> None:
    from openpyxl.styles import Alignment, Border, PatternFill, Side
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.cell_range import CellRange

    filled = [place for place, cell in page._cells.items() if cell.value is not None]
    last = max([column for _, column in filled] + [merged.max_col for merged in page.merged_cells.ranges])
    for letter, dimension in list(page.column_dimensions.items()):
        # Widths come in runs of columns, and Excel refuses a file in which two overlap.
        if (dimension.min or 0) > last:
            del page.column_dimensions[letter]
        elif (dimension.max or 0) > last:
            dimension.max = last
    kinds = {(group, entry.rank, entry.header): entry.is_text for group, _, entry in written}
    columns = {key: last + n for n, key in enumerate(sorted(kinds, key=lambda key: key[:2]), 1)}
    border = Border(*[Side("thin", color="999999")] * 4)
    wrapped, centred = Alignment(wrap_text=True, vertical="top"), Alignment("center", "center", wrap_text=True)
    colours = {PASSED: "E2EFDA", FAILED: "F8CBAD", say("unjudged"): "FFF2CC"}
    fills = {mark: PatternFill("solid", fgColor=colour) for mark, colour in colours.items()}
    model = page.cell(header_row, max(column for row, column in filled if row == header_row))
    for key, column in columns.items():
        cell = page.cell(header_row, column)
        cell._style = copy(model._style)
        put(cell, " ".join(filter(None, [say("prefix"), key[0], key[2]])))
        cell.alignment, cell.border = centred, border
        if not model.has_style:
            embolden(cell)
        page.column_dimensions[get_column_letter(column)].width = _TEXT_WIDTH if kinds[key] else _MARK_WIDTH
    for group, case, entry in written:
        column = columns[group, entry.rank, entry.header]
        top = entry.row or case.row.number
        bottom = entry.row or max(case.row.point_rows, default=top)
        cell = page.cell(top, column)
        put(cell, entry.value)
        cell.alignment = wrapped if entry.is_text else centred
        for row in range(top, bottom + 1):
            page.cell(row, column).border = border
        if not entry.is_text and (fill := fills.get(str(entry.value).split(" (")[0])):
            cell.fill = fill
        if bottom > top:
            # merge_cells() compares each range with all the others.
            page.merged_cells.ranges.add(CellRange(min_col=column, max_col=column, min_row=top, max_row=bottom))
    fit_rows(page, last + 1)
    if page.auto_filter.ref and (area := CellRange(page.auto_filter.ref)).max_col == last:
        area.expand(right=len(columns))
        page.auto_filter.ref = area.coord


def _summary(page: Any, result: RunResult, verdicts: Sequence[Judgment], say: Phrases) -> None:
    from openpyxl.styles import Alignment, PatternFill

    report = Phrases(result.language)
    rows: list[tuple[Sequence[Cell], bool]] = [([say("findings")], True)]
    sentences = [*result.opening, *headlines(result, report), *(each.text for each in cautions(result, report))]
    rows += [([text], False) for text in dict.fromkeys(sentences)]
    for model, own in grouped([j for j in verdicts if j.is_mark], lambda j: j.model).items():
        common = [j for j in own if j.criterion and not (j.rule and j.rule.origin == "case")]
        tables: dict[str, dict[Any, list[Judgment]]] = {
            model: {say("all_cases"): own},
            say("by_category"): grouped([j for j in own if j.category], lambda j: j.category),
            say("by_criterion"): grouped(common, lambda j: j.criterion),
        }
        for title, groups in tables.items():
            if groups:
                rows += [([], False), ([title, say("cases"), PASSED, FAILED, say("unjudged")], True)]
            for name, marks in groups.items():
                counts = Counter(passed for _, passed in outcomes_shown(result, marks))
                rows.append(([name, counts.total(), counts[True], counts[False], counts[None]], False))
    rows += [([], False), ([say("notes")], True), *(([text], False) for text in [say("key"), *result.notes])]
    for number, (values, is_header) in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            put(cell := page.cell(number, column), value)
            cell.alignment = Alignment("left" if column == 1 else "right", "top", wrap_text=True)
            if is_header:
                embolden(cell)
                cell.fill = PatternFill("solid", fgColor="E7E6E6")
    for letter, width in zip("ABCDE", (90, 12, 8, 8, 12), strict=True):
        page.column_dimensions[letter].width = width
    fit_rows(page, 1)
    page.sheet_properties.pageSetUpPr.fitToPage, page.page_setup.fitToHeight = True, 0
