"""The labels in a filled-in labelling sheet."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from judgebench.data.judgments.mark_cells import mark, plain_cell, unreadable
from judgebench.data.judgments.raters import RATER
from judgebench.data.labelling.item_codes import is_item_code, item_of
from judgebench.data.tables.rows import Row, column_name
from judgebench.records import GRADE_SCALE, HUMAN, Judgment, Mode, Winner
from judgebench.settings import Language

ITEM = "item"
# The header of the column to fill in. A rubric has one for each criterion, such as "mark: clarity".
LABEL_HEADERS: dict[Mode, dict[Language, str]] = {
    "single": {"en": "grade", "ja": "点数"},
    "pairwise": {"en": "vote", "ja": "勝者"},
    "factcheck": {"en": "fact check", "ja": "事実確認"},
    "rubric": {"en": "mark", "ja": "判定"},
}
CRITERION_HEADER = re.compile(rf"(?:{'|'.join(LABEL_HEADERS['rubric'].values())})\s*[:：]\s*(.+)", re.I | re.S)
_VOTES: dict[str, Winner] = {"a": "model", "b": "opponent"}
_VOTES |= dict.fromkeys(("tie", "draw", "equal", "same", "引き分け", "引分", "同点", "同等"), "tie")


def is_label_sheet(rows: Sequence[Row]) -> bool:
    return any(is_item_code(_as_written(row).text(ITEM) or "") for row in rows[:100])


def sheet_labels(row: Row) -> list[Judgment]:
    """No judgments if the row is not labelled. Columns that a person added are passed over."""
    row = _as_written(row)
    criteria = {name: match[1] for name, header in row.headers.items() if (match := CRITERION_HEADER.fullmatch(header))}
    labelled = [*criteria, *(column_name(header) for names in LABEL_HEADERS.values() for header in names.values())]
    if not row.text(ITEM) and not any(row.text(name) for name in labelled):
        return []  # a remark under the table
    try:
        item = item_of(row.text(ITEM) or "")
    except ValueError as error:
        raise row.error(f"the `{ITEM}` cell {error}.") from None
    shared: dict[str, Any] = {"rater": row.id(*RATER) or HUMAN, "person": True, "random_sample": True, **asdict(item)}
    headers = LABEL_HEADERS[item.mode]
    if item.mode == "rubric":
        if not criteria and row.unit == "row":
            raise row.error(f"no column of marks is left. Their headers read `{headers['en']}: CRITERION`.")
        return [
            Judgment(**shared | mark(row, name), criterion=text) for name, text in criteria.items() if row.text(name)
        ]
    name = row.column(*map(column_name, headers.values()))
    if name is None and row.unit == "row":  # JSON rows may omit a blank
        raise row.error(f"the column `{headers['en']}` ({headers['ja']}) is missing. Give it its name back.")
    if name is None or not row.text(name):
        return []
    return [Judgment(**shared | _verdict(row, name, item.mode))]


def _as_written(row: Row) -> Row:
    """`columns.*` describes the user's own files, and not this one."""
    names = [column_name(header) for header in row.headers.values()]
    values = dict(zip(names, row.values.values(), strict=True))
    return replace(row, values=values, headers=dict(zip(names, row.headers.values(), strict=True)))


def _verdict(row: Row, name: str, mode: Mode) -> dict[str, Any]:
    word = plain_cell(row.text(name) or "")
    if mode == "factcheck":
        return mark(row, name)
    if mode == "pairwise":
        if word not in _VOTES:
            raise unreadable(row, name, "A, B or tie")
        return {"winner": _VOTES[word]}
    low, high = GRADE_SCALE
    if not re.fullmatch(r"\d+([.,]\d{1,2})?", word) or not low <= (score := float(word.replace(",", "."))) <= high:
        raise unreadable(row, name, f"a number from {low:g} to {high:g}")
    return {"score": score}
