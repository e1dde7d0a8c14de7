"""Adds the columns of marks, and a summary sheet, to a copy of the user's workbook."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple

from judgebench.analysis.estimator import grouped
from judgebench.analysis.marks import by_case, case_outcome
from judgebench.data.questions.case_book import CaseBook
from judgebench.data.questions.columns import MODEL
from judgebench.data.questions.conversations import Conversation
from judgebench.data.tables.free_columns import LAST_COLUMN, last_used_column, tables_of
from judgebench.data.tables.writing import Cell, put
from judgebench.messages import Phrases, for_readers, note
from judgebench.records import CHECKLIST, Answer, Judgment
from judgebench.report.cautions import cautions
from judgebench.report.examples import outcomes_shown
from judgebench.report.exports.workbook.layout import embolden, fit_rows, set_widths, unique_header, widen
from judgebench.report.findings import headlines
from judgebench.report.result import RunResult

PASSED, FAILED = "○", "×"
MARKED_FILE = "marked.xlsx"
_MARK_WIDTH, _TEXT_WIDTH = 13, 42


class Entry(NamedTuple):
    """One cell to add beside a case, with the header of its column."""

    header: str
    value: Cell
    # Columns are sorted by this, and then as they come.
    rank: int
    is_text: bool = False
    # None for the whole case.
    row: int | None = None


def entries(
    case: Conversation, answers: Sequence[Answer], verdicts: Sequence[Judgment], on_rows: bool, say: Phrases
) -> Iterator[Entry]:
    """Yields the cells for one case: any answer that the sheet lacks, the verdict, and each mark with its reason."""
    texts_in_sheet = {reply.text for replies in case.answers.values() for reply in replies.values()}
    if any(answer.text not in texts_in_sheet for answer in answers):
        texts = [(a, say("no_answer", error=a.error) if a.text is None else a.transcript) for a in answers]
        yield Entry(say("answer"), _labelled(texts, say), 0, is_text=True)
    if not verdicts:
        yield Entry(say("verdict"), say("not_run"), 1)
        return
    if not verdicts[0].is_mark:
        scores = [j.score for j in verdicts if j.score is not None]
        mean = round(sum(scores) / len(scores), 2) if len(scores) == len(verdicts) else say("unjudged")
        yield Entry(say("verdict"), mean, 1)
    else:
        yield Entry(say("verdict"), symbol(case_outcome(verdicts), say), 1)
    points = []
    for name, marks in grouped(verdicts, lambda j: j.criterion).items():
        if name is None:
            yield Entry(say("reason"), _reasons(marks, say), 1, is_text=True)
        elif marks[0].rule and marks[0].rule.origin == "case" and name.startswith(CHECKLIST):
            points.append((int(name.split()[-1]), marks))
        else:
            yield Entry(name, _mark(marks, say), 3)
            yield Entry(say("reason_for", name=name), _reasons(marks, say), 3, is_text=True)
    yield from _points(case, sorted(points, key=lambda point: point[0]), on_rows, say)


def _points(
    case: Conversation, points: list[tuple[int, list[Judgment]]], on_rows: bool, say: Phrases
) -> Iterator[Entry]:
    """Yields a mark cell and a reason cell for each item of a case's checklist.

    If `on_rows` is set and the case has one row for each item, the cells go on those rows. Otherwise each item gets
    numbered columns of its own.
    """
    rows = case.row.point_rows or (case.row.number,)
    if on_rows and len(rows) == len(points):
        for row, (_, marks) in zip(rows, points, strict=True):
            yield Entry(say("point"), _mark(marks, say), 2, row=row)
            yield Entry(say("reason_for", name=say("point")), _reasons(marks, say), 2, is_text=True, row=row)
        return
    for number, marks in points:
        name = f"{say('point')} {number}"
        yield Entry(name, _mark(marks, say), 2)
        reason = say("point_reason", point=for_readers(marks[0].wording), reason=_reasons(marks, say))
        yield Entry(say("reason_for", name=name), reason.strip(), 2, is_text=True)


def symbol(passed: bool | None, say: Phrases) -> str:
    return say("unjudged") if passed is None else PASSED if passed else FAILED


def _mark(marks: Sequence[Judgment], say: Phrases) -> str:
    scores = ", ".join(f"{j.score:.3g}" for j in marks if j.score is not None)
    return symbol(case_outcome(marks), say) + (f" ({scores})" if scores else "")


def _reasons(marks: Sequence[Judgment], say: Phrases) -> str:
    def reason(j: Judgment) -> str:
        text = j.error or (j.reason if j.is_mark else j.reply) or ""
        return f"{symbol(j.passed, say)} {text}" if j.is_mark and len(marks) > 1 else text

    return _labelled([(j, reason(j)) for j in marks], say)


def _labelled(texts: Sequence[tuple[Answer | Judgment, str]], say: Phrases) -> str:
    """Joins texts with line breaks, starting each with its sample and turn numbers where these vary."""
    turns, samples = (len({getattr(of, key) for of, _ in texts}) > 1 for key in ("turn", "sample"))
    return "\n".join(
        say("sample", number=of.sample + 1) * samples + say("turn", number=of.turn) * turns + text for of, text in texts
    )


def marked_workbook(result: RunResult, source: CaseBook, verdicts: Sequence[Judgment]) -> bytes:
    """Gives the bytes of the user's workbook, with the marks and a summary sheet added."""
    say, book = Phrases(result.language, "workbook"), source.open()
    judged, answers = by_case(verdicts), grouped(result.answers, lambda a: (a.model, a.question_id))
    models = list(dict.fromkeys(answer.model for answer in result.answers))
    # A model that rows name is marked on those rows. Any other has columns of its own.
    named = {case.row.text(*MODEL) for _, case in source.cases if case.answers}
    others = [model for model in models if model not in named]
    by_question = grouped(source.cases, lambda pair: pair[0])
    turns = {question: {case.row.turn() or 1 for _, case in rows} for question, rows in by_question.items()}
    done = set()
    for sheet, cases in grouped(source.cases, lambda pair: pair[1].row.sheet).items():
        assert sheet is not None
        on_rows = any(case.row.point_rows for _, case in cases)
        written = []
        for question, case in cases:
            row_model = case.row.text(*MODEL) or ""
            turn = case.row.turn() or 1
            for model in [row_model] * (row_model in named) + [
                other for other in others if (other, question, turn) not in done
            ]:
                done.add((model, question, turn))
                group = model if model in others and len(models) > 1 else ""
                case_answers, marks = answers.get((model, question), ()), judged.get((model, question), ())
                row_entries = _entries_of_row(case, turns[question], case_answers, marks, on_rows, say)
                written += [(group, case, entry) for entry in row_entries]
        _write(book[sheet.name] if sheet.name else book.active, sheet.header_row, written, say)
    _summary(book.create_sheet(say("summary")), result, verdicts, say)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _entries_of_row(
    case: Conversation,
    turns: set[int],
    answers: Sequence[Answer],
    verdicts: Sequence[Judgment],
    on_rows: bool,
    say: Phrases,
) -> Iterator[Entry]:
    """Yields the cells for one row of a case.

    `turns` are those of the case that have a row. The first row also takes what belongs to no row.
    """
    whole = entries(case, answers, verdicts, on_rows, say)
    if len(turns) == 1:
        yield from whole
        return
    turn, first, verdict = case.row.turn() or 1, min(turns), say("verdict")

    def is_here(record: Answer | Judgment) -> bool:
        return (record.turn if record.turn in turns else first) == turn

    def is_verdict(entry: Entry) -> bool:
        return (entry.header, entry.rank) == (verdict, 1)

    if turn == first:
        yield from filter(is_verdict, whole)
    row_verdicts = list(filter(is_here, verdicts))
    for entry in entries(case, list(filter(is_here, answers)), row_verdicts, on_rows, say):
        if not is_verdict(entry):
            yield entry
        elif row_verdicts:
            yield entry._replace(header=say("turn_verdict"))


def _write(page: Any, header_row: int, written: list[tuple[str, Conversation, Entry]], say: Phrases) -> None:
    from openpyxl.styles import Alignment, Border, PatternFill, Side
    from openpyxl.worksheet.cell_range import CellRange

    if not written:
        return
    last = last_used_column(page, header_row)
    kinds = {(group, entry.rank, entry.header): entry.is_text for group, _, entry in written}
    columns = dict(zip(sorted(kinds, key=lambda key: key[:2]), range(last + 1, LAST_COLUMN + 1), strict=False))
    if len(columns) < len(kinds):
        note("marks_cut", name=page.title, count=len(kinds) - len(columns))
    rows = {case.row.number for _, case, _ in written}
    tables = tables_of(page, rows)
    border = Border(*[Side("thin", color="999999")] * 4)
    wrapped, centred = Alignment(wrap_text=True, vertical="top"), Alignment("center", "center", wrap_text=True)
    colours = {PASSED: "E2EFDA", FAILED: "F8CBAD", say("unjudged"): "FFF2CC"}
    fills = {mark: PatternFill("solid", fgColor=colour) for mark, colour in colours.items()}
    theirs = [cell for cell in page[header_row] if cell.value is not None]
    taken = {str(cell.value).casefold() for cell in theirs}
    headers = {
        column: unique_header(" ".join([say("prefix"), group, header]), taken)
        for (group, _, header), column in columns.items()
    }
    for row in _header_rows(page, theirs):
        for column, header in headers.items():
            cell = page.cell(row, column)
            cell._style = copy(theirs[-1]._style)
            put(cell, header)
            cell.alignment, cell.border = centred, border
            if not theirs[-1].has_style:
                embolden(cell)
    set_widths(page, {column: _TEXT_WIDTH if kinds[key] else _MARK_WIDTH for key, column in columns.items()})
    for group, case, entry in written:
        if (column := columns.get((group, entry.rank, entry.header), 0)) == 0:
            continue
        top = entry.row or case.row.number
        bottom = entry.row or max(case.row.point_rows, default=top)
        cell = page.cell(top, column)
        put(cell, entry.value)
        cell.alignment = wrapped if entry.is_text else centred
        for row in range(top, bottom + 1):
            page.cell(row, column).border = border
        if not entry.is_text and (fill := fills.get(str(entry.value).split(" (")[0])):
            cell.fill = fill
        # A Table cannot hold merged cells.
        if bottom > top and not any(area.min_row <= bottom and top <= area.max_row for _, area in tables):
            # merge_cells() compares each range with all the others.
            page.merged_cells.ranges.add(CellRange(min_col=column, max_col=column, min_row=top, max_row=bottom))
    fit_rows(page, last + 1)
    widen(page, rows, headers, f"{say('prefix')} -")


def _header_rows(page: Any, header: Sequence[Any]) -> list[int]:
    """Lists the header's own row, and the rows that repeat it above a further block of cases."""
    first = header[0]
    alike = [row for (row, column), cell in page._cells.items() if column == first.column and cell.value == first.value]
    return [row for row in alike if all(page.cell(row, cell.column).value == cell.value for cell in header)]


def _summary(page: Any, result: RunResult, verdicts: Sequence[Judgment], say: Phrases) -> None:
    from openpyxl.styles import Alignment, PatternFill

    report = Phrases(result.language)
    rows: list[tuple[Sequence[Cell], bool]] = [([say("findings")], True)]
    sentences = [*result.opening, *headlines(result, report), *(caution.text for caution in cautions(result, report))]
    rows += [([text], False) for text in dict.fromkeys(sentences)]
    for model, model_marks in grouped([j for j in verdicts if j.is_mark], lambda j: j.model).items():
        common = [j for j in model_marks if j.criterion and not (j.rule and j.rule.origin == "case")]
        tables: dict[str, dict[Any, list[Judgment]]] = {
            model: {say("all_cases"): model_marks},
            say("by_category"): grouped([j for j in model_marks if j.category], lambda j: j.category),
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
