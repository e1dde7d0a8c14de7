"""Tells when two names may be one tool's, so that a mistyped or renamed tool is never taken for an absent one."""

import json
import re
from collections.abc import Collection
from difflib import get_close_matches

import regex

from judgebench.data.questions.turns import list_in, object_in
from judgebench.data.tables.rows import column_name

_NAMESPACE = re.compile(r"\.|__|[:/]")
# Where a dispatcher's arguments name the tool that it is to run.
_NAMING_KEY = re.compile(r"name|tool|function|action|command|operation|method", re.IGNORECASE)


def offered_tools(cell: str | None) -> set[str]:
    """Gives the names in a log's list of `tools`, as any framework writes it."""
    names: set[str] = set()
    for tool in list_in(cell) or ():
        match tool:
            case {"functionDeclarations": list() as several} | {"type": "namespace", "tools": list() as several}:
                names |= offered_tools(json.dumps(several))
            case {"type": "mcp" | "mcp_toolset" | "tool_search"}:
                # A server's tools are not listed here, so any name may be one.
                return set()
            case {"function": {"name": name}} | {"custom": {"name": name}} | {"toolSpec": {"name": name}}:
                names.add(str(name))
            case {"name": name} | {"type": name} | (str() as name):
                names.add(str(name))
    return names


def is_same_tool(name: str, called: str) -> bool:
    """Whether a call is of this tool, perhaps in another case or under a namespace such as `functions.`."""
    return name == called or _letters(name) in (_letters(called), _letters(_NAMESPACE.split(called)[-1]))


def is_near(name: str, other: str) -> bool:
    """Whether the other name is one typo away, or is this one with a word added, such as `_v2`."""
    ours, theirs = _letters(name), _letters(_NAMESPACE.split(other)[-1])
    if len(ours) > 5 and regex.fullmatch(f"(?:{ours}){{e<=1}}", theirs):
        return True
    if len(ours) > 5 and any(ours[:n] + ours[n + 1] + ours[n] + ours[n + 2 :] == theirs for n in range(len(ours) - 1)):
        return True
    words, others = column_name(name).split("_"), column_name(other).split("_")
    return f"_{'_'.join(words)}_" in f"_{'_'.join(others)}_" and (len(words) > 1 or len(others) == 2)


def is_mentioned(name: str, text: str) -> bool:
    return name in text or any(is_same_tool(name, word) for word in re.findall(r"[\w.-]+", text))


def is_dispatched(name: str, arguments: object) -> bool:
    """Whether a call's arguments name the tool as one to run."""
    match object_in(arguments):
        case dict() as given:
            named = (value for key, value in given.items() if isinstance(value, str) and _NAMING_KEY.search(key))
            return any(is_same_tool(name, each) for each in named) or is_dispatched(name, [*given.values()])
        case list() as items:
            return any(is_dispatched(name, item) for item in items)
    return False


def nearest(name: str, known: Collection[str]) -> str:
    by_letters = {_letters(each): each for each in sorted(known)}
    return by_letters[get_close_matches(_letters(name), by_letters, 1, 0)[0]]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", column_name(name))
