"""Replaces addresses and secrets in overrides with stand-ins, because Hydra prints and saves its overrides.

The real text is kept in the environment, which a launcher's processes inherit.
"""

import os
import re
import secrets
from collections.abc import Sequence

from judgebench.credentials import HIDDEN, bare, bare_command
from judgebench.identity import content_hash

_VARIABLE = "JUDGEBENCH_ADDRESS_"
_STAND_IN = re.compile(r".*#hidden-([0-9A-F]{8})", re.DOTALL)


def hide(url: str) -> str:
    """Gives a stand-in for a URL that holds a password, a key or a query. Any other URL is unchanged."""
    return _stand_in(url, bare(url))


def hide_secret(secret: str) -> str:
    """Gives a stand-in for a secret.

    A little of its hash is shown, so that the jobs of a sweep over it can be told apart.
    """
    return _stand_in(secret, f"{HIDDEN}~{content_hash(secret)[:4]}")


def hide_in_command(words: Sequence[str]) -> list[str]:
    """Replaces each word of a command that holds a secret with a stand-in."""
    return [_stand_in(word, shown) for word, shown in zip(words, bare_command(words), strict=True)]


def without_marks(text: str) -> str:
    """Removes the random suffix from the stand-ins in a text, so that it reads the same in every run."""
    return re.sub(r"#hidden-[0-9A-F]{8}", "", text)


def _stand_in(text: str, shown: str) -> str:
    if shown == text:
        return text
    os.environ[_VARIABLE + (name := secrets.token_hex(4).upper())] = text
    return f"{shown}#hidden-{name}"


def reveal(text: str) -> str:
    """Gives the real text behind a stand-in. Any other text is unchanged."""
    stand_in = _STAND_IN.fullmatch(text)
    return os.environ.get(_VARIABLE + stand_in[1], text) if stand_in else text


def hidden() -> dict[str, str]:
    """Gives the environment variables that hold the real texts."""
    return {name: url for name, url in os.environ.items() if name.startswith(_VARIABLE)}
