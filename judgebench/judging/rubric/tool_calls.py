"""Compares a bot's calls of tools with the expected ones. Arguments are compared as JSON values."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple

import regex

from judgebench.data.questions.calls import ARGUMENT_KEYS, Called, call_events
from judgebench.data.questions.turns import list_in, object_in
from judgebench.data.tables.rows import column_name
from judgebench.messages import Phrases, worded
from judgebench.records import Mark, Step

Match = Literal["exact", "in_order", "includes"]
_ANY = object()
_LONGEST_VALUE = 200
_NAMESPACE = re.compile(r"\.|__|[:/]")
# Where a dispatcher's arguments name the tool that it is to run.
_NAMING_KEY = re.compile(r"name|tool|function|action|command|operation|method", re.IGNORECASE)


class ToolCall(NamedTuple):
    name: str
    arguments: Any

    def accepts(self, made: "ToolCall") -> bool:
        return self.name == made.name and (self.arguments is _ANY or not _difference(self.arguments, made.arguments))

    def __str__(self) -> str:
        return self.name if self.arguments is _ANY else f"{self.name} {_written(self.arguments)}"


def made_call(step: Step) -> ToolCall:
    try:
        return ToolCall(step.name, json.loads(step.arguments))
    except ValueError:
        return ToolCall(step.name, step.arguments)


def expected_call(item: str) -> ToolCall:
    """Reads an expected call from a tool's name, or from a JSON object with `name` and perhaps `arguments`.

    It raises ValueError for anything else.
    """
    if not any(character in item for character in " ,、{}[]()"):
        return ToolCall(item, _ANY)
    try:
        written = json.loads(item)
        (called,) = (event for event in call_events(written) if isinstance(event, Called))
        call = made_call(called.step)
    except ValueError:
        raise ValueError(worded("expected_call_unreadable", item=item[:80])) from None
    keys = written.get("function", written).keys() - {"name", "id", "type"}
    if keys - {*ARGUMENT_KEYS} or (not keys and "id" in written):
        # A mistyped `arguments`, or an argument beside the name, would accept any.
        raise ValueError(worded("expected_call_unreadable", item=item[:80]))
    return call if keys else ToolCall(call.name, _ANY)


def mark_calls(expected: Sequence[ToolCall], made: Sequence[ToolCall], match: Match, say: Phrases) -> Mark:
    """Marks the calls that were made, and says how they first differ from the expected ones."""
    # The places of the calls, under the key of an exact call and under that of any call of the tool.
    places: dict[object, deque[int]] = defaultdict(deque)
    for place, call in enumerate(made):
        places[call.name, _hashable(call.arguments)].append(place)
        places[call.name, _ANY].append(place)
    if match != "in_order":
        # A call that accepts any arguments must not take one that another needs.
        expected = sorted(expected, key=lambda call: call.arguments is _ANY)
    taken, missing, earliest = set[int](), [], 0
    for call in expected:
        free = places[call.name, _hashable(call.arguments)]
        while free and (free[0] in taken or free[0] < earliest):
            free.popleft()
        if free:
            taken.add(free[0])
            earliest = free[0] if match == "in_order" else 0
        else:
            missing.append(call)
    left = [call for place, call in enumerate(made) if place not in taken and place >= earliest]
    if missing:
        return _why_missing(missing[0], made, left, match, say)
    return failed_by("call_unexpected", left[0], say) if left and match == "exact" else Mark(True)


def failed_by(code: str, call: ToolCall, say: Phrases) -> Mark:
    """Gives a failed mark that blames this call, with the message that `code` names."""
    return Mark(False, reason=say(code, call=call), finding=(code, call.name))


def _hashable(value: Any) -> object:
    """Gives a key that two JSON values share only if they have no `_difference`."""
    if isinstance(value, dict):
        return frozenset((key, _hashable(part)) for key, part in value.items())
    if isinstance(value, list):
        return "list", *map(_hashable, value)
    return ("bool", value) if isinstance(value, bool) else value


def _why_missing(
    call: ToolCall, made: Sequence[ToolCall], left: Sequence[ToolCall], match: Match, say: Phrases
) -> Mark:
    if match == "in_order" and any(map(call.accepts, made)):
        return failed_by("call_out_of_order", call, say)
    for other in left:
        if other.name == call.name and (difference := _difference(call.arguments, other.arguments)):
            path, wanted, actual = difference
            path = path.lstrip(".") or "arguments"
            reason = say("call_differs", name=call.name, path=path, wanted=wanted, given=actual)
            return Mark(False, reason=reason, finding=("call_differs", call.name, re.split(r"[.[]", path)[0]))
    return failed_by("call_missing", call, say)


def _difference(wanted: Any, actual: Any, path: str = "") -> tuple[str, str, str] | None:
    """Finds the first place where two JSON values differ, and what each has there.

    The number 1 equals 1.0, but neither equals true.
    """
    if isinstance(wanted, dict) and isinstance(actual, dict):
        parts = [(wanted.get(key, _ANY), actual.get(key, _ANY), f"{path}.{key}") for key in wanted | actual]
    elif isinstance(wanted, list) and isinstance(actual, list) and len(wanted) == len(actual):
        parts = [(one, other, f"{path}[{n}]") for n, (one, other) in enumerate(zip(wanted, actual, strict=True))]
    elif wanted == actual and isinstance(wanted, bool) == isinstance(actual, bool):
        return None
    else:
        return path, _written(wanted), _written(actual)
    return next(filter(None, (_difference(*part) for part in parts)), None)


def _written(value: Any) -> str:
    text = "-" if value is _ANY else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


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
        case dict() as by_key:
            named = (value for key, value in by_key.items() if isinstance(value, str) and _NAMING_KEY.search(key))
            return any(is_same_tool(name, tool) for tool in named) or is_dispatched(name, [*by_key.values()])
        case list() as items:
            return any(is_dispatched(name, item) for item in items)
    return False


def nearest(name: str, known: Collection[str]) -> str:
    """Gives the known tool whose name is most like this one."""
    by_letters = {_letters(tool): tool for tool in sorted(known)}
    return by_letters[get_close_matches(_letters(name), by_letters, 1, 0)[0]]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", column_name(name))
