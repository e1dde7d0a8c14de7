"""Who is who: content hashes, and names that keep different players or raters apart."""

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
    """A stable hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def new_run_name() -> str:
    return f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(2)}"


def by_number(name: object) -> str:
    """A sort key by which job 10 comes after job 2."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name))


def short_trait(text: str) -> str:
    """The text if it is short, else its start and a hash: still different for different texts."""
    if len(text) <= _LONGEST_SHOWN and text.isprintable():
        return text
    return f"{' '.join(text.split())[:16]}~{content_hash(text)[:6]}"


def distinct_names(members: Iterable[tuple[str, Traits]]) -> Callable[[str, Traits], str]:
    """A renaming that adds the differing traits to each name that several members share."""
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
