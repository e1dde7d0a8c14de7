"""What a sheet expects of a case: a reference, a list of points in one cell, or a point on each row."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from judgebench.data.questions.columns import (
    ANSWER,
    CATEGORY,
    EXPECTED,
    ID,
    MODEL,
    QUESTION,
    REFERENCE,
    UNLISTED,
    USUAL,
)
from judgebench.data.questions.turns import turns_in
from judgebench.data.tables.rows import BULLET, Row, as_text
from judgebench.messages import note, some_of
from judgebench.records import CHECKLIST, GOAL

POINTS = (CHECKLIST, EXPECTED, *REFERENCE)
_DITTOS = ("〃", "″", "々", "同上", "同じ", "上に同じ", "↑", '"', "ditto", "Ditto", "same as above", "Same as above")


def with_points(
    rows: list[Row],
    *,
    expected: bool,
    keep: bool,
    reference_only: bool,
    goal_asks: bool = False,
    needed: Collection[str] = (),
) -> list[Row]:
    """A row for each case. With `expected`, that column becomes the reference, and its lists the checklist."""
    cases: list[list[Row]] = []
    for row in _without_dittos(rows, needed):
        if cases and _continues(cases[-1][0], row, goal_asks):
            cases[-1].append(row)
        else:
            cases.append([row])
    on_rows = len(cases) < len(rows)
    rows = [_joined(case) if len(case) > 1 else case[0] for case in cases]
    source = EXPECTED if expected else rows[0].column(*POINTS) if on_rows else None
    listed = [False] * len(rows)
    if source and not any(CHECKLIST in row.values for row in rows) and not (reference_only and source != CHECKLIST):
        lists = [_listed(row, source) for row in rows]
        # Among lists, a plain sentence is a list of one.
        mostly = on_rows or 2 * sum(map(bool, lists)) > sum(bool(row.text(source)) for row in rows)
        lists = [own or (_one_line(row.text(source)) if mostly else "") for row, own in zip(rows, lists, strict=True)]
        rows = [row.rewritten(**{CHECKLIST: own}) if own else row for row, own in zip(rows, lists, strict=True)]
        listed = [bool(own) for own in lists]
    if not reference_only:
        rows = [_with_unlisted(row, source if taken else None) for row, taken in zip(rows, listed, strict=True)]
    if expected:
        rows = [row.rewritten(*[EXPECTED] * (not keep), reference=row.get(EXPECTED)) for row in rows]
    return rows


def _without_dittos(rows: list[Row], needed: Collection[str]) -> Iterator[Row]:
    """In a sheet, a ditto mark stands for the cell above it, in any column that a check or a gate goes by."""
    above: dict[str, object] = {}
    for row in rows:
        if row.sheet and (dittos := [name for name in above if row.text(name) in _DITTOS]):
            row = row.rewritten(**{name: above[name] for name in dittos})
        above |= {name: row.values[name] for name in (*POINTS, *USUAL[EXPECTED], *CATEGORY, *needed) if row.text(name)}
        yield row


def _with_unlisted(row: Row, in_checklist: str | None) -> Row:
    """Every column of expected results is checked, however its cells are written."""
    names = [name for name in USUAL[EXPECTED] if row.text(name)]
    # A column that a rubric names is there under both its own name and ours.
    cells = {row.text(name): name for name in names if not in_checklist or row.text(name) != row.text(in_checklist)}
    if not cells:
        return row
    first = row.values[next(iter(cells.values()))]
    if isinstance(first, list) and row.column("turns", "messages"):
        return row.rewritten(**{UNLISTED: [_one_line(as_text(text)) for text in first]})
    return row.rewritten(**{UNLISTED: "\n".join(_listed(row, name) or _one_line(text) for text, name in cells.items())})


def _continues(first: Row, row: Row, goal_asks: bool) -> bool:
    points, question = row.column(*POINTS), row.column(*QUESTION)
    if goal_asks and (first.text(*GOAL) or row.text(*GOAL)):
        if row.text(*QUESTION) not in (None, first.text(*QUESTION)):
            return False
        question = row.column(*GOAL)
    if not (row.sheet and points and question and first.text(question)) or row.text("turn") != first.text("turn"):
        return False
    # Answers may stand in a column for each model.
    answers = [name for name in row.values if name in ANSWER or re.search("answer|回答", name)]
    if any(row.text(name) not in (None, first.text(name)) for name in {question, *answers, *MODEL} - {*POINTS}):
        return False
    if not row.text(points) or row.headers[points] in row.merged:
        return False
    if row.merged.get(row.headers[question], row.number) <= first.number:
        return True
    if row.id(*ID) is None:
        return not row.text(question)
    return row.id(*ID) == first.id(*ID) and points not in REFERENCE and row.text(points) != first.text(points)


def _joined(case: list[Row]) -> Row:
    first, values = case[0], dict(case[0].values)
    points = first.column(*POINTS) or ""
    differing = []
    for name in first.values:
        texts = list(dict.fromkeys(text for row in case if (text := row.text(name))))
        if name == points:
            values[name] = "\n".join(_one_line(row.text(name)) for row in case if row.text(name))
        elif name in (*ID, *CATEGORY):
            values[name] = texts[0] if texts else ""
            differing += [first.headers[name]] * (len(texts) > 1)
        else:
            values[name] = "\n".join(texts)
    if differing:
        note("first_row_of_case", path=first.path, names=some_of(differing))
    return replace(first, values=values, point_rows=tuple(row.number for row in case if row.text(points)))


def _listed(row: Row, name: str) -> str:
    """A point on each line, or nothing if the cell is no list."""
    text = row.text(name) or ""
    if row.point_rows:
        return text
    if isinstance(row.values.get(name), list) and not row.column("turns", "messages"):
        return "\n".join(map(_one_line, turns_in(row.values[name]) or ()))
    if not BULLET.match(text):
        return ""
    points: list[str] = []
    for line in filter(None, map(str.strip, text.split("\n"))):
        points.append(line if BULLET.match(line) or not points else f"{points.pop()} {line}")
    return "\n".join(points)


def _one_line(text: str | None) -> str:
    return " ".join(filter(None, map(str.strip, (text or "").split("\n"))))
