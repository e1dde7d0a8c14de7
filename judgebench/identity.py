"""Computes content hashes, and the names that keep different players or raters apart."""

import hashlib
import json
import re
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Iterable

from judgebench.records import Traits

_LONGEST_SHOWN = 24


def content_hash(value: object) -> str:
    """Gives a stable hash of plain JSON.

    Anything else is a TypeError, so no stored hash follows the shape of a class.
    """
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class RecordText(str):
    """Spells a record as stored hashes do. Inside another record it stands without quotes."""

    def __repr__(self) -> str:
        return str(self)


def record_text(name: str, record: object, fields: Iterable[str], **nested: object) -> RecordText:
    """Writes `Name(field=value, ...)` with just these fields. `nested` gives the values that are records themselves."""
    values = (f"{field}={nested.get(field, getattr(record, field))!r}" for field in fields)
    return RecordText(f"{name}({', '.join(values)})")


def foreign_text(value: object) -> str:
    """Gives the text of a path, or of a value of a user's plug-in. Our own records must have their fields listed."""
    if type(value).__module__.startswith("judgebench."):
        raise TypeError(type(value))
    return str(value)


def plain_json(value: object, text_of: Callable[[object], str] = foreign_text) -> object:
    """Gives settings as `content_hash` takes them: whatever JSON cannot hold becomes text."""
    if isinstance(value, dict):
        return {key: plain_json(item, text_of) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_json(item, text_of) for item in value]
    return value if isinstance(value, str | int | float | None) else text_of(value)


def new_run_name() -> str:
    return f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(2)}"


def by_number(name: object) -> str:
    """Gives a sort key by which job 10 comes after job 2."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name))


def short_trait(text: str) -> str:
    """Gives a short text as it is, and a long one as its start and a hash, so that different texts still differ."""
    if len(text) <= _LONGEST_SHOWN and text.isprintable():
        return text
    return f"{' '.join(text.split())[:16]}~{content_hash(text)[:6]}"


def distinct_names(members: Iterable[tuple[str, Traits]]) -> Callable[[str, Traits], str]:
    """Gives a function that adds the differing traits to each name that several members share."""
    variants: dict[str, list[Traits]] = defaultdict(list)
    for name, traits in members:
        if traits and traits not in variants[name]:
            variants[name].append(traits)
    differing = {
        name: sorted({key for traits in seen for key in traits if any(t.get(key) != traits[key] for t in seen)})
        for name, seen in variants.items()
    }

    def rename(name: str, traits: Traits) -> str:
        if not traits or not differing.get(name):
            return name
        shown = ", ".join(f"{key}={short_trait(traits.get(key, 'none'))}" for key in differing[name])
        return f"{name} ({shown})"

    return rename
