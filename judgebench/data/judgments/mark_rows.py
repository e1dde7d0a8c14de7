"""Reads the labels that people write in sheets: in our labelling sheet, or as marks in one of their own."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from judgebench.data.judgments.raters import RATER, Rater
from judgebench.data.judgments.verdict_rows import COLUMNS, VERDICT_COLUMNS
from judgebench.data.labelling.items import is_item_code, item_of
from judgebench.data.questions.columns import ANSWER, ID, MODEL, QUESTION, REFERENCE, SAMPLE
from judgebench.data.questions.conversations import CONTEXT_COLUMNS, missing_column
from judgebench.data.questions.question_files import category_of
from judgebench.data.tables.rows import Row, column_name
from judgebench.errors import InputError
from judgebench.messages import Phrases, languages, note, section, some_of, worded
from judgebench.records import HUMAN, Grade, Judgment, Kind, Mark, Preference, Source, Subject, Verdict, Winner

_PASS = (*"○〇◯⭕⚪◎✓✔✅☑", "o", "pass", "passed", "ok", "yes", "y", "true", "合格", "はい", "まる", "マル")
_FAIL = (*"×✕✖✗✘❌☓╳⨯", "x", "fail", "failed", "ng", "no", "n", "false", "不合格", "いいえ", "ばつ", "バツ")
_PASSED = dict.fromkeys(_PASS, True) | dict.fromkeys(_FAIL, False)
_NOT_APPLICABLE = (*"-‐–—―−ー", "n/a", "na", "対象外", "該当なし")
_NUMBER = re.compile(r"-?\d{1,9}([.,]\d{1,2}|\.\d+)?")
ITEM = "item"
CRITERION = ("criterion", "観点", "評価項目")
MARK = ("mark", "passed", "fact_check", "判定", "事実確認")
# Stands in for a sheet's missing `model` column until `fit_marks` knows the run's only model.
UNNAMED_MODEL = "(unnamed model)"
_NOT_CRITERIA = {*COLUMNS, *QUESTION, *ANSWER, *REFERENCE, *CONTEXT_COLUMNS, *MARK, *SAMPLE, "repeat", "tstamp", ""}


def plain_cell(text: str) -> str:
    """Normalises a cell's width and case, and drops an emoji's variation selector and a final full stop."""
    return unicodedata.normalize("NFKC", text).casefold().strip().rstrip("\ufe0e\ufe0f").rstrip(".。")


def is_marked(row: Row, name: str) -> bool:
    """Whether a cell holds a mark, and so is neither blank nor "not applicable"."""
    return plain_cell(row.text(name) or "-") not in _NOT_APPLICABLE


def looks_like_mark(text: str) -> bool:
    """Whether a cell seems meant as a mark.

    A lone symbol counts, so that a column of △ is refused and not passed over.
    """
    word = plain_cell(text)
    return (
        word in (*_PASSED, *_NOT_APPLICABLE) or bool(_NUMBER.fullmatch(word)) or (len(word) == 1 and not word.isalnum())
    )


def mark(row: Row, name: str) -> Mark:
    """Reads a cell that is not blank as a pass, a fail or a number. Only the rubric can say whether a number passes."""
    text = row.text(name) or ""
    word = plain_cell(text)
    if word in _PASSED:
        return Mark(_PASSED[word])
    if _NUMBER.fullmatch(word):
        return Mark(None, float(word.replace(",", ".")))
    raise unreadable(row, name, worded("allowed_marks_or_numbers"))


def unreadable(row: Row, name: str, allowed: str) -> Exception:
    """Builds the error for a cell that holds none of the `allowed` entries."""
    text = (row.text(name) or "")[:40]
    return row.error(worded("cell_unreadable", text=text, headers=row.headers[name], allowed=allowed))


def label_headers(mode: str) -> list[str]:
    """Gives the header of the column to fill in, in each language.

    A rubric has such a column for each criterion, as in "mark: clarity".
    """
    return [Phrases(language, "sheet")(f"header_{mode}") for language in languages()]


LABEL_HEADERS = [
    text for language in languages() for key, text in section(language, "sheet").items() if key.startswith("header_")
]
CRITERION_HEADER = re.compile(rf"(?:{'|'.join(map(re.escape, label_headers('rubric')))})\s*[:：]\s*(.+)", re.I | re.S)
_VOTES: dict[str, Winner] = {"a": "model", "b": "opponent"}
_VOTES |= dict.fromkeys(("tie", "draw", "equal", "same", "引き分け", "引分", "同点", "同等"), "tie")
_VOTES |= {plain_cell(Phrases(language, "sheet")("tie")): "tie" for language in languages()}


def is_label_sheet(rows: Sequence[Row]) -> bool:
    return any(is_item_code(_as_written(row).text(ITEM) or "") for row in rows[:100])


def sheet_labels(row: Row) -> list[Judgment]:
    """Reads the labels in one row of our labelling sheet, if it has any. Columns that a person added are ignored."""
    row = _as_written(row)
    criteria = {name: match[1] for name, header in row.headers.items() if (match := CRITERION_HEADER.fullmatch(header))}
    labelled = [*criteria, *map(column_name, LABEL_HEADERS)]
    if not row.text(ITEM) and not any(row.text(name) for name in labelled):
        return []  # a remark under the table
    try:
        item = item_of(row.text(ITEM) or "")
    except ValueError as error:
        raise row.error(worded("item_cell_unreadable", item=ITEM, error=error)) from None
    rater, headers = row.id(*RATER) or HUMAN, label_headers(item.mode)
    if item.by_criterion:
        if not criteria and row.unit == "row":
            raise row.error(worded("no_mark_column", headers=headers[0]))
        return [
            item.label(rater, mark(row, name), criterion=text)
            for name, text in criteria.items()
            if is_marked(row, name)
        ]
    name = row.column(*map(column_name, headers))
    if name is None and row.unit == "row":  # JSON rows may omit a blank
        raise row.error(worded("label_column_missing", column=headers[0], other_names=", ".join(headers[1:])))
    if name is None or not row.text(name):
        return []
    return [item.label(rater, _verdict(row, name, item.kind))]


def _as_written(row: Row) -> Row:
    """Undoes the renaming by `columns.*`, which describes the user's own files and not our labelling sheet."""
    names = [column_name(header) for header in row.headers.values()]
    values = dict(zip(names, row.values.values(), strict=True))
    return replace(row, values=values, headers=dict(zip(names, row.headers.values(), strict=True)))


def _verdict(row: Row, name: str, kind: Kind) -> Verdict:
    word = plain_cell(row.text(name) or "")
    if kind == "mark":
        return mark(row, name)
    if kind == "preference":
        if word not in _VOTES:
            raise unreadable(row, name, worded("allowed_votes"))
        return Preference(_VOTES[word])
    if not re.fullmatch(r"\d+([.,]\d{1,2})?", word):
        raise unreadable(row, name, worded("allowed_number"))
    return Grade(float(word.replace(",", ".")))


def mark_columns(rows: Sequence[Row]) -> dict[str, str | None]:
    """Finds the columns of marks, each with its criterion if the header names it. Any other layout has none."""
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
    """Reads the marks in one row of a user's own sheet, if it has any."""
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
    """Matches marks from sheets to the judge's: fills in its only model, and uses its spelling of each criterion."""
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

    all_fitted = [fitted(j) if models and j.is_mark else j for j in judgments]
    if unknown:
        note("unknown_criteria", theirs=some_of(sorted(unknown)), ours=some_of(sorted(criteria)))
    return all_fitted
