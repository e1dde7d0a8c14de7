"""Rewrites other tools' rows of questions and answers in our own columns."""

import re
from typing import Any

from judgebench.data.questions.columns import ANSWER, ID, QUESTION
from judgebench.data.questions.extracted_text import ExtractedText, extract_text
from judgebench.data.questions.layouts import openai_batch
from judgebench.data.questions.turns import list_in, listed, turns_in
from judgebench.data.tables.content import file_note
from judgebench.data.tables.rows import Row
from judgebench.errors import InputError
from judgebench.messages import some_of, worded

# `contexts` is the name before ragas 0.2.
PASSAGES = ("retrieved_contexts", "contexts", "reference_contexts")
_RAGAS_ROLES = {"human": "user", "ai": "assistant", "tool": "tool"}
_SHAREGPT_ROLES = {"human": "user", "observation": "tool"}
_SHAREGPT_ROLES |= dict.fromkeys(("gpt", "chatgpt", "bing", "bard", "model", "bot"), "assistant")
_SPECIAL = re.compile(r"__(expected\d*|description|prefix|suffix|metric|threshold|(metadata|config)(:.*)?)", re.I)


def in_our_columns(rows: list[Row], *, answers: bool) -> list[Row]:
    check_promptfoo(rows[0], answers=answers)
    return [from_sharegpt(from_ragas(from_arena_hard(row))) for row in openai_batch.adapted(rows)]


def from_ragas(row: Row) -> Row:
    """ragas's samples: `user_input`, `response`, `reference` and lists of passages."""
    for name in PASSAGES:
        if name in row.values and (passages := turns_in(row.values[name])):
            row = row.rewritten(**{name: "\n\n".join(filter(None, passages))})
        elif row.values.get(name) in ([], "[]"):
            row = row.rewritten(**{name: ""})
    if "user_input" not in row.values or row.column(*QUESTION, "turns", "messages"):
        return row
    asked = row.values["user_input"]
    messages = list_in(asked)
    if messages and all(isinstance(message, dict) and str(message.get("type")) in _RAGAS_ROLES for message in messages):
        return row.rewritten("user_input", messages=[each | {"role": _RAGAS_ROLES[each["type"]]} for each in messages])
    return row.rewritten("user_input", question=asked)


def from_sharegpt(row: Row) -> Row:
    """ShareGPT: `conversations`, a list of `{"from": ..., "value": ...}`."""
    column = row.column("conversations", "conversation", "messages")
    # Beside a question, such a column is material for the judge.
    if column is None or (column != "messages" and row.column(*QUESTION, "turns", "messages")):
        return row
    messages = list_in(row.values[column])
    if not messages or not all(isinstance(message, dict) for message in messages):
        return row
    return row.rewritten(column, messages=[_sharegpt_message(row, message) for message in messages])


def _sharegpt_message(row: Row, message: dict[str, Any]) -> dict[str, Any]:
    if "role" in message or not message.keys() & {"from", "value"}:
        return message
    if not message.keys() >= {"from", "value"}:
        raise row.error(worded("sharegpt_message_incomplete"))
    speaker = str(message["from"]).strip().lower()
    if speaker == "function_call":
        return {"role": "assistant", "tool_calls": [message["value"]]}
    return {"role": _SHAREGPT_ROLES.get(speaker, speaker), "content": message["value"]}


def from_arena_hard(row: Row) -> Row:
    """Arena-Hard v2: the id is `uid`, an answer `{"thought": ..., "answer": ...}`. v0.1 has FastChat's layout."""
    if "uid" not in row.values and "ans_id" not in row.values:
        return row
    if not row.column("ans_id", "messages") and not row.values.keys() >= {"prompt", "category"}:
        return row
    if row.column("messages"):
        row = row.rewritten("ans_id", messages=[_arena_hard_message(message) for message in listed(row, "messages")])
    return row if row.column(*ID) else row.rewritten("uid", question_id=row.get("uid"))


def _arena_hard_message(message: Any) -> Any:
    match message:
        case {"role": "assistant", "content": {"answer": answer} as content}:
            thought_only = content.get("thought") and not answer
            return message | {
                "content": ExtractedText(None, worded("answer_only_reasoning"))
                if thought_only
                else extract_text(answer)
            }
    return message


def check_promptfoo(row: Row, *, answers: bool) -> None:
    """promptfoo's sheets of tests: variables, and columns such as `__expected` that instruct promptfoo."""
    special = {name: header for name, header in row.headers.items() if _SPECIAL.fullmatch(header)}
    if special and answers and not any(word in name for name in row.values for word in (*ANSWER, "reference")):
        raise InputError(worded("promptfoo_tests", path=row.path))
    if assertions := [header for name, header in special.items() if name.startswith("expected")]:
        file_note("assertions_unused", path=row.path, names=some_of(assertions))
