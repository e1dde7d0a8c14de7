"""The JSON in which a judge marks a rubric's criteria: its schema, and how it is read."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from judgebench.judging.forms import FACTS, Verdict
from judgebench.judging.rubric import Criterion
from judgebench.records import without_thinking

_PASSED = dict.fromkeys(("pass", "true", "yes", "○", "〇", "◯", "合格"), True)
_PASSED |= dict.fromkeys(("fail", "false", "no", "×", "✕", "✗", "不合格"), False)


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _steps(scale: tuple[int, int]) -> range:
    return range(scale[0], scale[1] + 1)


def marks_schema(criteria: Sequence[Criterion]) -> str:
    """The reason comes first, so that the mark follows from it."""

    def entry(criterion: Criterion) -> dict[str, Any]:
        scaled = criterion.scale and {"type": "integer", "enum": list(_steps(criterion.scale))}
        return _object({"reason": {"type": "string"}, "mark": scaled or {"type": "string", "enum": ["pass", "fail"]}})

    return json.dumps(_object({str(number): entry(criterion) for number, criterion in enumerate(criteria, 1)}))


def mark_symbols(criterion: Criterion) -> tuple[str, ...]:
    return tuple(map(str, _steps(criterion.scale))) if criterion.scale else FACTS.symbols


def mark_from_chances(criterion: Criterion, chances: Mapping[str, float]) -> Verdict:
    if criterion.scale is None:
        return FACTS.from_chances(chances)
    score = round(sum(float(symbol) * chance for symbol, chance in chances.items()), 9)
    return {"score": score, "passed": criterion.rule.passes(score)}


def read_marks(reply: str, criteria: Sequence[Criterion]) -> list[Verdict | None]:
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


def _mark(entry: object, criterion: Criterion) -> Verdict | None:
    details = entry if isinstance(entry, dict) else {"mark": entry}
    written = unicodedata.normalize("NFKC", str(details.get("mark"))).strip().lower()
    reason = {"reason": str(details.get("reason") or "") or None}
    if criterion.scale is None:
        return {"passed": _PASSED[written], **reason} if written in _PASSED else None
    if re.fullmatch(r"\d+(\.\d+)?", written) and criterion.scale[0] <= float(written) <= criterion.scale[1]:
        return {"score": float(written), "passed": criterion.rule.passes(float(written)), **reason}
    return None
