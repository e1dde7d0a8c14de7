"""ShareGPT: `conversations`, a list of `{"from": ..., "value": ...}`."""

from typing import Any

from judgebench.data.questions.columns import QUESTION
from judgebench.data.questions.turns import list_in
from judgebench.data.tables.rows import Row
from judgebench.messages import worded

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
    return row.rewritten(column, messages=[_message(row, message) for message in messages])


def _message(row: Row, message: dict[str, Any]) -> dict[str, Any]:
    if "role" in message or not message.keys() & {"from", "value"}:
        return message
    if not message.keys() >= {"from", "value"}:
        raise row.error(worded("sharegpt_message_incomplete"))
    speaker = str(message["from"]).strip().lower()
    if speaker == "function_call":
        return {"role": "assistant", "tool_calls": [message["value"]]}
    return {"role": _ROLES.get(speaker, speaker), "content": message["value"]}
