"""TRL's layout of preferences: `prompt`, `chosen` and `rejected`, as texts or as messages."""

from typing import Any

from judgebench.data.questions.columns import ID
from judgebench.data.questions.turns import list_in
from judgebench.data.tables.rows import Row, as_text
from judgebench.messages import worded

SIDES = ("chosen", "rejected")
_PROMPT = ("prompt", "question", "instruction", "input")


def is_preference(row: Row) -> bool:
    return row.values.keys() >= {*SIDES}


def pair_id(row: Row) -> str:
    """A prompt may come again with other answers, so the place is the id."""
    return row.id(*ID) or str(row.number)


def whole_conversations(row: Row) -> dict[str, list[Any]]:
    """By side. Either the prompt has its own column, or both sides begin with it."""
    prompt = _messages(row.get(*_PROMPT), "user")
    found = {}
    for side in SIDES:
        if row.values[side] is None:
            raise row.error(worded("cell_empty", name=side))
        own = _messages(row.values[side], "assistant")
        found[side] = own if any(message.get("role") == "user" for message in own[:2]) else prompt + own
        if len(found[side]) < 2:
            raise row.error(worded("preference_needs_prompt"))
    return found


def as_answer_rows(row: Row) -> list[Row]:
    """One for each side, which stands for a model."""
    return [
        row.rewritten(*SIDES, *_PROMPT, *ID, "messages", id=pair_id(row), model=side, messages=messages)
        for side, messages in whole_conversations(row).items()
    ]


def _messages(cell: Any, role: str) -> list[Any]:
    if (listed := list_in(cell)) and all(isinstance(each, dict) and "role" in each for each in listed):
        return listed
    return [] if cell is None or (role == "user" and not cell) else [{"role": role, "content": as_text(cell) or ""}]
