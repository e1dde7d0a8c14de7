"""Keeps keys out of what a server or an app sends back."""

import re
from collections.abc import Collection

from judgebench.credentials import HIDDEN, masked, printable

_LONGEST_MESSAGE = 300


def redacted(text: str, secrets: Collection[str]) -> str:
    """One short, printable line with no key in it. Servers echo keys, whole or with the middle starred out."""
    text = masked(text, secrets)[: 10 * _LONGEST_MESSAGE]
    text = printable(" ".join(re.sub(r"\bsk-[\w*.-]{4,}|[\w-]+\*{3,}[\w-]*", HIDDEN, text).split()))
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + "…"
