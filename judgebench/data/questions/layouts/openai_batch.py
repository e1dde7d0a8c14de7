"""OpenAI's Batch API: a file of requests and a file of results, joined on `custom_id`."""

from collections import Counter
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from judgebench.data.questions.extracted_text import ExtractedText, extract_text
from judgebench.data.questions.turns import list_in
from judgebench.data.tables.rows import Row, as_text
from judgebench.messages import worded


def adapted(rows: list[Row]) -> list[Row]:
    if "custom_id" not in rows[0].spelled():
        return rows
    spelled = [{name: _object(value) for name, value in row.spelled().items()} for row in rows]
    if all(isinstance(values.get("body"), dict) for values in spelled):
        return [_request(row, values) for row, values in zip(rows, spelled, strict=True)]
    if not all(map(_is_result, spelled)):
        return rows
    # A batch has one model, and its failed rows do not name it.
    models = Counter(as_text(_body(values).get("model")) for values in spelled)
    model = next((name for name, _ in models.most_common() if name), None)
    return [
        row.rewritten(
            *row.values, question_id=values.get("custom_id"), model=values.get("model") or model, answer=_answer(values)
        )
        for row, values in zip(rows, spelled, strict=True)
    ]


def _object(value: Any) -> Any:
    """A sheet holds an object as its text."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError):
            return from_json(value)
        return (list_in(f"[{value}]") or [value])[0]
    return value


def _request(row: Row, values: dict[str, Any]) -> Row:
    body = values["body"]
    asked = body.get("messages") or body.get("input") or body.get("prompt")
    return row.rewritten(*row.values, question_id=values.get("custom_id"), question=asked)


def _is_result(values: dict[str, Any]) -> bool:
    response = values.get("response")
    return bool({"body", "status_code"} & response.keys()) if isinstance(response, dict) else bool(values.get("error"))


def _body(values: dict[str, Any]) -> dict[str, Any]:
    match values:
        case {"response": {"body": dict() as body}}:
            return body
    return {}


def _answer(values: dict[str, Any]) -> ExtractedText:
    body = _body(values)
    if error := values.get("error") or body.get("error"):
        parts = (error.get("code"), error.get("message")) if isinstance(error, dict) else (error,)
        return ExtractedText(None, worded("batch_request_failed", parts=": ".join(str(part) for part in parts if part)))
    if (extracted := extract_text(body)).structure:
        return ExtractedText(None, worded("batch_result_empty", response=values["response"].get("status_code")))
    return extracted
