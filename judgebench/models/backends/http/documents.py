"""JSON going out, with its slots filled, and JSON coming back, read by paths."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_SLOT = re.compile(r"\{\{\s*(.*?)\s*\}\}")


def slots_in(template: object) -> set[str]:
    if isinstance(template, dict | list):
        parts = template.values() if isinstance(template, dict) else template
        return {slot for part in parts for slot in slots_in(part)}
    return set(_SLOT.findall(template)) if isinstance(template, str) else set()


def filled(template: Any, values: Mapping[str, object]) -> Any:
    """In one pass and inside values only, so that no text can add a key or name a slot."""
    if isinstance(template, dict):
        return {key: filled(part, values) for key, part in template.items()}
    if isinstance(template, list):
        return [filled(part, values) for part in template]
    if not isinstance(template, str):
        return template
    if (first := _SLOT.match(template)) and first[0] == template:
        return values[first[1]]
    return _SLOT.sub(lambda slot: str(values[slot[1]]), template)


def at_path(document: object, path: str) -> object:
    """As in `choices[0].text` or `sources[*].text`. Raises LookupError where the path leads nowhere."""
    return _followed(document, re.findall(r"[^.\[\]]+", path.removeprefix("$")))


def _followed(value: object, steps: list[str]) -> object:
    if not steps:
        return value
    step, *rest = steps
    if isinstance(value, dict):
        return _followed(value[step], rest)
    if isinstance(value, list) and step == "*":
        return _in_each(value, rest)
    if isinstance(value, list) and re.fullmatch(r"-?\d+", step):
        return _followed(value[int(step)], rest)
    raise LookupError(step)


def _in_each(items: list[object], steps: list[str]) -> list[object]:
    """From the items that have it."""
    found = []
    for item in items:
        with suppress(LookupError):
            found.append(_followed(item, steps))
    if items and not found:
        raise LookupError(steps)
    return [value for value in found if value is not None]
