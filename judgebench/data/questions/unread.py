"""Keeps what a reader did not understand, so that no check takes it for absent."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from judgebench.data.tables.rows import as_text
from judgebench.records import Hidden, Unread

# A data URL, the value of a key for encoded data, or a long run that no language has.
_ENCODED = re.compile(
    r"data:[\w/+.-]+;base64,[\w+/=-]+"
    r"|(?:(?<=\"encrypted_content\": \")|(?<=\"encrypted_index\": \")|(?<=\"data\": \"))[\w+/=-]{100,}"
    r"|(?<![\w+/-])(?=[\w+/-]{0,200}[A-Z])(?=[\w+/-]{0,200}[a-z\d])[\w+/-]{1000,}=*",
    re.ASCII,
)
# How open models write a call, where no server has taken it out of their text.
_CALL_IN_TEXT = re.compile(
    r"<\|?(tool|function)_?(calls?|use)\b|<function=|\[TOOL_CALLS\]|<\|python_tag\|>|to=functions\."
)
# The user's own labels and a provider's bookkeeping, whose keys nobody can list.
_METADATA = re.compile(r"meta|provider_?(data|options|specific_fields)|usage|timing|feedback|extras", re.IGNORECASE)


def without_encoded_data(text: str) -> str:
    """Replaces each run of base64 or similar data with a note of its length."""
    return _ENCODED.sub(lambda match: f"[{len(match[0])} encoded characters]", text)


def unread(name: str, value: object, hides: Hidden) -> Unread:
    return Unread(name=name, text=without_encoded_data(as_text(value) or ""), hides=hides)


def unread_keys(holder: Mapping[str, Any], known: Collection[str]) -> Iterator[Unread]:
    """Gives the other keys that hold anything. A list or an object may be calls, and a text may name one."""
    for key, value in holder.items():
        if key not in known and value and isinstance(value, str | list | dict):
            is_plain = isinstance(value, str) and not value.lstrip().startswith(("{", "["))
            yield unread(key, {key: value}, "names" if is_plain or _METADATA.search(key) else "calls")


def calls_in_text(text: str | None) -> Iterator[Unread]:
    """Finds a call of a tool that a model wrote into its text, and gives it as an unread part."""
    if match := _CALL_IN_TEXT.search(text or ""):
        yield unread(match[0], match.string[match.start() :], "calls")


def names_in(value: object) -> set[str]:
    """Gives the words in a document that could name a tool, apart from its lists of the tools on offer."""
    if isinstance(value, dict):
        offered = value.get("type") in ("mcp_list_tools", "mcp_tool_listing")
        kept = (part for key, part in value.items() if not (offered or (key == "tools" and isinstance(part, list))))
        return {name for part in kept for name in names_in(part)}
    if isinstance(value, list):
        return {name for part in value for name in names_in(part)}
    return set(re.findall(r"[^\W\d][\w-]{1,80}", without_encoded_data(value))) if isinstance(value, str) else set()
