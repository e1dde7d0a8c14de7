"""Rewrites other tools' rows of questions and answers in our own columns."""

import re
from collections.abc import Collection
from typing import Any

from judgebench.data.questions.columns import ANSWER, EXPECTED, ID, QUESTION, REFERENCE, USUAL
from judgebench.data.questions.extracted_text import ExtractedText, extract_text
from judgebench.data.questions.layouts import openai_batch
from judgebench.data.questions.layouts.preferences import as_answer_rows, is_preference
from judgebench.data.questions.turns import list_in, listed, turns_in
from judgebench.data.tables.content import file_note, file_unchecked
from judgebench.data.tables.rows import Row, column_name
from judgebench.errors import InputError
from judgebench.messages import some_of, worded

# `contexts` is the name before ragas 0.2.
PASSAGES = ("retrieved_contexts", "contexts", "reference_contexts")
_RAGAS_ROLES = {"human": "user", "ai": "assistant", "tool": "tool"}
_SHAREGPT_ROLES = {"human": "user", "observation": "tool"}
_SHAREGPT_ROLES |= dict.fromkeys(("gpt", "chatgpt", "bing", "bard", "model", "bot"), "assistant")
_SPECIAL = re.compile(r"__(expected\d*|description|prefix|suffix|metric|threshold|(metadata|config)(:.*)?)", re.I)


def in_our_columns(rows: list[Row], *, answers: bool, kept: Collection[str] = ()) -> list[Row]:
    """A column in `kept` is named by a rubric or a template, so it also stays under its own name."""
    check_promptfoo(rows[0], answers=answers)
    if is_preference(rows[0]):
        rows = [side for row in rows for side in as_answer_rows(row)[: 2 if answers else 1]]
    rows = [from_shaberi(row, answers=answers) for row in from_deepeval(openai_batch.adapted(rows), kept)]
    return [from_sharegpt(with_ground_truth(from_ragas(from_arena_hard(row)), kept)) for row in rows]


def from_deepeval(rows: list[Row], kept: Collection[str]) -> list[Row]:
    """DeepEval: the answer was written from `retrieval_context`, and `context` is what should have been found."""
    found = "retrieval_context"
    if not any(row.text(found) for row in rows) or any("retrieved_contexts" in row.values for row in rows):
        return rows
    if any(row.text("context") for row in rows):
        file_note("ideal_context_set_aside", path=rows[0].path)
    rows = [row.rewritten(*[found] * (found not in kept), retrieved_contexts=row.get(found)) for row in rows]
    return [
        row.rewritten("context", reference_contexts=row.get("context")) if row.column("context") else row
        for row in rows
    ]


def from_shaberi(row: Row, *, answers: bool) -> Row:
    """Shaberi adds `ModelAnswer` to a benchmark's own columns, whose `output` or `Answer` is the reference."""
    if row.headers.get("model_answer") != "ModelAnswer" or not row.column(*QUESTION):
        return row
    other = row.column(*ANSWER, *USUAL["answer"])
    if other is None:
        return row.rewritten("model_answer", answer=row.get("model_answer")) if answers else row
    if column_name(row.headers[other]) != other:
        return row  # `columns.answer` has chosen
    # Elsewhere, a "model answer" is the one to aim for.
    if other not in ANSWER or row.column(*REFERENCE) or not row.column("eval_aspect", "criteria"):
        if answers:
            raise InputError(worded("which_is_the_answer", path=row.path, other=row.headers[other]))
        return row
    file_note("read_as_shaberi", path=row.path, other=row.headers[other])
    return row.rewritten("model_answer", other, answer=row.get("model_answer"), reference=row.get(other))


def with_ground_truth(row: Row, kept: Collection[str]) -> Row:
    """ragas before 0.2: the reference is `ground_truth`, or at first the list `ground_truths`."""
    name = row.column("ground_truth", "ground_truths")
    if name is None or row.column(*REFERENCE, *USUAL[EXPECTED]):
        return row
    truths = turns_in(row.values[name]) if name == "ground_truths" else None
    reference = "\n".join(filter(None, truths)) if truths else row.values[name]
    return row.rewritten(*[name] * (name not in kept), reference=reference)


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
        file_unchecked("assertions_unused", path=row.path, names=some_of(assertions))
