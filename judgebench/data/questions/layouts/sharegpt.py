"""ShareGPT: `conversations`, a list of `{"from": ..., "value": ...}`."""

from typing import Any

from judgebench.data.questions.columns import QUESTION
from judgebench.data.questions.turns import list_in
from judgebench.data.tables.rows import Row

_ROLES = {"human": "user", "observation": "tool"}
_ROLES |= dict.fromkeys(("gpt", "chatgpt", "bing", "bard", "model", "bot"), "assistant")


def adapted(row: Row) -> Row:
    column = row.column("conversations", "conversation", "messages")
    # Beside a question, such a column is material for the judge.
    if column is None or (column != "messages" and row.column(*QUESTION, "turns", "messages")):
        return row
    messages = list_in(row.values[column])
    if not messages or not all(isinstance(message, dict) for message in messages):
        return row
    return row.rewritten(column, messages=[_message(message) for message in messages])


def _message(message: dict[str, Any]) -> dict[str, Any]:
    if "from" not in message or "value" not in message:
        return message
    speaker = str(message["from"]).strip().lower()
    if speaker == "function_call":
        return {"role": "assistant", "tool_calls": [message["value"]]}
    return {"role": _ROLES.get(speaker, speaker), "content": message["value"]}
