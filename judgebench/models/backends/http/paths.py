"""Finds values in an app's JSON, by JSONPath or by a plain path such as `choices.0.text`."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

import jsonpath

from judgebench.messages import worded

# A descent, a filter, a quoted name, a slice or a union. Without one, a name may hold any character.
_BEYOND_PLAIN = re.compile(r"""\.\.|\[\s*[?'"]|\[[-\d\s]*[:,][-\d\s:,]*\]""")
_OPENING_FILTER = re.compile(r"\$?\[\s*\?")


def check_path(path: str) -> None:
    if _BEYOND_PLAIN.search(path):
        try:
            _compiled(path)
        except jsonpath.JSONPathError as error:
            raise ValueError(worded("path_malformed", path=path, cause=str(error).partition("\n")[0])) from None


def has_filter(path: str) -> bool:
    return bool(re.search(r"\[\s*\?", path))


def at_path(document: object, path: str) -> object:
    """The one match, or a list of several. Raises LookupError where the path leads nowhere."""
    if not _BEYOND_PLAIN.search(path):
        return _at_plain_path(document, re.findall(r"[^.\[\]]+", path.removeprefix("$")))
    if not (found := _matches(document, path)):
        raise LookupError(path)
    return found[0] if len(found) == 1 else found


def in_event(event: object, path: str) -> object:
    """None where there is nothing. A filter at the start of the path tests the event itself, and not its members."""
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
    """Each `*` gives a list, of one item too, from the items that have the rest of the path."""
    star = names.index("*") if "*" in names else len(names)
    if star:
        value = _matches(value, "".join(map(_selector, names[:star])))[0]
    if star == len(names):
        return value
    if not isinstance(value, dict | list):
        raise LookupError(names)
    found = []
    for item in _matches(value, "[*]"):
        with suppress(LookupError):
            found.append(_at_plain_path(item, names[star + 1 :]))
    if value and not found:
        raise LookupError(names)
    return [each for each in found if each is not None]


def _selector(name: str) -> str:
    """A number is a place in a list, or a key of an object."""
    index = f",{int(name)}" if re.fullmatch(r"-?\d{1,15}", name) else ""
    return f"[{json.dumps(name, ensure_ascii=False)}{index}]"
