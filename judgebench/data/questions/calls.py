"""Reads one call of a tool, or its result, under any framework's names."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from judgebench.data.questions.extracted_text import extract_text
from judgebench.data.questions.turns import object_in
from judgebench.data.questions.unread import unread_keys, without_encoded_data
from judgebench.data.tables.rows import as_text
from judgebench.messages import worded
from judgebench.records import Step, Unread

ARGUMENT_KEYS = ("arguments", "input", "args", "input_parameters", "parameters", "params", "tool_input", "kwargs")
_NAME_KEYS = ("name", "toolName", "tool_name", "tool")
_ID_KEYS = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "toolUseId")
_RESULT_KEYS = ("result", "output", "results", "outputs", "observation")
_ERROR_KEYS = ("error", "errorText")
_BOOKKEEPING_KEYS = re.compile(
    r"(.*_)?(id|ms|at|time|timestamp|duration|latency|seconds)|type|event|index|status|state|step|function|custom"
    r"|caller|created_by|execution|namespace|toolset_name|server_(label|name)|description|reasoning|thought|async_?"
    r"|pending_safety_checks|is_error|providerExecuted|"
    + "|".join((*_NAME_KEYS, *_ID_KEYS, *_RESULT_KEYS, *_ERROR_KEYS))
)
_CALL_TYPE = re.compile(r".*(tool_use|_call)|tool-.+|dynamic-tool")
_RESULT_TYPE = re.compile(r".*(tool_result|_call_output)|tool_search_output|tool-(result|error)")
# These name no tool. Any other type is that of a provider's own tool, such as web_search_call.
_GENERIC_TYPE = re.compile(r"(.*[_-])?(function_call|tool[_-](use|call|invocation)|mcp_call)|dynamic-tool")


class Called(NamedTuple):
    """Records a call of a tool, with the id that its result refers to."""

    step: Step
    id: str | None


class Returned(NamedTuple):
    """Records what a tool gave back."""

    id: str | None
    name: str | None
    text: str
    error: bool


def is_call(part: object) -> bool:
    return isinstance(part, dict) and not is_result(part) and bool(_CALL_TYPE.fullmatch(str(part.get("type"))))


def is_result(part: object) -> bool:
    return isinstance(part, dict) and bool(_RESULT_TYPE.fullmatch(str(part.get("type"))))


def call_events(call: Any) -> Iterator[Called | Unread]:
    """Reads a call, which may hold its own result. Raises ValueError if it names no tool."""
    if not isinstance(call, dict):
        raise ValueError(worded("call_without_name"))
    if call.keys() >= {"tool", "tool_input"} and call.keys() & {"thought", "position"}:
        yield from _dify_calls(call)
        return
    inner = call.get("function") or call.get("custom")
    named = call | inner if isinstance(inner, dict) else call
    name, kind = _first(named, _NAME_KEYS) or (inner if isinstance(inner, str) else None), str(call.get("type"))
    others = {key: value for key, value in named.items() if value is not None and not _BOOKKEEPING_KEYS.fullmatch(key)}
    arguments = _first(named, ARGUMENT_KEYS)
    if not name and is_call(call) and not _GENERIC_TYPE.fullmatch(kind):
        name = kind.removesuffix("_call").removeprefix("tool-")
        arguments, others = arguments or _first(others, ("action", "queries")) or others, {}
    if not isinstance(name, str):
        raise ValueError(worded("call_without_name"))
    has_result = any(call.get(key) is not None for key in _RESULT_KEYS) or _failed(call)
    outcome = result_of(call) if has_result else None
    step = Step(
        name=name,
        arguments=as_text(arguments if arguments is not None else {}) or "{}",
        result=outcome.text if outcome else None,
        error=bool(outcome and outcome.error),
    )
    yield Called(step, call_id(call))
    if others.keys().isdisjoint(ARGUMENT_KEYS):
        # Any of them may be the arguments.
        yield from (Unread(name=key, text=as_text({key: others[key]}) or "", hides="calls") for key in others)
    else:
        yield from (Unread(name=p.name, text=p.text, hides="names") for p in unread_keys(others, ARGUMENT_KEYS))


def calls_within(value: object) -> Iterator[dict[str, Any]]:
    """Finds whatever looks like a call anywhere in a document, apart from its lists of the tools on offer."""
    if isinstance(value, list):
        yield from (call for item in value for call in calls_within(item))
    elif isinstance(value, dict) and is_call(value):
        yield value
    elif isinstance(value, dict):
        for key, part in value.items():
            if key in ("tool_calls", "function_call") and part:
                yield from (call for call in (part if isinstance(part, list) else [part]) if isinstance(call, dict))
            elif key != "tools":
                yield from calls_within(part)


def call_id(call: object) -> str | None:
    return as_text(_first(call, (*_ID_KEYS, "id"))) if isinstance(call, dict) else None


def _dify_calls(thought: dict[str, Any]) -> Iterator[Called]:
    """Reads one of Dify's thoughts, which names its tools as `a;b` and keeps their inputs and results by name."""
    inputs, results = object_in(thought["tool_input"]), object_in(thought.get("observation"))
    for name in filter(None, map(str.strip, str(thought["tool"] or "").split(";"))):
        arguments, result = (
            by_tool.get(name, by_tool) if isinstance(by_tool, dict) else by_tool for by_tool in (inputs, results)
        )
        yield Called(Step(name=name, arguments=as_text(arguments) or "{}", result=_result_text(result) or None), None)


def result_of(record: dict[str, Any]) -> Returned:
    """Reads what a tool gave back. An error keeps its message."""
    content = _first(record, ("content", *_RESULT_KEYS, "response", "tools"), blank_counts=True)
    failed = _failed(record)
    match content:
        case {"type": "text" | "json" | "content" | "error-text" | "error-json" as kind, "value": value}:
            content, failed = value, failed or kind.startswith("error")
        case {"type": str() as kind}:
            failed = failed or kind.endswith("_error")
    error = _first(record, _ERROR_KEYS)
    texts = (_result_text(content), "" if isinstance(error, bool) else as_text(error))
    name = _first(record, _NAME_KEYS)
    return Returned(as_text(_first(record, _ID_KEYS)), as_text(name), "\n".join(filter(None, texts)), failed)


def _failed(record: dict[str, Any]) -> bool:
    flagged = any(record.get(key) for key in (*_ERROR_KEYS, "is_error", "isError"))
    return flagged or record.get("status") in ("error", "failed") or record.get("type") == "tool-error"


def _result_text(content: Any) -> str:
    if isinstance(content, list):
        # Bedrock's blocks of text have no type.
        parts = [
            {"type": "text"} | part if isinstance(part, dict) and [*part] == ["text"] else part for part in content
        ]
        words = extract_text(parts)
        content = content if words.structure else words.text
    return without_encoded_data(as_text(content) or "")


def _first(holder: dict[str, Any], keys: tuple[str, ...], *, blank_counts: bool = False) -> Any:
    absent = (None,) if blank_counts else (None, "")
    return next((holder[key] for key in keys if holder.get(key) not in absent), None)
