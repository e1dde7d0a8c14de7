"""The labels in a filled-in labelling sheet."""

import re
from collections.abc import Sequence
from dataclasses import replace

from judgebench.data.judgments.mark_cells import is_marked, mark, plain_cell, unreadable
from judgebench.data.judgments.raters import RATER
from judgebench.data.labelling.item_codes import is_item_code, item_of
from judgebench.data.tables.rows import Row, column_name
from judgebench.messages import Phrases, languages, section, worded
from judgebench.records import HUMAN, Grade, Judgment, Kind, Preference, Verdict, Winner

ITEM = "item"


def label_headers(mode: str) -> list[str]:
    """Of the column to fill in, in each language. A rubric has one for each criterion, such as "mark: clarity"."""
    return [Phrases(language, "sheet")(f"header_{mode}") for language in languages()]


LABEL_HEADERS = [
    text for each in languages() for key, text in section(each, "sheet").items() if key.startswith("header_")
]
CRITERION_HEADER = re.compile(rf"(?:{'|'.join(map(re.escape, label_headers('rubric')))})\s*[:：]\s*(.+)", re.I | re.S)
_VOTES: dict[str, Winner] = {"a": "model", "b": "opponent"}
_VOTES |= dict.fromkeys(("tie", "draw", "equal", "same", "引き分け", "引分", "同点", "同等"), "tie")
_VOTES |= {plain_cell(Phrases(language, "sheet")("tie")): "tie" for language in languages()}


def is_label_sheet(rows: Sequence[Row]) -> bool:
    return any(is_item_code(_as_written(row).text(ITEM) or "") for row in rows[:100])


def sheet_labels(row: Row) -> list[Judgment]:
    """No judgments if the row is not labelled. Columns that a person added are passed over."""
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
    """`columns.*` describes the user's own files, and not this one."""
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
