"""Keeps passwords and keys, and a server's control characters, out of what is shown and stored."""

import os
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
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
# JSON inside JSON doubles each backslash.
_BACKSLASHES = r"\\{1,7}"
_SHORT_ESCAPES = {"/": "/", '"': '"', "'": "'", "\\": "\\", "\n": "n", "\r": "r", "\t": "t"}
_SECRET_WORD = r"(?:(?:api)?keys?|token|secret|password|passwd|pass|pwd|pat|auth|credentials?)"
_SECRET_OPTION = rf"(?:--(?:[a-z0-9]+[-_])*{_SECRET_WORD}|-hft)"
_SECRET_SETTING = (
    rf"(?:{_SECRET_OPTION}|(?:[a-z0-9]+_)*(?:[a-z0-9]*(?:token|password|secret)|{_SECRET_WORD})(?:_\w+)?)="
)
_GIVEN_AS_A_WORD = re.compile(rf"\A{_SECRET_SETTING}(?P<value>.+)", re.IGNORECASE | re.DOTALL)
_GIVEN_IN_A_SCRIPT = re.compile(
    rf"""(?<![\w?&-])(?:{_SECRET_SETTING}|{_SECRET_OPTION}\s+)(?P<value>"[^"]*"|'[^']*'|\S+)""", re.IGNORECASE
)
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
    """Also where a secret is written with the escapes of JSON or of a URL."""
    spelling = _any_spelling if "\\" in text or "%" in text else re.escape
    pattern = "|".join("".join(map(spelling, secret)) for secret in sorted(secrets, key=len, reverse=True))
    return re.sub(pattern, HIDDEN, text) if pattern else text


def _any_spelling(character: str) -> str:
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    percent = "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
    forms = ["(?i:" + "".join(f"{_BACKSLASHES}u{unit}" for unit in units) + f"|{percent})"]
    if character in _SHORT_ESCAPES:
        forms.append(_BACKSLASHES + re.escape(_SHORT_ESCAPES[character]))
    return f"(?:{'|'.join(forms)}|{re.escape(character)})"


def command_secrets(words: Sequence[str]) -> set[str]:
    """What a command's variables, options and addresses give as keys."""
    found = {secret for word in words for address in ADDRESS.findall(word) for secret in secrets_in(address)}
    return found | {value for word in words for value in _values_in(word)} | set(_after_options(words).values())


def bare_command(words: Sequence[str]) -> list[str]:
    def hidden(given: re.Match[str]) -> str:
        return given[0].removesuffix(given["value"]) + HIDDEN

    whole = _after_options(words)
    return [
        HIDDEN if place in whole else with_bare_addresses(_given_in(word).sub(hidden, word))
        for place, word in enumerate(words)
    ]


def _given_in(word: str) -> re.Pattern[str]:
    # A word with a port among its spaces is a shell's script. In any other, the value runs to the end.
    return _GIVEN_IN_A_SCRIPT if "{port}" in word or not _GIVEN_AS_A_WORD.match(word) else _GIVEN_AS_A_WORD


def _values_in(word: str) -> list[str]:
    return [value for given in _given_in(word).finditer(word) if (value := given["value"].strip("'\""))]


def _after_options(words: Sequence[str]) -> dict[int, str]:
    found: dict[int, str] = {}
    option = ""
    for place, word in enumerate(words):
        if option and word and not word.startswith("--"):
            found[place] = word
            # vLLM takes several keys in a row.
            option = option if option == "--api-key" and "{port}" not in "".join(words[place + 1 : place + 2]) else ""
        else:
            option = word if re.fullmatch(_SECRET_OPTION, word, re.IGNORECASE) else ""
    return found


def with_bare_addresses(text: str) -> str:
    return ADDRESS.sub(lambda found: bare(found[0]), text)


def bare_config(value: object, key: str = "") -> object:
    """Settings with a bare address under every key that names one, and no key in a server's command."""
    if isinstance(value, dict):
        return {name: bare_config(item, str(name)) for name, item in value.items()}
    if isinstance(value, list) and key in ("serve", "vllm_args"):
        words = [str(word) for word in value]
        return value if bare_command(words) == words else bare_command(words)
    if isinstance(value, list):
        return [bare_config(item, key) for item in value]
    return bare(value) if isinstance(value, str) and _ADDRESS_KEY.search(key) and "${" not in value else value


def printable(text: str) -> str:
    """Lines that cannot control a terminal."""
    return _CONTROL.sub("\ufffd", text)
