"""OpenAI's Batch API: a file of requests and a file of results, joined on `custom_id`."""

from collections import Counter
from typing import Any

from judgebench.data.questions.extracted_text import ExtractedText, extract_text
from judgebench.data.questions.layouts.base import Layout
from judgebench.data.questions.turns import object_in
from judgebench.data.tables.rows import Row, as_text, column_name
from judgebench.messages import worded


class OpenAiBatch(Layout):
    def matches(self, row: Row) -> bool:
        if not any(column_name(header) == "custom_id" for header in row.headers.values()):
            return False
        values = _values(row)
        return isinstance(values.get("body"), dict) or _is_result(values)

    def rewritten(self, rows: list[Row]) -> list[Row]:
        spelled = list(zip(rows, map(_values, rows), strict=True))
        if all(isinstance(values.get("body"), dict) for _, values in spelled):
            return [_request(row, values) for row, values in spelled]
        if not all(_is_result(values) for _, values in spelled):
            return rows
        # A batch has one model, and its failed rows do not name it.
        models = Counter(as_text(_body(values).get("model")) for _, values in spelled)
        model = next((name for name, _ in models.most_common() if name), None)
        return [
            row.rewritten(
                *row.values, question_id=own.get("custom_id"), model=own.get("model") or model, answer=_answer(own)
            )
            for row, own in spelled
        ]


def _values(row: Row) -> dict[str, Any]:
    return {name: object_in(value) for name, value in row.spelled().items()}


def _request(row: Row, values: dict[str, Any]) -> Row:
    body = values["body"]
    asked = body.get("messages") or body.get("input") or body.get("prompt")
    system = {"system": body["instructions"]} if body.get("instructions") else {}
    return row.rewritten(*row.values, question_id=values.get("custom_id"), question=asked, **system)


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
