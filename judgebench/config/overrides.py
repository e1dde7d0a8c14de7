"""Rewrites what users type into what Hydra's grammar accepts.

Text is "sealed" (percent-encoded behind a prefix) so that neither Hydra nor OmegaConf interprets it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from numbers import Real
from os import PathLike, fspath
from urllib.parse import quote, unquote

from judgebench.config.addresses import hide, hide_in_command, hide_secret, without_marks
from judgebench.config.presets import MODEL_ROLES
from judgebench.credentials import ADDRESS, bare, is_surely_secret, with_bare_addresses
from judgebench.errors import InputError
from judgebench.messages import worded

GROUPS = ("task", "model", "generation", "judge", "language", "benchmark", "experiment", "early_stop")
# Keys, by their last part, whose values are prose: never a list, never interpolated.
PROSE_KEYS = {"question", "system_prompt", "chat_template", "verdict_pattern", "vllm_args", "trace_filter"}
_LIST_KEYS = {
    "model_raters",
    "human_raters",
    "answers",
    "judgments",
    "votes",
    "select.prompts",
    "select.rubrics",
    "select.costs",
    "analyze.releases",
    "train.foreign",
}
_TEXT_KEYS = {
    *PROSE_KEYS,
    *_LIST_KEYS,
    *("questions", "references", "output_dir", "cache_dir", "data_dir", "tracking_uri", "experiment_name", "raters"),
    *(
        "label",
        "system_prompt_file",
        "path",
        "name",
        "base_url",
        "url",
        "version",
        "function",
        "answer_path",
        "context_path",
        *("stream_path", "stream_end", "steps_path", "session_path", "layout"),
        "api_version",
        "revision",
        "prompts",
        "against",
        "critical",
        "math_pairs",
        "store",
        "run",
        "host",
        "rubric",
        "rubrics",
        "costs",
        "examples",
        "before",
        "after",
        "factual_pairs",
        *("releases", "base", "foreign", "teacher", "split", "output"),
    ),
}
SWEEP_FLAGS = ("-m", "--multirun", "hydra.mode=MULTIRUN")
_SEALED, _SEALED_NUMBER = "text%", "text%number~"
_NUMBER = re.compile(r"[-+]?(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)([eE][-+]?\d+)?")
# What Hydra's grammar refuses in a value without quotes, or takes for a sweep.
_NEEDS_QUOTES = re.compile(r"""[,!#&;<=>^`()\[\]{}~'"\n]""")
_OVERRIDE = re.compile(r"(\+{0,2})([^\W\d][\w.@/-]*)=(.*)", re.DOTALL)
_ITEM = re.compile(r"""\s*('[^']*'|"[^"]*"|\[[^\]]*\]|[^,]*)\s*(?:,|$)""", re.DOTALL)
# Inside a list or a dict: a quoted text, or an unquoted address that is a whole value.
_INNER_TEXT = re.compile(r"""'[^']*'|"[^"]*"|(?:^|(?<=[:,\[]))\s*\w[\w+]*://[^\s'",\]}]+(?=\s*(?:[,\]}]|$))""")
_ENTRY = re.compile(r"""([\w-]+)\s*:\s*('[^']*'|"[^"]*"|[^,{}\[\]$\s][^,{}\[\]$]*(?=[,}]))""")
_ADDRESS_KEYS = ("base_url", "tracking_uri")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""", re.DOTALL)


def is_sweep(arguments: Sequence[str]) -> bool:
    return any(flag in arguments for flag in SWEEP_FLAGS)


def for_hydra(argument: str, sweep: bool) -> str:
    """Rewrites one command-line argument as an override that Hydra accepts."""
    override = _OVERRIDE.fullmatch(argument)
    if override is None or re.match(r"hydra[./]", override[2]):
        return argument
    _, key, value = override.groups()
    if key in MODEL_ROLES[1:]:
        return f"model@{key}={_preset_names(value)}"
    if key in GROUPS or "@" in key:
        return f"{key}={_preset_names(value)}"
    for_an_app = re.search(r"\.(headers|extra_paths)\.", key) or (".body." in key and "{{" in value)
    secret = is_surely_secret(key, value) and not (_NUMBER.fullmatch(value) or re.match(r"[{\[]|(true|false)$", value))
    if secret or key.rpartition(".")[2] in _TEXT_KEYS or key.startswith("columns.") or for_an_app:
        if not sweep and key.rpartition(".")[2] in PROSE_KEYS:
            value = value if value == "null" else _seal(value)
        else:
            value = ",".join(_sealed_value(key, item) for item in (_items(value) if sweep else [value]))
    elif key.endswith(".serve"):
        commands = _items(value) if sweep else [value]
        value = ",".join(_typed_command(command) for command in commands)
    elif key == "audit.probes":
        value = re.sub(r"(?<!['\"])\bnull\b", "'null'", value)
    elif not value.isascii() and not re.search(r"['\"]", value):
        value = re.sub(r"[^,\[\]{}:]*[^\x00-\x7f][^,\[\]{}:]*", lambda word: _seal(word[0].strip()), value)
    elif not value.startswith(("[", "{")):
        value = _as_typed(value, sweep)
    value = _ENTRY.sub(partial(_hidden_if_a_secret, key), value) if value.startswith("{") else value
    value = _INNER_TEXT.sub(_hidden_if_an_address, value) if "://" in value else value
    # With "++" a preset need not list a key for it to be set. A typo is caught after composing, with a suggestion.
    return f"++{key}={value}"


class TypedNumber:
    """Remembers how a number was typed, so that a key that takes text gets `1.10` and not `1.1`."""

    text: str

    def __str__(self) -> str:
        return self.text


class _TypedFloat(TypedNumber, float): ...


class _TypedInt(TypedNumber, int): ...


def _number(text: str) -> float:
    return float(text) if re.search(r"[.eE]", text) else int(text)


def _as_typed(value: str, sweep: bool) -> str:
    """Preserves a value as it was typed, since only a plug-in's class knows whether its key takes text."""
    if sweep and all(_NUMBER.fullmatch(item) for item in value.split(",")):
        return ",".join(_as_typed(item, False) for item in value.split(","))
    if _NUMBER.fullmatch(value):
        try:
            return value if str(_number(value)) == value else f"'{_SEALED_NUMBER}{quote(value)}'"
        except ValueError:
            return _seal(value)
    prose = " " in value and not sweep and "${" not in value and not _QUOTED.fullmatch(value)
    return _seal(value) if prose and _NEEDS_QUOTES.search(value) else value


def opened(sealed: str) -> str | float:
    """Gives the text or the number that a sealed value holds."""
    text = unseal(sealed)
    if not sealed.startswith(_SEALED_NUMBER):
        return text
    plain = _number(text)
    number = _TypedInt(plain) if isinstance(plain, int) else _TypedFloat(plain)
    number.text = text
    return number


def from_keys(keys: Mapping[str, object]) -> Iterator[str]:
    """Writes python values as Hydra's overrides. Text stays text, and a dict sets the keys under its own."""
    for key, value in keys.items():
        if isinstance(value, Mapping):
            yield from from_keys({f"{key}.{inner}": item for inner, item in value.items()})
        elif key not in (*GROUPS, *MODEL_ROLES):
            yield f"++{key}={_literal(key, value)}"
        elif isinstance(value, str):
            yield for_hydra(f"{key}={value}", sweep=False)
        elif value is not None:
            raise InputError(worded("group_takes_a_name", key=key, name=type(value).__name__))


def _literal(key: str, value: object) -> str:
    if isinstance(value, str | PathLike):
        return _sealed_text(fspath(value), key)
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{name}:{_literal(f'{key}.{name}', item)}" for name, item in value.items()) + "}"
    if isinstance(value, list | tuple) and key.endswith(".serve"):
        return _sealed_command([str(word) for word in value])
    if isinstance(value, list | tuple):
        return f"[{','.join(_literal(key, item) for item in value)}]"
    if value is None or isinstance(value, Real):
        return "null" if value is None else str(value)
    raise InputError(worded("key_takes_plain_values", key=key, name=type(value).__name__))


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+")


def value_of(override: str) -> str:
    """Gives an override's value in a form that is safe to show: an address has no password."""
    value, name = unseal(override.partition("=")[2].replace("'", "")), key_of(override).rpartition(".")[2]
    value = value if name in _ADDRESS_KEYS else without_marks(value)
    return value if name in PROSE_KEYS else bare(value) if name in _ADDRESS_KEYS else with_bare_addresses(value)


def unseal(text: str) -> str:
    """Decodes every sealed value within a text."""
    return re.sub(
        rf"(?:{_SEALED_NUMBER}|{_SEALED})([\w%.~-]*)", lambda sealed: unquote(sealed[1], errors="surrogateescape"), text
    )


def is_sealed(text: str) -> bool:
    return text.startswith(_SEALED)


def _preset_names(value: str) -> str:
    if not value:
        raise InputError(worded("preset_name_missing"))
    return value if value.isascii() else ",".join(f"'{name}'" for name in value.split(","))


def _items(value: str) -> list[str]:
    return [item.strip() for item in _ITEM.findall(value) if item.strip()]


def _sealed_value(key: str, value: str) -> str:
    if value == "null":
        return value
    if key in _LIST_KEYS and value.startswith("[") and value.endswith("]"):
        return _sealed_list(value)
    return _seal(value, key)


def _sealed_list(value: str) -> str:
    return f"[{','.join(map(_seal, _items(value[1:].removesuffix(']'))))}]"


def _typed_command(value: str) -> str:
    if value.startswith("["):
        words = _items(value[1:].removesuffix("]"))
        return _sealed_command([word[1:-1] if _QUOTED.fullmatch(word) else word for word in words])
    # Anything else but a reference is refused later, and may hold a key too.
    return value if value == "null" or value.startswith("${") else _sealed_command([value])[1:-1]


def _sealed_command(words: Sequence[str]) -> str:
    return f"[{','.join(map(_as_sealed, hide_in_command(words)))}]"


def _hidden_if_an_address(match: re.Match[str]) -> str:
    text = match[0].strip().strip("'\"")
    return _sealed_text(text) if ADDRESS.fullmatch(text) and bare(text) != text and "${" not in text else match[0]


def _hidden_if_a_secret(key: str, entry: re.Match[str]) -> str:
    inner, text = f"{key}.{entry[1]}", entry[2].strip().strip("'\"")
    is_text = not (_NUMBER.fullmatch(text) or text in ("null", "true", "false") or is_sealed(text))
    return f"{entry[1]}:{_sealed_text(text, inner)}" if is_text and is_surely_secret(inner, text) else entry[0]


def _seal(value: str, key: str = "") -> str:
    quoted = _QUOTED.fullmatch(value)
    return _sealed_text(value[1:-1] if quoted else value, key)


def _sealed_text(text: str, key: str = "") -> str:
    if is_surely_secret(key, text):
        return _as_sealed(hide_secret(text))
    return _as_sealed(hide(text) if key.endswith(_ADDRESS_KEYS) or ADDRESS.fullmatch(text) else text)


def _as_sealed(text: str) -> str:
    return f"'{_SEALED}{quote(text, safe='', errors='surrogateescape').replace('~', '%7E')}'"
