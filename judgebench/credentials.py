"""Keeps passwords and keys, and a server's control characters, out of what is shown and stored."""

import os
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import quote, unquote

HIDDEN = "<key>"
ADDRESS = re.compile(r"""\b[a-z][\w+]{0,30}://[^\s'"]+""", re.IGNORECASE)
_ADDRESS_KEY = re.compile(r"(url|uri|address|endpoint)$")
_SECRET_NAME = re.compile(r"key|token|secret|pass|pwd|sig|code|auth", re.IGNORECASE)
_SECRET_VARIABLE = re.compile(r"(^|_)(API)?(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_SHORTEST_SECRET = 8
# A query's value of this length is taken for a key, whatever its name.
_KEY_LENGTH = 16
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_HOST = re.compile(r"(\[[^\]]*\]|[^:]*)(:\d*)?")


def _split(url: str) -> tuple[str, str, str]:
    """The user and password, the bare address, and the query. Unlike urlsplit, it takes any text."""
    scheme, slashes, rest = url.partition("://") if "://" in url else ("", "", url)
    authority = re.split(r"[/?#]", rest, maxsplit=1)[0]
    # A password with an unescaped "/", "?" or "#" runs past what looks like the host.
    sound = not authority or _HOST.fullmatch(authority.rpartition("@")[2])
    user = (authority if sound and scheme.lower().startswith(("http", "sqlite", "file")) else rest).rpartition("@")[0]
    place, _, query = rest.removeprefix(f"{user}@").partition("#")[0].partition("?")
    return user, f"{scheme}{slashes}{place}", query


def bare(url: str) -> str:
    """The address with no user, password or query."""
    return _split(url)[1]


def secrets_in(url: str) -> set[str]:
    """In every form that a server or a library may quote."""
    user, _, query = _split(url)
    name, _, password = user.partition(":")
    found = {password or name}
    if user:
        pair = unquote(f"{name}:{password}")
        found |= {user, b64encode(pair.encode(errors="replace")).decode()}
    for key, _, value in (part.partition("=") for part in query.split("&")):
        if _SECRET_NAME.search(key) or len(value or key) >= _KEY_LENGTH:
            found |= {value or key, f"{key}={value}"}
    return {form for each in found for form in (each, unquote(each), quote(unquote(each), safe="")) if form}


def environment_secrets() -> set[str]:
    """What a user's code may be holding."""
    named = (value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name))
    return {value.strip() for value in named if len(value.strip()) >= _SHORTEST_SECRET}


def masked(text: str, secrets: Iterable[str]) -> str:
    pattern = "|".join(map(re.escape, sorted(secrets, key=len, reverse=True)))
    return re.sub(pattern, HIDDEN, text) if pattern else text


def with_bare_addresses(text: str) -> str:
    return ADDRESS.sub(lambda found: bare(found[0]), text)


def bare_config(value: object, key: str = "") -> object:
    """Settings with a bare address under every key that names one."""
    if isinstance(value, dict):
        return {name: bare_config(item, str(name)) for name, item in value.items()}
    if isinstance(value, list):
        return [bare_config(item, key) for item in value]
    return bare(value) if isinstance(value, str) and _ADDRESS_KEY.search(key) and "${" not in value else value


def printable(text: str) -> str:
    """Lines that cannot control a terminal."""
    return _CONTROL.sub("\ufffd", text)
