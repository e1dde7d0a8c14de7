"""Writes and reads the rows of a run's own answers.jsonl."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from judgebench.data.tables.rows import Row
from judgebench.messages import worded
from judgebench.records import FORMAT_VERSION, Answer, Question, stored_steps

_ANSWER = TypeAdapter(Answer)
_OPTIONAL = ("steps", "closing", "user_model", "user_failed", "trace_id", "error_code", "unmasked")


def answer_rows(
    answers: Iterable[Answer], questions: Sequence[Question], benchmark: str | None
) -> Iterator[dict[str, Any]]:
    """Gives one row for each answer, with enough of its question to be judged again from this file alone."""
    by_id = {question.id: question for question in questions}
    for answer in answers:
        question = by_id[answer.question_id]
        by_turn: dict[str, Sequence[object]] = {"turn_fields": question.turn_fields, "expected": question.expected}
        yield {
            "format_version": FORMAT_VERSION,
            "benchmark": benchmark,
            **{
                key: value
                for key, value in asdict(replace(answer, unmasked=None)).items()
                if (value is not None or key not in _OPTIONAL) and (value or key != "unread")
            },
            **({"steps": stored_steps(answer.steps)} if answer.steps else {}),
            **({"open_ended": True} if question.open_ended else {}),
            **({"history": [*map(asdict, question.history)]} if question.history else {}),
            **({"recorded": list(question.recorded)} if question.recorded else {}),
            "category": question.category,
            "reference": question.reference(answer.turn),
            "required_temperature": question.required_temperature,
            "fields": question.fields,
            **{key: entries[answer.turn - 1] for key, entries in by_turn.items() if len(entries) >= answer.turn},
        }


def read_answer_row(row: Row) -> Answer:
    """Reads an answer from a row that `answer_rows` wrote."""
    try:
        answer = _ANSWER.validate_python(row.values | {"question_id": row.id("question_id"), "unmasked": None})
    except ValidationError as error:
        problem = error.errors()[0]
        raise row.error(worded("not_an_answer_row", loc=problem["loc"][0], msg=problem["msg"])) from None
    if answer.status == "ok" and answer.text is None:
        raise row.error(worded("answer_row_lacks_text"))
    return answer
