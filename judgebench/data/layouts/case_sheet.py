"""Reads a tester's sheet of cases: its usual headers and ids, and the points that it expects of each case."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import groupby
from typing import Any

from judgebench.data.questions.columns import (
    ANSWER,
    CATEGORY,
    EXPECTED,
    ID,
    MARKED,
    MODEL,
    QUESTION,
    REFERENCE,
    SAMPLE,
    UNLISTED,
    USUAL,
)
from judgebench.data.questions.turns import turns_in
from judgebench.data.tables.reading import FileSettings
from judgebench.data.tables.rows import BULLET, Row, as_text, column_name
from judgebench.messages import Note, note, some_of, unchecked, worded
from judgebench.records import CHECKLIST, GOAL, REMARKS

POINTS = (CHECKLIST, EXPECTED, *REFERENCE)
_DITTOS = ("〃", "″", "々", "同上", "同じ", "上に同じ", "↑", '"', "ditto", "Ditto", "same as above", "Same as above")
_ASKING = (*QUESTION, "turns", "messages", "question_1", "turn_1")
_OTHER_WORDS = re.compile(r"(original_|p)?references?(_.*|\d+)?|(score_)?rubric|inference|difference")
# The columns beside which a usual header is an ordinary field.
_RIVALS = {
    "question_id": ID,
    "question": (*_ASKING, "instruction"),
    "answer": (*ANSWER, "choices", "answer_1"),
    EXPECTED: (*REFERENCE, "reference_1"),
    "turn": ("turn",),
    "category": CATEGORY,
    CHECKLIST: (CHECKLIST,),
}


def with_points(
    rows: list[Row],
    *,
    expected: bool,
    keep: bool,
    reference_only: bool,
    goal_asks: bool = False,
    needed: Collection[str] = (),
) -> list[Row]:
    """Joins the rows of each case into one, and gathers the points that it expects.

    With `expected`, that column becomes the reference, and its lists the checklist.
    """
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
        lists = [
            points or (_one_line(row.text(source)) if mostly else "") for row, points in zip(rows, lists, strict=True)
        ]
        rows = [
            row.rewritten(**{CHECKLIST: points}) if points else row for row, points in zip(rows, lists, strict=True)
        ]
        listed = [bool(points) for points in lists]
    if not reference_only:
        rows = [_with_unlisted(row, source if taken else None) for row, taken in zip(rows, listed, strict=True)]
    if expected:
        rows = [row.rewritten(*[EXPECTED] * (not keep), reference=row.get(EXPECTED)) for row in rows]
    return rows


def _without_dittos(rows: list[Row], needed: Collection[str]) -> Iterator[Row]:
    """Replaces each ditto mark in a sheet with the cell above it, in any column that a check or a gate goes by."""
    above: dict[str, object] = {}
    for row in rows:
        if row.sheet and (dittos := [name for name in above if row.text(name) in _DITTOS]):
            row = row.rewritten(**{name: above[name] for name in dittos})
        above |= {name: row.values[name] for name in (*POINTS, *USUAL[EXPECTED], *CATEGORY, *needed) if row.text(name)}
        yield row


def _with_unlisted(row: Row, in_checklist: str | None) -> Row:
    """Gathers the expected results that are not in the checklist, so that they are checked too."""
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
    """Whether a row only adds a point to the case that begins at `first`."""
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
    """Gives a cell's list with a point on each line, or an empty text if the cell is no list."""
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


def usual_names(names: Collection[str], files: FileSettings) -> dict[str, str]:
    """Gives our name for each of these columns that has a usual header."""
    free = set(names) - {*map(column_name, files.columns), *map(column_name, files.answer_columns)}
    return {
        theirs: ours
        for ours, usual in USUAL.items()
        if not any(rival in names for rival in _RIVALS[ours]) and not (ours == "answer" and files.answer_columns)
        if (theirs := next((name for name in usual if name in free), None))
    }


def renamed(row: Row, names: dict[str, str], kept: Collection[str] = ()) -> Row:
    """Renames a row's columns by `names`. A column in `kept` also stays under its old name."""

    def under_ours(cells: dict[str, Any]) -> dict[str, Any]:
        both = {name: cells[name] for name in names if name in kept and name in cells}
        return {names.get(name, name): cell for name, cell in cells.items()} | both

    return replace(row, values=under_ours(row.values), headers=under_ours(row.headers)) if names else row


def adapted(rows: list[Row], files: FileSettings) -> list[Row]:
    """Turns the rows of a tester's sheets into cases in our columns.

    If sheets share ids, each id gets its sheet's name.
    """
    if "format_version" in rows[0].values:
        return rows
    by_sheet = [[*sheet] for _, sheet in groupby(rows, lambda row: row.sheet)]
    _name_unchecked_columns(by_sheet, files)
    cases = [row for sheet in by_sheet for row in _cases(sheet, files)]
    if not cases:
        raise rows[0].error(worded("question_empty"))
    sheets = defaultdict(set)
    for row in cases:
        if row.sheet and (number := row.id(*ID)):
            sheets[number, row.text(*MODEL), row.text("turn")].add(row.sheet)
    if any(len(names) > 1 for names in sheets.values()):
        note("ids_by_sheet", path=rows[0].path)
        for row in cases:
            if row.sheet and (number := row.id(*ID)):
                row.values[row.column(*ID) or ""] = f"{row.sheet.name}/{number}"
    return cases


def _name_unchecked_columns(by_sheet: list[list[Row]], files: FileSettings) -> None:
    """Warns of columns of expected results that would go unused: mistyped, blank, or missing from one sheet."""
    path, asking = by_sheet[0][0].path, (*USUAL[EXPECTED], CHECKLIST, *USUAL[CHECKLIST])
    headers = [{name: header for row in rows for name, header in row.headers.items()} for rows in by_sheet]
    # By our name, where a column has one.
    present = [{*sheet_headers, *usual_names(sheet_headers, files).values()} for sheet_headers in headers]
    for rows, sheet_headers, names in zip(by_sheet, headers, present, strict=True):
        sheet = rows[0].sheet
        place = worded("place_of_sheet", path=path, name=sheet.name) if sheet and sheet.one_of_several else path
        for name in (*files.needed, EXPECTED, CHECKLIST):
            if name not in names and any(name in others for others in present):
                unchecked("sheet_lacks_column", place=place, name=name, headers=some_of(sheet_headers.values()))
        for name, header in sheet_headers.items():
            if name in asking and not any(row.text(name) for row in rows):
                unchecked("expected_column_blank", place=place, name=header)
            elif name not in (*asking, *files.kept, *files.needed) and _looks_like_an_expectation(name, asking):
                unchecked("column_not_understood", place=place, name=header)


def _looks_like_an_expectation(name: str, known: Sequence[str]) -> bool:
    if name.startswith(MARKED) or _OTHER_WORDS.fullmatch(name):
        return False
    return bool(re.search("^expect|期待", name) or get_close_matches(name, [*known, "reference"], cutoff=0.8))


def _cases(rows: list[Row], files: FileSettings) -> list[Row]:
    path = rows[0].path
    headers = {name: header for row in rows for name, header in row.headers.items()}
    if marked := [name for name in headers if name.startswith(MARKED)]:
        note("earlier_marks_unread", path=path)
        rows = [row.rewritten(*marked) for row in rows]
    names = usual_names(headers, files)
    kept = set(files.kept) - {EXPECTED}
    ours = [renamed(row, names, kept) for row in rows]
    number = next((theirs for theirs in names if names[theirs] == "question_id"), None)
    if number and not _identifies(ours):
        note("number_is_no_id", path=path, column=headers[number])
        del names[number]
        ours = [renamed(row, names, kept) for row in rows]
    blank = [row.number for row in ours if _only_a_number(row)]
    if blank and (len(blank) < len(ours) or (rows[0].sheet and rows[0].sheet.one_of_several)):
        note("numbered_rows_skipped", path=path, count=len(blank), names=some_of(map(str, blank)))
        ours = [row for row in ours if not _only_a_number(row)]
    cases = with_points(
        ours,
        expected=EXPECTED in names.values(),
        keep=EXPECTED in files.kept,
        reference_only=files.expected_is_reference,
        goal_asks=files.goal_asks,
        needed=[*files.needed, *files.kept],
    )
    if names and cases:
        _say_how_understood({name: headers[name] for name in headers if name not in marked}, names, cases, files)
    return cases


def _identifies(rows: list[Row]) -> bool:
    """Whether the id column really identifies cases.

    Its number may start again under each heading, or count the rows of several models' answers.
    """
    if rows[0].column(*SAMPLE) and rows[0].column("messages"):
        return True
    pairs = {(row.id(*ID), row.text("turn"), row.text(*_ASKING)) for row in rows if row.id(*ID) and row.text(*_ASKING)}
    if len({pair[:2] for pair in pairs}) < len(pairs):
        return False
    return len({row.text(*MODEL) for row in rows} - {None}) < 2 or len({pair[1:] for pair in pairs}) == len(pairs)


def _only_a_number(row: Row) -> bool:
    if not row.sheet or not row.column(*QUESTION):
        return False
    filled = (name for name in row.values if row.text(name) and row.headers[name] not in row.merged)
    labels = (*ID, *CATEGORY, *USUAL["question_id"], *USUAL["category"])
    return not row.text(*QUESTION) and all(name in labels for name in filled)


def _say_how_understood(headers: dict[str, str], names: dict[str, str], cases: list[Row], files: FileSettings) -> None:
    roles = {
        "id": ID,
        "question": (*QUESTION, "messages"),
        "answer": ANSWER,
        "category": CATEGORY,
        "model": MODEL,
        "remark": REMARKS,
    }
    roles |= {"checklist": (CHECKLIST,), "reference": POINTS, "turn": ("turn",)}

    def role(name: str) -> str:
        if name in USUAL[EXPECTED] and not files.expected_is_reference:
            return "points"
        return next((key for key, known in roles.items() if name in known), "other")

    columns = [Note(f"column_is_{role(names.get(name, name))}", {"name": header}) for name, header in headers.items()]
    note("columns_understood", path=cases[0].path, columns=columns)
