"""What a sheet expects of a case: a reference, a list of points in one cell, or a point on each row."""

import re
from dataclasses import replace

from judgebench.data.questions.columns import ANSWER, CATEGORY, EXPECTED, ID, MODEL, QUESTION, REFERENCE
from judgebench.data.questions.turns import turns_in
from judgebench.data.tables.content import file_note
from judgebench.data.tables.rows import BULLET, Row
from judgebench.messages import some_of
from judgebench.records import CHECKLIST

POINTS = (CHECKLIST, EXPECTED, *REFERENCE)


def with_points(rows: list[Row], *, expected: bool, keep: bool) -> list[Row]:
    """A row for each case. With `expected`, that column becomes the reference, and its lists the checklist."""
    cases: list[list[Row]] = []
    for row in rows:
        if cases and _continues(cases[-1][0], row):
            cases[-1].append(row)
        else:
            cases.append([row])
    on_rows = len(cases) < len(rows)
    rows = [_joined(case) if len(case) > 1 else case[0] for case in cases]
    source = EXPECTED if expected else rows[0].column(*POINTS) if on_rows else None
    if source and not any(CHECKLIST in row.values for row in rows):
        lists = [_listed(row, source) for row in rows]
        # Among lists, a plain sentence is a list of one.
        mostly = on_rows or 2 * sum(map(bool, lists)) > sum(bool(row.text(source)) for row in rows)
        for row, points in zip(rows, lists, strict=True):
            if points := points or (_one_line(row.text(source)) if mostly else ""):
                row.values, row.headers = row.values | {CHECKLIST: points}, row.headers | {CHECKLIST: CHECKLIST}
    if expected:
        rows = [row.rewritten(*[EXPECTED] * (not keep), reference=row.get(EXPECTED)) for row in rows]
    return rows


def _continues(first: Row, row: Row) -> bool:
    points, question = row.column(*POINTS), row.column(*QUESTION)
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
        file_note("first_row_of_case", path=first.path, names=some_of(differing))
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
