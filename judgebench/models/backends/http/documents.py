"""JSON going out, with its slots filled."""

import re
from collections.abc import Mapping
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


def without_slot(template: Any, slot: str) -> Any:
    """Without the keys whose text holds the slot."""
    if isinstance(template, dict):
        kept = {key: part for key, part in template.items() if not (isinstance(part, str) and slot in slots_in(part))}
        return {key: without_slot(part, slot) for key, part in kept.items()}
    return [without_slot(part, slot) for part in template] if isinstance(template, list) else template
