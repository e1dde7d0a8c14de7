"""Hydra prints and saves its overrides, so it gets a stand-in for an address that holds a password or a key.

The address itself waits in the environment, which a launcher's processes inherit.
"""

import os
import re
import secrets

from judgebench.credentials import bare

_VARIABLE = "JUDGEBENCH_ADDRESS_"
_STAND_IN = re.compile(r".*#hidden-([0-9A-F]{8})", re.DOTALL)


def hide(url: str) -> str:
    if bare(url) == url:
        return url
    os.environ[_VARIABLE + (name := secrets.token_hex(4).upper())] = url
    return f"{bare(url)}#hidden-{name}"


def reveal(text: str) -> str:
    stand_in = _STAND_IN.fullmatch(text)
    return os.environ.get(_VARIABLE + stand_in[1], text) if stand_in else text


def hidden() -> dict[str, str]:
    return {name: url for name, url in os.environ.items() if name.startswith(_VARIABLE)}
