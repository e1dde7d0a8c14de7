"""The texts of a conversation inside one value: a list of turns, FastChat's `choices` or OpenAI's `messages`."""

import ast
import re
from typing import Any

from pydantic_core import from_json

from judgebench.data.tables.rows import Row, as_text


def read_messages(
    row: Row, asked: dict[int, str | None], replies: dict[int, str | None], fields: dict[str, str]
) -> None:
    for message in listed(row, "messages"):
        if not isinstance(message, dict) or "role" not in message:
            raise row.error("each of `messages` needs a `role` and a `content`.")
        role, text = str(message["role"]).strip().lower(), content(message.get("content"))
        if role == "user":
            asked[len(asked) + 1] = text
        elif role == "assistant" and asked:
            # Around tool calls an assistant speaks more than once in a turn.
            before = replies.get(len(asked))
            replies[len(asked)] = f"{before}\n\n{text}" if before and text else before or text
        elif role in ("system", "developer"):
            fields["system"] = text or ""
        elif role not in ("assistant", "tool", "function"):
            raise row.error(f"unknown role {role[:40]!r} in `messages`; use system, user or assistant.")


def choice_texts(row: Row, choice: object) -> list[Any]:
    if isinstance(choice, dict) and isinstance(choice.get("turns"), list):
        return choice["turns"]
    if isinstance(choice, dict) and "message" in choice:
        return [choice["message"]]
    raise row.error('`choices` must look like [{"turns": ["the first answer", ...]}].')


def listed(row: Row, *names: str) -> list[Any]:
    value = row.get(*names)
    if isinstance(value, str) and re.match(r"\[\s*([\"'{\]]|null|None)", value):
        # A list in a sheet's cell, as JSON or as pandas writes it.
        for parse in (from_json, ast.literal_eval):
            try:
                return list(parse(value))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
        raise row.error(f"`{row.column(*names)}` starts like a list, but is not valid JSON.")
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def by_turn(values: list[Any], start: int) -> dict[int, str | None]:
    return {turn: content(value) for turn, value in enumerate(values, start)}


def content(value: Any) -> str | None:
    """Text that is given bare, as a message, or as a message's parts."""
    if isinstance(value, dict) and "content" in value:
        return content(value["content"])
    if isinstance(value, list) and value and all(isinstance(part, dict) and "type" in part for part in value):
        return "\n".join(str(part.get("text") or f"[{part['type']}]") for part in value)
    return as_text(value)
