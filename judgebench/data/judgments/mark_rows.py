"""The marks in a user's own sheet: a column for each criterion, or a row for each."""

from collections.abc import Sequence

from judgebench.data.judgments.label_sheet_rows import CRITERION_HEADER
from judgebench.data.judgments.mark_cells import is_marked, looks_like_mark, mark
from judgebench.data.judgments.raters import Rater
from judgebench.data.judgments.verdict_rows import COLUMNS, VERDICT_COLUMNS
from judgebench.data.questions.columns import ANSWER, ID, MODEL, QUESTION, REFERENCE, SAMPLE
from judgebench.data.questions.conversations import CONTEXT_COLUMNS, missing_column
from judgebench.data.questions.question_files import category_of
from judgebench.data.tables.rows import Row, column_name
from judgebench.errors import InputError
from judgebench.messages import note, some_of, worded
from judgebench.records import Judgment, Source, Subject

CRITERION = ("criterion", "観点", "評価項目")
MARK = ("mark", "passed", "fact_check", "判定", "事実確認")
# Stands in for a sheet's missing `model` column until `fit_marks` knows the run's only model.
UNNAMED_MODEL = "(unnamed model)"
_NOT_CRITERIA = {*COLUMNS, *QUESTION, *ANSWER, *REFERENCE, *CONTEXT_COLUMNS, *MARK, *SAMPLE, "repeat", "tstamp", ""}


def mark_columns(rows: Sequence[Row]) -> dict[str, str | None]:
    """The columns of marks, each with its criterion if the header names it. Empty for any other layout."""
    headers = {name: header for row in rows for name, header in row.headers.items()}
    if headers.keys() & {"format_version"} or not headers.keys() & {*ID, *CRITERION, *MARK}:
        return {}
    if headers.keys() & set(CRITERION) and (column := next((n for n in (*MARK, "score") if n in headers), None)):
        return {column: None}
    if headers.keys() & VERDICT_COLUMNS:
        return {}
    criteria: dict[str, str | None] = {}
    passed_over = []
    for name, header in headers.items():
        if name in _NOT_CRITERIA or name.startswith("unnamed:"):
            continue
        cells = [text for row in rows if (text := row.text(name))]
        if prefixed := CRITERION_HEADER.fullmatch(header):
            criteria[name] = prefixed[1]
        elif cells and 2 * sum(map(looks_like_mark, cells)) >= len(cells):
            criteria[name] = header
        elif cells:
            passed_over.append(header)
    # A lone column of marks names no criterion, so it is a fact check.
    criteria = criteria or dict.fromkeys([name for name in MARK if name in headers][:1])
    if criteria and passed_over:
        note("not_criteria", file=rows[0].path, columns=some_of(passed_over))
    return criteria


def row_marks(row: Row, rater: Rater, columns: dict[str, str | None]) -> list[Judgment]:
    """No judgments if the row is not labelled."""
    filled = {name: criterion or row.text(*CRITERION) for name, criterion in columns.items() if is_marked(row, name)}
    if not filled:
        return []
    if row.id(*ID) is None:
        raise missing_column(row, row.column(*ID) or "question_id")
    for names in (MODEL, CRITERION):
        if (column := row.column(*names)) and not row.text(*names):
            raise missing_column(row, column)
    if row.text(*SAMPLE):
        raise row.error(worded("marks_name_a_try"))
    subject = Subject(row.id(*ID), row.text(*MODEL) or UNNAMED_MODEL, None, row.turn() or 1, category_of(row))
    return [
        Judgment(
            Source.plain(rater.name, "mark", rater.person, bool(criterion)),
            subject._replace(criterion=criterion),
            mark(row, name),
        )
        for name, criterion in filled.items()
    ]


def fit_marks(judgments: Sequence[Judgment]) -> list[Judgment]:
    """Marks from sheets in the judge's terms: its only model where they name none, and its spelling of a criterion."""
    judged = [j for j in judgments if j.is_mark and not j.person and j.model != UNNAMED_MODEL]
    models = sorted({j.model for j in judged})
    criteria = {j.criterion for j in judged if j.criterion}
    spellings = {column_name(criterion): criterion for criterion in sorted(criteria)}
    unknown = set()

    def fitted(j: Judgment) -> Judgment:
        if j.model == UNNAMED_MODEL:
            if len(models) > 1:
                raise InputError(worded("marks_name_no_model", models=some_of(models)))
            j = j.on(model=models[0])
        if j.criterion and criteria and j.criterion not in criteria:
            if spelling := spellings.get(column_name(j.criterion)):
                return j.on(criterion=spelling)
            unknown.add(j.criterion)
        return j

    result = [fitted(j) if models and j.is_mark else j for j in judgments]
    if unknown:
        note("unknown_criteria", theirs=some_of(sorted(unknown)), ours=some_of(sorted(criteria)))
    return result
