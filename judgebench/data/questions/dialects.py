"""Turns a message, as any framework writes it, into events. Each part is read, known to be bookkeeping, or unread."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from judgebench.data.questions.calls import Called, Returned, call_events, call_id, is_call, is_result, result_of
from judgebench.data.questions.extracted_text import ExtractedText, ending_of, extract_text, is_words
from judgebench.data.questions.turns import object_in
from judgebench.data.questions.unread import calls_in_text, unread, unread_keys
from judgebench.messages import worded
from judgebench.records import Unread

_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "gpt", "chatgpt", "bing", "bard", "model", "bot"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "function_response", "ipython"), "tool"),
}
_LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "function")
# Items and blocks that hold neither words nor calls.
_BOOKKEEPING_TYPES = (
    *("reasoning", "reasoning_deadline", "thinking", "redacted_thinking", "compaction", "current_time_reminder"),
    *("mcp_list_tools", "mcp_tool_listing", "additional_tools", "configuration_update", "mcp_approval_response"),
    *("container_upload", "fallback", "step-start", "source", "source-url", "source-document"),
)
_BOOKKEEPING_KEYS = {
    *("id", "type", "role", "name", "model", "status", "phase", "example", "usage", "usage_metadata", "logprobs"),
    *("annotations", "citations", "cache_control", "container", "context_management", "diagnostics"),
    *("reasoning", "reasoning_content", "reasoning_details", "thinking", "thinking_blocks", "response_metadata"),
    *("finish_reason", "stop_reason", "stop_sequence", "stop_details", "content", "refusal", "parts"),
}
_LISTED_CALLS = ("tool_calls", "invalid_tool_calls", "function_call", "toolInvocations")
# Bedrock and Gemini name a block's kind by its one key.
_KEYED_BLOCKS = {
    **dict.fromkeys(("toolUse", "functionCall", "function_call", "toolInvocation"), "tool_use"),
    **dict.fromkeys(("toolResult", "functionResponse", "function_response"), "tool_result"),
    **dict.fromkeys(("reasoningContent", "cachePoint"), "reasoning"),
    **dict.fromkeys(("image", "document", "video", "inlineData", "inline_data", "fileData", "file_data"), "file"),
}


class Said(NamedTuple):
    """Records the words of one message, and who said them."""

    role: str
    words: ExtractedText
    # Whether it is one chunk of a streamed message, which may end in mid-word.
    is_chunk: bool = False


class Ended(NamedTuple):
    """Marks the end of one of the assistant's messages, with the server's reason for it if it gave one."""

    reason: str | None


Event = Said | Ended | Called | Returned | Unread


def role_of(message: Any) -> str | None:
    """Gives system, user, assistant or tool, whatever the framework calls it. None if this is no message."""
    message = _unwrapped(message)
    return _ROLES.get(str(message.get("role")).strip().lower()) if isinstance(message, dict) else None


def is_chat(value: object) -> bool:
    """Whether it is a list of messages in which a user speaks."""
    return isinstance(value, list) and any(
        role_of(message) == "user" and _unwrapped(message).keys() & {"content", "parts"} for message in value
    )


def response_messages(answer: Any) -> list[Any] | None:
    """Gives the messages in a server's whole response, or in a list of items. None for any other answer."""
    match answer:
        case {"choices": [{"message": dict() as message} as choice, *others]}:
            first = {"role": "assistant"} | message | {"finish_reason": choice.get("finish_reason")}
            # Nothing tells which choice the user saw, so the others stay as an unread part.
            return [first, {"type": "choices", "choices": others}] if others else [first]
        case {"output": list() as items} if answer.get("object") == "response" or response_messages(items):
            reason = (answer.get("incomplete_details") or {}).get("reason") or answer.get("status")
            ending = {"role": "assistant", "content": "", "finish_reason": reason}
            return items if reason in (None, "completed") else [*items, ending]
        case {"output": {"message": dict() as message}}:
            return [message | {"finish_reason": answer.get("stopReason")}]
        case dict() if role_of(answer):
            return [answer]
        case [dict(), *_] if any(role_of(item) or _is_item(item) for item in answer):
            return list(answer)
    return None


def _is_item(item: object) -> bool:
    return is_call(item) and isinstance(item, dict) and str(item.get("type")).endswith("_call")


def events_of(message: Any) -> Iterator[Event]:
    """Gives what one message or item says and does. Raises ValueError if it is neither."""
    message = _unwrapped(message)
    if not isinstance(message, dict):
        raise ValueError(worded("message_incomplete"))
    role = role_of(message)
    if message.get("type") in _BOOKKEEPING_TYPES:
        return
    if role is None and "role" in message:
        raise ValueError(worded("role_unknown", role=str(message["role"])[:40]))
    if role is None and not isinstance(message.get("type"), str):
        raise ValueError(worded("message_incomplete"))
    parts = [*map(_typed, _listed(message.get("parts")) or _listed(message.get("content")))]
    if role is None:
        yield from _block_events(message)
    elif role == "tool" and not any(map(is_result, parts)):
        yield result_of(message)
    else:
        yield from _message_events(message, "user" if role == "tool" else role, parts)


def _unwrapped(message: Any) -> Any:
    """Takes a message out of LangChain's or ShareGPT's wrapping, and gives it a `role` and a `content`."""
    match message:
        case {"lc": _, "id": [*_, str() as kind], "kwargs": dict() as inner}:
            return _unwrapped(inner | {"type": kind})
        case {"type": str() as kind, "data": {"content": _} as inner} if _langchain_role(kind):
            return _unwrapped(inner | {"type": kind})
        case {"type": str() as kind, "content": _} if "role" not in message and _langchain_role(kind):
            return {"role": _langchain_role(kind)} | message
        case {"type": "message", "content": _} if "role" not in message:
            return {"role": "assistant"} | message
        case {"from": "function_call", "value": call, **rest}:
            return rest | {"role": "assistant", "tool_calls": object_in(call)}
        case {"from": role, "value": content, **rest}:
            return {"role": role, "content": content} | rest
    return message


def _langchain_role(kind: str) -> str | None:
    name = kind.removesuffix("Chunk").removesuffix("Message").lower()
    return name if name in _LANGCHAIN_TYPES else None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _typed(part: Any) -> Any:
    """Gives a part of a message a `type`, where its framework leaves that out."""
    if not isinstance(part, dict):
        return {"type": "text", "text": part} if isinstance(part, str) else part
    filled = {key: value for key, value in part.items() if value is not None}
    if key := next((key for key in _KEYED_BLOCKS if isinstance(filled.get(key), dict)), None):
        if filled.get("type") in (None, "tool-invocation"):
            return filled[key] | {"type": _KEYED_BLOCKS[key]}
    elif (
        "type" not in filled
        and "text" in filled
        and filled.keys() <= {"text", "thought", "thoughtSignature", "thought_signature"}
    ):
        return {"type": "reasoning" if filled.get("thought") else "text", "text": filled["text"]}
    return part


def _message_events(message: dict[str, Any], role: str, parts: list[Any]) -> Iterator[Event]:
    extra = message.get("additional_kwargs")
    # LangChain keeps a provider's own keys apart, and may repeat the calls there.
    top_level = message | {"additional_kwargs": None}
    holders = [top_level, *([extra] if isinstance(extra, dict) else [])]
    events = list(_content_events(message, role, parts))
    for calls in (holder[key] for holder in holders for key in _LISTED_CALLS if holder.get(key)):
        known = {event.id for event in events if isinstance(event, Called)} - {None}
        calls = object_in(calls)
        for call in calls if isinstance(calls, list) else [calls]:
            if call_id(call) not in known:
                events += call_events(object_in(call))
    yield from events
    if role != "assistant":
        return
    yield from (part for event in events if isinstance(event, Said) for part in calls_in_text(event.words.text))
    yield Ended(ending_of(message))
    stop = message.get("finish_reason") or message.get("stop_reason")
    if stop in ("tool_calls", "function_call", "tool_use") and not any(isinstance(event, Called) for event in events):
        yield unread("finish_reason", stop, "calls")
    for holder in holders:
        yield from unread_keys(holder, {*_BOOKKEEPING_KEYS, *_LISTED_CALLS})
    for block in filter(is_words, parts):
        yield from unread_keys(block, {*_BOOKKEEPING_KEYS, "text", "value", "source", str(block["type"])})


def _content_events(message: dict[str, Any], role: str, parts: list[Any]) -> Iterator[Event]:
    content, is_chunk = message.get("content"), str(message.get("type")).endswith("Chunk")
    if not any(is_words(part) or _is_known(part) for part in parts):
        # An answer may itself be JSON, and is then judged as that text.
        words = extract_text(
            {"role": role, "content": content or message.get("parts") or content} | _refusal_and_reasoning(message)
        )
        yield Said(role, words, is_chunk)
        if words.structure and role == "assistant":
            yield unread("content", content or parts, "calls")
        return
    if isinstance(content, str) and content and not any(map(is_words, parts)):
        parts = [*parts, _typed(content)]
    parts = [part for part in parts if not (isinstance(part, dict) and part.get("type") in _BOOKKEEPING_TYPES)]
    if not parts and role == "assistant":
        yield Said(role, ExtractedText(None, worded("answer_only_reasoning")))
    for are_words, run in groupby(parts, is_words):
        if are_words:
            yield Said(role, extract_text(list(run)), is_chunk)
        else:
            yield from (event for part in run for event in _block_events(part))
    if message.get("refusal"):
        yield Said(role, extract_text(message["refusal"]))


def _refusal_and_reasoning(message: dict[str, Any]) -> dict[str, Any]:
    return {key: message[key] for key in ("refusal", "reasoning", "reasoning_content") if key in message}


def _is_known(part: object) -> bool:
    return is_call(part) or is_result(part) or (isinstance(part, dict) and part.get("type") in _BOOKKEEPING_TYPES)


def _block_events(block: Any) -> Iterator[Event]:
    kind = block.get("type") if isinstance(block, dict) else None
    if is_result(block):
        yield result_of(block)
    elif is_call(block):
        yield from call_events(block)
    elif kind == "mcp_approval_request":
        # If it was approved, the call follows as an item of its own.
        yield unread(kind, block, "names")
    elif kind not in _BOOKKEEPING_TYPES:
        yield unread(str(kind or next(iter(block), "") if isinstance(block, dict) else "content"), block, "anything")
