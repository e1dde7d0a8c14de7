"""Reads the questions and answers of promptfoo, Shaberi, Arena-Hard, DeepEval, ragas, ShareGPT and Alpaca."""

import re
from collections.abc import Collection
from typing import Any

from judgebench.data.layouts.base import Layout
from judgebench.data.layouts.preferences import with_input
from judgebench.data.questions.columns import ANSWER, EXPECTED, ID, MODEL, QUESTION, REFERENCE, USUAL
from judgebench.data.questions.extracted_text import ExtractedText, extract_text
from judgebench.data.questions.turns import list_in, listed, turns_in
from judgebench.data.tables.rows import Row, column_name
from judgebench.errors import InputError
from judgebench.messages import note, some_of, unchecked, worded

# `contexts` is the name before ragas 0.2.
PASSAGES = ("retrieved_contexts", "contexts", "reference_contexts")
_SPECIAL = re.compile(r"__(expected\d*|description|prefix|suffix|metric|threshold|(metadata|config)(:.*)?)", re.I)


def with_usual_cells(row: Row, kept: Collection[str]) -> Row:
    """Joins lists of passages, and takes `ground_truth` for the reference, as several tools write them.

    A column in `kept` is named by a rubric or a template, so it also stays under its own name.
    """
    for column in PASSAGES:
        if column in row.values and (passages := turns_in(row.values[column])):
            row = row.rewritten(**{column: "\n\n".join(filter(None, passages))})
        elif row.values.get(column) in ([], "[]"):
            row = row.rewritten(**{column: ""})
    name = row.column("ground_truth", "ground_truths")
    if name is None or row.column(*REFERENCE, *USUAL[EXPECTED]):
        return row
    truths = turns_in(row.values[name]) if name == "ground_truths" else None
    reference = "\n".join(filter(None, truths)) if truths else row.values[name]
    return row.rewritten(*[name] * (name not in kept), reference=reference)


class Promptfoo(Layout):
    """Reads promptfoo's sheets of tests, which hold variables and instructions such as `__expected`."""

    def matches(self, row: Row) -> bool:
        return any(header.startswith("__") and _SPECIAL.fullmatch(header) for header in row.headers.values())

    def rewritten(self, rows: list[Row]) -> list[Row]:
        first = next(filter(self.matches, rows))
        if self.answers and not any(word in name for name in first.values for word in (*ANSWER, "reference")):
            raise InputError(worded("promptfoo_tests", path=first.path))
        if assertions := [header for header in first.headers.values() if header.lower().startswith("__expected")]:
            unchecked("assertions_unused", path=first.path, names=some_of(assertions))
        return rows


class Shaberi(Layout):
    """Reads Shaberi's files, which add `ModelAnswer` to a benchmark whose `output` or `Answer` is the reference."""

    def matches(self, row: Row) -> bool:
        return row.headers.get("model_answer") == "ModelAnswer" and row.column(*QUESTION) is not None

    def rows_of(self, row: Row) -> list[Row]:
        other = row.column(*ANSWER, *USUAL["answer"])
        if other is None:
            return [row.rewritten("model_answer", answer=row.get("model_answer")) if self.answers else row]
        if column_name(row.headers[other]) != other:
            return [row]  # `columns.answer` has chosen
        # Elsewhere, a "model answer" is the one to aim for.
        if other not in ANSWER or row.column(*REFERENCE) or not row.column("eval_aspect", "criteria"):
            if self.answers:
                raise InputError(worded("which_is_the_answer", path=row.path, other=row.headers[other]))
            return [row]
        note("read_as_shaberi", path=row.path, other=row.headers[other])
        return [row.rewritten("model_answer", other, answer=row.get("model_answer"), reference=row.get(other))]


class ArenaHard(Layout):
    """Reads Arena-Hard v2, whose id is `uid` and whose answer is `{"thought": ..., "answer": ...}`.

    Version 0.1 has FastChat's layout.
    """

    def matches(self, row: Row) -> bool:
        has_id = row.column("uid", "ans_id")
        return bool(has_id and (row.column("ans_id", "messages") or row.values.keys() >= {"prompt", "category"}))

    def rows_of(self, row: Row) -> list[Row]:
        if row.column("messages"):
            row = row.rewritten("ans_id", messages=[*map(_arena_hard_message, listed(row, "messages"))])
        return [row if row.column(*ID) else row.rewritten("uid", question_id=row.get("uid"))]


def _arena_hard_message(message: Any) -> Any:
    match message:
        case {"role": "assistant", "content": {"answer": answer} as content}:
            if content.get("thought") and not answer:
                return message | {"content": ExtractedText(None, worded("answer_only_reasoning"))}
            return message | {"content": extract_text(answer)}
    return message


class DeepEval(Layout):
    """Reads DeepEval's cases, whose `retrieval_context` is what was found and `context` what should have been."""

    def matches(self, row: Row) -> bool:
        return bool(row.text("retrieval_context")) and "retrieved_contexts" not in row.values

    def rewritten(self, rows: list[Row]) -> list[Row]:
        if any(row.text("context") for row in rows):
            note("ideal_context_set_aside", path=rows[0].path)
        dropped = ["retrieval_context"] * ("retrieval_context" not in self.files.kept)
        rows = [row.rewritten(*dropped, retrieved_contexts=row.get("retrieval_context")) for row in rows]
        return [
            row.rewritten("context", reference_contexts=row.get("context")) if row.column("context") else row
            for row in rows
        ]


class Ragas(Layout):
    """Reads ragas's samples, whose `user_input` is a question or a whole conversation."""

    def matches(self, row: Row) -> bool:
        return "user_input" in row.values and not row.column(*QUESTION, "turns", "messages")

    def rows_of(self, row: Row) -> list[Row]:
        messages = list_in(asked := row.values["user_input"])
        if messages and all(
            isinstance(message, dict) and message.get("type") in ("human", "ai", "tool") for message in messages
        ):
            return [row.rewritten("user_input", messages=messages)]
        return [row.rewritten("user_input", question=asked)]


class ShareGpt(Layout):
    """Reads ShareGPT's `conversations`, a list of messages.

    Beside a question, such a column is material for the judge.
    """

    def matches(self, row: Row) -> bool:
        column = row.column("conversations", "conversation")
        messages = column and not row.column(*QUESTION, "turns", "messages") and list_in(row.values[column])
        return isinstance(messages, list) and bool(messages) and all(isinstance(message, dict) for message in messages)

    def rows_of(self, row: Row) -> list[Row]:
        column = row.column("conversations", "conversation") or ""
        return [row.rewritten(column, messages=list_in(row.values[column]))]


class Alpaca(Layout):
    """Reads Alpaca's `instruction` and `input`, and the `history` of pairs that LLaMA-Factory adds."""

    def matches(self, row: Row) -> bool:
        return "instruction" in row.values and not row.column(*QUESTION, "turns", "messages")

    def rows_of(self, row: Row) -> list[Row]:
        asked = with_input(row.get("instruction"), row)
        row = row.rewritten("instruction", "input", question=asked)
        if "generator" in row.values and not row.column(*MODEL):
            row = row.rewritten("generator", model=row.get("generator"))
        if not self.answers and "output" in row.values and not row.column(*REFERENCE):
            row = row.rewritten("output", reference=row.get("output"))
        if not (pairs := list_in(row.get("history"))):
            return [row.rewritten("history") if pairs == [] else row]
        if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
            raise row.error(worded("history_not_pairs"))
        texts = [*(text for pair in pairs for text in pair), asked]
        messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
        return [row.rewritten("history", "question", messages=messages)]
