"""Reads TRL's layout of preferences: `prompt`, `chosen` and `rejected`, as texts or as messages."""

import re
from typing import Any

from judgebench.data.layouts.base import Layout
from judgebench.data.questions.columns import ID
from judgebench.data.questions.dialects import role_of
from judgebench.data.questions.turns import list_in, turns_in
from judgebench.data.tables.rows import Row, as_text
from judgebench.messages import worded

SIDES = ("chosen", "rejected")
# What export=preferences writes beside a pair, which no judge of it may see.
ABOUT_THE_VERDICT = (
    "case",
    "turn",
    "rater",
    "lead",
    *(f"{side}_{what}" for side in SIDES for what in ("model", "verdict")),
)
_PROMPT = ("prompt", "question", "instruction", "conversations", "messages", "input")
_SPEAKER = re.compile(r"(?:\A\s*|\n\n)(Human|Assistant):")


def is_preference(row: Row) -> bool:
    return row.values.keys() >= {*SIDES}


def pair_id(row: Row) -> str:
    """Gives a pair's id, or else its row number, since a prompt may come again with other answers."""
    return row.id(*ID) or str(row.number)


class Preferences(Layout):
    """Reads a pair as the answers of two models, called `chosen` and `rejected`."""

    def matches(self, row: Row) -> bool:
        return is_preference(row)

    def rows_of(self, row: Row) -> list[Row]:
        sides = whole_conversations(row)
        dropped = (*SIDES, *_PROMPT, *ID, "system", *ABOUT_THE_VERDICT)
        if not self.answers:
            return [row.rewritten(*dropped, id=pair_id(row), messages=sides["chosen"][:-1])]
        return [
            row.rewritten(*dropped, id=pair_id(row), model=side, messages=messages) for side, messages in sides.items()
        ]


def with_input(instruction: Any, row: Row) -> Any:
    """Joins Alpaca's `input` to its instruction."""
    return f"{as_text(instruction) or ''}\n\n{as_text(row.get('input'))}" if row.text("input") else instruction


def whole_conversations(row: Row) -> dict[str, list[Any]]:
    """Gives each side's messages. Either the prompt has its own column, or both sides begin with it."""
    if blank := [side for side in SIDES if row.values[side] is None]:
        raise row.error(worded("cell_empty", name=blank[0]))
    column = next((name for name in _PROMPT if row.get(name) is not None), "")
    asked = with_input(row.get(column), row) if column == "instruction" else row.get(column)
    prompt, sides = _messages(asked, "user"), {side: _side(row, side) for side in SIDES}
    if not prompt and all(isinstance(row.values[side], str) and len(messages) == 1 for side, messages in sides.items()):
        sides = _split_at_the_prompt(row)
    whole = {
        side: messages if any(role_of(message) == "user" for message in messages[:2]) else prompt + messages
        for side, messages in sides.items()
    }
    if any(len(messages) < 2 for messages in whole.values()):
        raise row.error(worded("preference_needs_prompt"))
    system = [{"role": "system", "content": row.get("system")}] if row.text("system") else []
    return {
        side: messages if role_of(messages[0]) == "system" else system + messages for side, messages in whole.items()
    }


def _side(row: Row, side: str) -> list[Any]:
    texts = turns_in(cell) if isinstance(cell := row.values[side], list) else None
    if texts and len(texts) > 1:
        raise row.error(worded("preference_side_is_a_list", name=side, count=len(texts)))
    return [cell] if role_of(cell) else _messages(texts[0] if texts else cell, "assistant")


def _split_at_the_prompt(row: Row) -> dict[str, list[Any]]:
    """Reads two texts that begin with the same dialogue of `Human:` and `Assistant:`."""
    parts = {side: _SPEAKER.split(row.values[side])[1:] for side in SIDES}
    return {
        side: [
            {"role": "user" if speaker == "Human" else "assistant", "content": text.strip()}
            for speaker, text in zip(pieces[::2], pieces[1::2], strict=True)
        ]
        for side, pieces in parts.items()
    }


def _messages(cell: Any, role: str) -> list[Any]:
    if (listed := list_in(cell)) and all(map(role_of, listed)):
        return listed
    return [] if cell is None or (role == "user" and not cell) else [{"role": role, "content": as_text(cell) or ""}]
