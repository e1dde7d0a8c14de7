"""Fills the slots of the JSON that goes to an app, and finds values in what comes back, by their paths."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import jsonpath

from judgebench.data.questions.calls import call_id, calls_within
from judgebench.data.questions.unread import names_in, unread
from judgebench.data.tables.rows import as_text
from judgebench.messages import worded
from judgebench.records import Unread

# A descent, a filter, a quoted name, a slice or a union. Without one, a name may hold any character.
_BEYOND_PLAIN = re.compile(r"""\.\.|\[\s*[?'"]|\[[-\d\s]*[:,][-\d\s:,]*\]""")
_OPENING_FILTER = re.compile(r"\$?\[\s*\?")
_STOP_REASON = re.compile(r'"(?:stop|finish)_reason":\s*"(\w+)"')
_SLOT = re.compile(r"\{\{\s*(.*?)\s*\}\}")


def check_path(path: str) -> None:
    if _BEYOND_PLAIN.search(path):
        try:
            _compiled(path)
        except jsonpath.JSONPathError as error:
            raise ValueError(worded("path_malformed", path=path, cause=str(error).partition("\n")[0])) from None


def has_filter(path: str) -> bool:
    return bool(re.search(r"\[\s*\?", path))


def at_path(document: object, path: str) -> object:
    """Gives the one value at a path, or a list of several. Raises LookupError where the path leads nowhere."""
    if not _BEYOND_PLAIN.search(path):
        return _at_plain_path(document, re.findall(r"[^.\[\]]+", path.removeprefix("$")))
    if not (matches := _matches(document, path)):
        raise LookupError(path)
    return matches[0] if len(matches) == 1 else matches


def in_event(event: object, path: str) -> object:
    """Gives the value at a path in a stream's event, or None.

    A filter at the start of the path tests the event itself, and not its members.
    """
    with suppress(LookupError):
        return at_path([event] if _OPENING_FILTER.match(path) else event, path)
    return None


@lru_cache(maxsize=256)
def _compiled(path: str) -> Any:
    root = "" if path.startswith("$") else "$" if path.startswith((".", "[")) else "$."
    return jsonpath.compile(root + path, strict=True)


def _matches(document: object, path: str) -> list[object]:
    # The library would parse a text as JSON.
    return _compiled(path).findall(document) if isinstance(document, dict | list) else []


def _at_plain_path(value: object, names: list[str]) -> object:
    """Follows a path of plain names.

    Each `*` gives a list, of one item too, from the items that have the rest of the path.
    """
    star = names.index("*") if "*" in names else len(names)
    if star:
        value = _matches(value, "".join(map(_selector, names[:star])))[0]
    if star == len(names):
        return value
    if not isinstance(value, dict | list):
        raise LookupError(names)
    matches = []
    for item in _matches(value, "[*]"):
        with suppress(LookupError):
            matches.append(_at_plain_path(item, names[star + 1 :]))
    if value and not matches:
        raise LookupError(names)
    return [match for match in matches if match is not None]


def _selector(name: str) -> str:
    """Writes one name as a JSONPath selector. A number is a place in a list, or a key of an object."""
    index = f",{int(name)}" if re.fullmatch(r"-?\d{1,15}", name) else ""
    return f"[{json.dumps(name, ensure_ascii=False)}{index}]"


def slots_in(template: object) -> set[str]:
    if isinstance(template, dict | list):
        parts = template.values() if isinstance(template, dict) else template
        return {slot for part in parts for slot in slots_in(part)}
    return set(_SLOT.findall(template)) if isinstance(template, str) else set()


def filled(template: Any, values: Mapping[str, object]) -> Any:
    """Fills a template's slots, in one pass and inside values only, so that no text can add a key or name a slot."""
    if isinstance(template, dict):
        return {key: filled(part, values) for key, part in template.items()}
    if isinstance(template, list):
        return [filled(part, values) for part in template]
    if not isinstance(template, str):
        return template
    if (first := _SLOT.match(template)) and first[0] == template:
        return values[first[1]]
    return _SLOT.sub(lambda slot: str(values[slot[1]]), template)


def without_slot(template: Any, slot: str) -> Any:
    """Gives a template without the keys whose text holds the slot."""
    if isinstance(template, dict):
        kept = {key: part for key, part in template.items() if not (isinstance(part, str) and slot in slots_in(part))}
        return {key: without_slot(part, slot) for key, part in kept.items()}
    return [without_slot(part, slot) for part in template] if isinstance(template, list) else template


def stop_reason(text: str) -> str:
    """Gives the reason why a model stopped, as some JSON text states it, or "" if it states none."""
    return stop[1] if (stop := _STOP_REASON.search(text)) else ""


def unread_parts(documents: list[object], answer: object, steps: object) -> tuple[Unread, ...]:
    """Lists the tool calls and names in an app's reply that were not read as its answer or steps.

    A call is listed if its id, or failing that its name, is not in `steps`, and so is a stop for a call where `steps`
    has none. Names that are in `documents`, but in neither `answer` nor `steps`, make one further entry.
    """
    chosen, parts = as_text(steps) or "", []
    for call in calls_within(documents):
        known_by = call.get("id") or call_id(call) or call.get("name")
        if known_by and json.dumps(known_by, ensure_ascii=False) not in chosen:
            parts.append(unread(worded("call_outside_path"), call, "calls"))
    reasons = (stop_reason(as_text(document) or "") for document in documents)
    if not steps and any(reason.startswith(("tool", "function")) for reason in reasons):
        parts.append(unread(worded("call_outside_path"), "finish_reason", "calls"))
    if names := names_in(documents) - names_in([answer, steps]):
        parts.append(unread(worded("rest_of_reply"), " ".join(sorted(names)), "names"))
    return tuple(parts)
