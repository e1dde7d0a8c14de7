"""The JSON in which a judge marks a rubric's criteria: its schema, and how it is read."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from judgebench.judging.rubric import Criterion
from judgebench.records import Mark, without_thinking

_PASSED = dict.fromkeys(("pass", "true", "yes", "○", "〇", "◯", "合格"), True)
_PASSED |= dict.fromkeys(("fail", "false", "no", "×", "✕", "✗", "不合格"), False)


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def marks_schema(criteria: Sequence[Criterion]) -> str:
    """The reason comes first, so that the mark follows from it."""

    def entry(criterion: Criterion) -> dict[str, Any]:
        scaled = criterion.scale and {"type": "integer", "enum": list(criterion.steps)}
        return _object({"reason": {"type": "string"}, "mark": scaled or {"type": "string", "enum": ["pass", "fail"]}})

    return json.dumps(_object({str(number): entry(criterion) for number, criterion in enumerate(criteria, 1)}))


def read_marks(reply: str, criteria: Sequence[Criterion]) -> list[Mark | None]:
    """From the last JSON object that marks any of them. Each criterion is readable or not on its own."""
    keys = [(str(number), criterion.name) for number, criterion in enumerate(criteria, 1)]
    marks: dict[str, Any] = next(
        (found for found in reversed(_objects(without_thinking(reply))) if any({*key} & found.keys() for key in keys)),
        {},
    )
    return [
        _mark(marks.get(number, marks.get(name)), criterion)
        for (number, name), criterion in zip(keys, criteria, strict=True)
    ]


def _objects(text: str) -> list[dict[str, Any]]:
    decoder = json.JSONDecoder(strict=False)
    found: list[dict[str, Any]] = []
    end = 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() >= end:
            try:
                value, end = decoder.raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                # An object before a broken one may be only a quotation.
                found = []
                continue
            found.append(value)
    return found


def _mark(entry: object, criterion: Criterion) -> Mark | None:
    details = entry if isinstance(entry, dict) else {"mark": entry}
    written = unicodedata.normalize("NFKC", str(details.get("mark"))).strip().lower()
    reason = str(details.get("reason") or "") or None
    if criterion.scale is None:
        return Mark(_PASSED[written], reason=reason) if written in _PASSED else None
    if re.fullmatch(r"\d+(\.\d+)?", written) and criterion.scale[0] <= float(written) <= criterion.scale[1]:
        return Mark(criterion.rule.passes(float(written)), float(written), reason)
    return None
