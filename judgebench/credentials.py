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
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]{1,19}|[A-Z]{1,20}")
# A step of a URL's path, or a value, that is taken for a key whatever it is called.
_KEY_LIKE = re.compile(
    r"sk-[\w-]{8,}|(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{16,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
)
_SECRET_FIELD = re.compile(
    rf"(?:^|[._-]|(?-i:(?<=[a-z])(?=[A-Z])))(?:{_SECRET_WORD}|authorization|cookie|signature|session(?:[_-]?id)?)$",
    re.IGNORECASE,
)
_SENT_AS_GIVEN = re.compile(r"(?:^|\.)(?:extra_body|body|headers)\.")
_HEADER = re.compile(r"(?:^|\.)headers\.")
_PLAIN_HEADER = re.compile(r"\.(?:accept[\w-]*|content-type|user-agent)$", re.IGNORECASE)
# The values that a config took from the environment.
FROM_ENVIRONMENT: set[str] = set()
_HOST = re.compile(r"(\[[^\]]*\]|[^:]*)(:\d*)?")


def _split(url: str) -> tuple[str, str, str]:
    """Splits a URL into its user and password, its bare address, and its query. Unlike urlsplit, it takes any text."""
    scheme, slashes, rest = url.partition("://") if "://" in url else ("", "", url)
    authority = re.split(r"[/?#]", rest, maxsplit=1)[0]
    # A password with an unescaped "/", "?" or "#" runs past what looks like the host.
    sound = not authority or _HOST.fullmatch(authority.rpartition("@")[2])
    user = (authority if sound and scheme.lower().startswith(("http", "sqlite", "file")) else rest).rpartition("@")[0]
    place, _, query = rest.removeprefix(f"{user}@").partition("#")[0].partition("?")
    return user, f"{scheme}{slashes}{place}", query


def bare(url: str) -> str:
    """Gives the address with no user, password or query, and with no key in its path."""
    address = _split(url)[1]
    return masked(address, _keys_in_path(address))


def _keys_in_path(address: str) -> set[str]:
    steps = address.split("/")[3:] if address.lower().startswith("http") else []
    held = maskable_secrets(environment_secrets()) if steps else []
    return {step for step in steps if _KEY_LIKE.search(step) or any(secret in step for secret in held)}


def hidden_url_parts(url: str) -> list[object]:
    """Gives what may choose the server though `bare` leaves it out: the user, keys in the path, and the query."""
    user, address, query = _split(url)
    name, has_password, _ = user.partition(":")
    # A key that is changed reaches the same server.
    choices = sorted(part for part in query.split("&") if part and not _SECRET_FIELD.search(part.partition("=")[0]))
    return [*[name] * bool(has_password and name), *sorted(_keys_in_path(address)), *choices]


def secrets_in(url: str) -> set[str]:
    """Gives the secrets in a URL, in every form that a server or a library may quote."""
    user, address, query = _split(url)
    name, _, password = user.partition(":")
    secrets = {password or name, *_keys_in_path(address)}
    if user:
        pair = unquote(f"{name}:{password}")
        secrets |= {user, b64encode(pair.encode(errors="replace")).decode()}
    for key, _, value in (part.partition("=") for part in query.split("&")):
        if _SECRET_NAME.search(key) or len(value or key) >= _KEY_LENGTH:
            secrets |= {value or key, f"{key}={value}"}
    return {form for secret in secrets for form in (secret, unquote(secret), quote(unquote(secret), safe="")) if form}


def environment_secrets() -> set[str]:
    """Gives the values of the environment variables that are named like keys, which a user's code may hold."""
    named = (value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name))
    return {value.strip() for value in named if len(value.strip()) >= _SHORTEST_SECRET}


def maskable_secrets(secrets: Iterable[str]) -> list[str]:
    """Keeps the secrets that are masked in a reply, longest first. A short one or a plain word may be innocent."""
    keys = (secret for secret in secrets if len(secret) >= _SHORTEST_SECRET and not _PLAIN_WORD.fullmatch(secret))
    return sorted(keys, key=len, reverse=True)


def masked(text: str, secrets: Iterable[str], marker: str = HIDDEN) -> str:
    """Replaces each secret, also where it is written with the escapes of JSON or of a URL."""
    spelling = _any_spelling if "\\" in text or "%" in text else re.escape
    pattern = "|".join("".join(map(spelling, secret)) for secret in sorted(secrets, key=len, reverse=True))
    return re.sub(pattern, marker, text) if pattern else text


def masked_in_part(text: str, secrets: Iterable[str]) -> str:
    """Masks every stretch of a secret too, for a text that may quote one cut short."""
    pieces = {secret[at : at + _SHORTEST_SECRET] for secret in secrets for at in range(len(secret))}
    starts = (at for at in range(len(text) - _SHORTEST_SECRET + 1) if text[at : at + _SHORTEST_SECRET] in pieces)
    hidden = {place for at in starts for place in range(at, at + _SHORTEST_SECRET)}
    return "".join(HIDDEN * (at - 1 not in hidden) if at in hidden else char for at, char in enumerate(text))


def _any_spelling(character: str) -> str:
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    percent = "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
    forms = ["(?i:" + "".join(f"{_BACKSLASHES}u{unit}" for unit in units) + f"|{percent})"]
    if character in _SHORT_ESCAPES:
        forms.append(_BACKSLASHES + re.escape(_SHORT_ESCAPES[character]))
    return f"(?:{'|'.join(forms)}|{re.escape(character)})"


def command_secrets(words: Sequence[str]) -> set[str]:
    """Gives the secrets in a command's variables, options and addresses."""
    in_addresses = {secret for word in words for address in ADDRESS.findall(word) for secret in secrets_in(address)}
    return in_addresses | {value for word in words for value in _values_in(word)} | set(_after_options(words).values())


def bare_command(words: Sequence[str]) -> list[str]:
    """Gives a command's words with their secrets hidden."""

    def hidden(match: re.Match[str]) -> str:
        return match[0].removesuffix(match["value"]) + HIDDEN

    whole = _after_options(words)
    return [
        HIDDEN if place in whole else with_bare_addresses(_given_in(word).sub(hidden, word))
        for place, word in enumerate(words)
    ]


def _given_in(word: str) -> re.Pattern[str]:
    # A word with a port among its spaces is a shell's script. In any other, the value runs to the end.
    return _GIVEN_IN_A_SCRIPT if "{port}" in word or not _GIVEN_AS_A_WORD.match(word) else _GIVEN_AS_A_WORD


def _values_in(word: str) -> list[str]:
    return [value for match in _given_in(word).finditer(word) if (value := match["value"].strip("'\""))]


def _after_options(words: Sequence[str]) -> dict[int, str]:
    values: dict[int, str] = {}
    option = ""
    for place, word in enumerate(words):
        if option and word and not word.startswith("--"):
            values[place] = word
            # vLLM takes several keys in a row.
            option = option if option == "--api-key" and "{port}" not in "".join(words[place + 1 : place + 2]) else ""
        else:
            option = word if re.fullmatch(_SECRET_OPTION, word, re.IGNORECASE) else ""
    return values


def with_bare_addresses(text: str) -> str:
    """Removes the user, password, query and any key from every address in a text."""
    return ADDRESS.sub(lambda match: bare(match[0]), text)


def is_secret_setting(key: str, value: str) -> bool:
    """Whether a value that is sent as the user gave it, under a dotted key such as `model.body.token`, is a secret."""
    if not _SENT_AS_GIVEN.search(key) or "{{" in value or "${" in value:
        return False
    if _HEADER.search(key):
        return not _PLAIN_HEADER.search(key)
    # A model's own tokens, such as an `eos_token`, start with a bracket.
    named = _SECRET_FIELD.search(key) and not value.startswith(("<", "["))
    return bool(named or value.startswith("sk-") or value in FROM_ENVIRONMENT)


def secret_settings(values: object, key: str) -> set[str]:
    """Gives the secrets among nested settings."""
    if isinstance(values, dict):
        return {secret for name, item in values.items() for secret in secret_settings(item, f"{key}.{name}")}
    if isinstance(values, list):
        return {secret for item in values for secret in secret_settings(item, key)}
    return {values} if isinstance(values, str) and is_surely_secret(key, values) else set()


def is_surely_secret(key: str, value: str) -> bool:
    """Whether a setting is a secret, where a header counts only if its name or its value looks like a key's."""
    key_like = _SECRET_FIELD.search(key) or _KEY_LIKE.search(value) or value in FROM_ENVIRONMENT
    return is_secret_setting(key, value) and bool(key_like or not _HEADER.search(key))


def bare_yaml(text: str) -> str:
    """Masks the secret settings in a config that has been printed as YAML."""
    path: dict[int, str] = {}
    lines, hidden_below = [], None
    for line in with_bare_addresses(text).splitlines(keepends=True):
        if hidden_below is not None and line.startswith(" " * (hidden_below + 1)):
            continue
        hidden_below = None
        if entry := re.fullmatch(r"([ -]*)([\w.-]+):(?: (.*))?\n?", line):
            depth = len(entry[1])
            path = {level: name for level, name in path.items() if level < depth} | {depth: entry[2]}
            if entry[3] not in (None, "null", "{}", "[]") and is_secret_setting(".".join(path.values()), entry[3]):
                line, hidden_below = f"{entry[1]}{entry[2]}: {HIDDEN}\n", depth
        lines.append(line)
    return masked("".join(lines), maskable_secrets(environment_secrets()))


def bare_config(value: object, key: str = "") -> object:
    """Gives settings that are fit to store: with bare addresses, and no key in a command, a body or a header."""
    if isinstance(value, dict):
        return {name: bare_config(item, f"{key}.{name}") for name, item in value.items()}
    if isinstance(value, list) and key.endswith(("serve", "vllm_args")):
        words = [str(word) for word in value]
        return value if bare_command(words) == words else bare_command(words)
    if isinstance(value, list):
        return [bare_config(item, key) for item in value]
    if not isinstance(value, str) or "${" in value:
        return value
    if is_secret_setting(key, value):
        return HIDDEN
    value = bare(value) if _ADDRESS_KEY.search(key) else value
    return masked(value, maskable_secrets(FROM_ENVIRONMENT & environment_secrets())) if FROM_ENVIRONMENT else value


def printable(text: str) -> str:
    """Replaces the characters that could control a terminal. Line breaks and tabs stay."""
    return _CONTROL.sub("\ufffd", text)
