"""Reads the turns of a conversation from one value, and tells the tries of one case apart."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

from judgebench.data.questions.columns import ID, MODEL, SAMPLE
from judgebench.data.questions.extracted_text import ExtractedText, extract_text, from_choice
from judgebench.data.tables.rows import Row
from judgebench.messages import worded

_LIST_START = re.compile(r"\[\s*([\"'{\]]|null|None)")


def choice_texts(row: Row, choice: object) -> list[ExtractedText]:
    """Reads the turns in one of FastChat's or OpenAI's `choices`."""
    if isinstance(choice, dict) and isinstance(choice.get("turns"), list):
        # FastChat writes ERROR where a local model crashed. In any other layout that word may be an answer.
        return [
            ExtractedText(None, worded("answer_is_error")) if extracted.text == "ERROR" else extracted
            for extracted in map(extract_text, choice["turns"])
        ]
    if isinstance(choice, dict) and "message" in choice:
        return [from_choice(choice)]
    raise row.error(worded("choices_unreadable"))


def list_in(value: object) -> list[Any] | None:
    """Gives the list that a value is, or that a cell spells as JSON or as pandas writes it. Otherwise it gives None."""
    if not isinstance(value, str) or not _LIST_START.match(value):
        return value if isinstance(value, list) else None
    for parse in (from_json, _python_literal):
        try:
            items = parse(value)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return items if isinstance(items, list) else None
    return None


def object_in(value: Any) -> Any:
    """Gives the object or list that a text spells out, and any other value as it is."""
    if isinstance(value, str) and value.startswith("["):
        return list_in(value) or value
    return (list_in(f"[{value}]") or [value])[0] if isinstance(value, str) and value.startswith("{") else value


def _python_literal(text: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        items = ast.literal_eval(text)
    # Python would join the strings of NumPy's `['a' 'b']` into one.
    if isinstance(items, list) and len(items) == 1 and isinstance(items[0], str):
        alone = text[1:-1].strip().removesuffix(",")
        if re.search(r"(?<!\\)['\"]\s+['\"]", alone) and alone != repr(items[0]):
            raise ValueError(text)
    return items


def turns_in(value: object) -> list[str | None] | None:
    """Gives the list of texts that a value is or spells. Gives None for any other value, and for an empty list."""
    items = list_in(value)
    return items if items and all(item is None or isinstance(item, str) for item in items) else None


def listed(row: Row, *names: str) -> list[Any]:
    """Reads a cell as a list: a blank is an empty one, and a single value a list of one."""
    value = row.get(*names)
    if (items := list_in(value)) is not None:
        return items
    if isinstance(value, str) and _LIST_START.match(value):
        raise row.error(worded("list_not_json", column=row.column(*names)))
    return [] if value in (None, "") else [value]


def by_turn(values: list[Any], start: int) -> dict[int, ExtractedText]:
    """Extracts the text of each value, and numbers them as turns from `start`."""
    return {turn: extract_text(value) for turn, value in enumerate(values, start)}


def try_numbers(rows: Sequence[Row]) -> list[int] | None:
    """Gives each row the number of its try, from 0.

    It gives None if the file has no such column, or one of that name that means something else.
    """
    cells = [row.text(*SAMPLE) for row in rows]
    if not any(cells) or "format_version" in rows[0].values or not all((cell or "0").isdecimal() for cell in cells):
        return None
    stated = [int(cell) for cell in cells if cell]
    numbers = [int(cell) if cell else min(stated) for cell in cells]
    tries: dict[object, set[int]] = defaultdict(set)
    for row, number in zip(rows, numbers, strict=True):
        tries[row.id(*ID) or row.place, row.text(*MODEL)].add(number)
    if any(len(case_tries) > 1 for case_tries in tries.values()):
        return [number - (min(stated) == 1) for number in numbers]
    # A file may hold a single try of every case.
    return numbers if len(set(numbers)) == 1 else None
