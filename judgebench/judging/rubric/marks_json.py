"""The JSON in which a judge marks a rubric's criteria: its schema, and how it is read."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import json_repair

from judgebench.judging.rubric.criterion import Criterion
from judgebench.records import Mark, without_thinking

_PASSED = dict.fromkeys(("pass", "true", "yes", "○", "〇", "◯", "合格"), True)
_PASSED |= dict.fromkeys(("fail", "false", "no", "×", "✕", "✗", "不合格"), False)
_OPENING = re.compile(r"""\{\s*(?:["']|\d+\s*:)""")
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}]', re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)", re.DOTALL)


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def marks_schema(criteria: Sequence[Criterion]) -> str:
    """Gives the JSON schema of a reply that marks these criteria.

    The reason comes first, so that the mark follows from it.
    """

    def entry(criterion: Criterion) -> dict[str, Any]:
        scaled = criterion.scale and {"type": "integer", "enum": list(criterion.steps)}
        return _object({"reason": {"type": "string"}, "mark": scaled or {"type": "string", "enum": ["pass", "fail"]}})

    return json.dumps(_object({str(number): entry(criterion) for number, criterion in enumerate(criteria, 1)}))


def read_marks(reply: str, criteria: Sequence[Criterion]) -> list[Mark | None]:
    """Reads the marks from the last JSON object that marks any of the criteria. Each is readable or not on its own."""
    keys = [(str(number), criterion.name) for number, criterion in enumerate(criteria, 1)]
    marks: dict[str, Any] = next(
        (
            candidate
            for candidate in reversed(_objects(without_thinking(reply)))
            if any({*key} & candidate.keys() for key in keys)
        ),
        {},
    )
    return [
        _mark(marks.get(number, marks.get(name)), criterion)
        for (number, name), criterion in zip(keys, criteria, strict=True)
    ]


def _objects(text: str) -> list[dict[str, Any]]:
    objects: list[dict[str, Any]] = []
    end = 0
    for opening in _OPENING.finditer(text):
        if opening.start() >= end:
            closed = _closing(text, opening.start())
            value = _parsed(text[opening.start() : closed]) if closed else None
            # An object before a broken one may be only a quotation, and a cut one may have lost part of its mark.
            objects = [*objects, value] if isinstance(value, dict) else []
            end = closed or len(text)
    return objects


def _closing(text: str, start: int) -> int | None:
    depth = 0
    for token in _STRING_OR_BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if not depth:
            return token.end()
    return None


def _parsed(text: str) -> object:
    # A writer who left one backslash bare, as in \(x\), meant \times and \frac as they stand too.
    escapes = _ESCAPE.findall(text)
    if any(not re.fullmatch(r'\\(["\\/bfnrt]|u[0-9a-fA-F]{4})', escape) for escape in escapes):
        text = _ESCAPE.sub(lambda e: e[0] if e[0][1] in '"\\/n' or len(e[0]) > 2 else "\\" + e[0], text)
    try:
        return json.loads(text, strict=False)
    except ValueError:
        pass
    except RecursionError:
        return None
    # The lenient reader mends the structure. It would also reword strings, so it sees only stand-ins for them.
    strings: list[str] = []

    def set_aside(token: re.Match[str]) -> str:
        if token[0] in "{}":
            return token[0]
        strings.append(json.loads(token[0], strict=False))
        return f'"\ue000{len(strings) - 1}"'

    try:
        return _restored(json_repair.loads(_STRING_OR_BRACE.sub(set_aside, text)), strings)
    except (ValueError, RecursionError):
        return None


def _restored(value: Any, strings: Sequence[str]) -> Any:
    if isinstance(value, dict):
        return {_restored(key, strings): _restored(part, strings) for key, part in value.items()}
    return re.sub(r"\ue000(\d+)", lambda match: strings[int(match[1])], value) if isinstance(value, str) else value


def _mark(entry: object, criterion: Criterion) -> Mark | None:
    details = entry if isinstance(entry, dict) else {"mark": entry}
    written = unicodedata.normalize("NFKC", str(details.get("mark"))).strip().lower()
    reason = str(details.get("reason") or "") or None
    if criterion.scale is None:
        return Mark(_PASSED[written], reason=reason) if written in _PASSED else None
    if re.fullmatch(r"\d+(\.\d+)?", written) and criterion.scale[0] <= float(written) <= criterion.scale[1]:
        return Mark(criterion.rule.passes(float(written)), float(written), reason)
    return None
