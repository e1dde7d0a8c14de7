"""Keeps users' and models' text inside its slot of a prompt."""

import re
from collections.abc import Callable
from functools import lru_cache

# What templates mark their slots with: [a heading], 【one】, "### One:", "=== one ===", <|a tag|> or <one>.
_MARKER = re.compile(
    r"^\[[^\[\]\n]+\]$|^【[^】\n]+】$|^#+ [^\n]*\w[^\n]*$|^[=*-]{3,} ?\w[^\n]*$|<\|[^|\n]+\|>|</?\w[\w -]*>",
    re.MULTILINE,
)
_DELIMITERS = "[]【】<>|#=*-: "


@lru_cache(maxsize=256)
def marker_escaper(skeleton: str) -> Callable[[str], str]:
    """Gives a function that turns a prompt's markers into plain words wherever a text holds them.

    `skeleton` is the prompt with empty slots.
    """
    markers = sorted(set(_MARKER.findall(skeleton)), key=len, reverse=True)
    if not markers:
        return lambda text: text
    pattern = re.compile("|".join(re.escape(marker).replace(r"\ ", r"[ \t]+") for marker in markers), re.IGNORECASE)
    return lambda text: pattern.sub(lambda match: f"({match[0].strip(_DELIMITERS)})", text)
