"""The text inside one value: bare, a message, a message's parts or a server's whole response."""

from typing import Any, NamedTuple

from judgebench.data.tables.rows import as_text
from judgebench.messages import worded
from judgebench.records import Step

_ROLES = ("system", "developer", "user", "assistant", "model", "tool", "function")
_BESIDE_CONTENT = {"content", "token_len", "type", "reasoning_content", "reasoning", "tool_calls", "refusal"}
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal", "message")
_REASONING_PARTS = ("thinking", "redacted_thinking", "reasoning")
_TOOL_PARTS = ("tool_use", "tool_call", "function_call")
_MEDIA_PARTS = ("image", "image_url", "input_image", "audio", "input_audio", "video", "file", "input_file", "document")
_PARTS = (*_TEXT_PARTS, *_REASONING_PARTS, *_TOOL_PARTS, *_MEDIA_PARTS, "tool_result")


class ExtractedText(NamedTuple):
    text: str | None
    # Why there is no text, where the file tells.
    cause: str | None = None
    cut_off: bool = False
    # A list or object that is no known wrapper, and so is kept as its JSON text.
    structure: bool = False
    # Of an assistant's turn in a log, as `Answer` has them.
    steps: tuple[Step, ...] | None = None
    closing: str | None = None


def extract_text(value: Any) -> ExtractedText:
    if isinstance(value, ExtractedText):
        return value
    if isinstance(value, dict):
        if (choice := _first_choice(value)) is not None:
            return from_choice(choice)
        if value.get("object") == "response" and isinstance(value.get("output"), list):
            return _from_parts(value["output"])._replace(cut_off=value.get("status") == "incomplete")
        if str(value.get("role")).strip().lower() in _ROLES and value.keys() & {"content", "tool_calls"}:
            return _from_message(value)
        # An answer may itself be an object with a `content`, such as an article with its title.
        if "content" in value and value.keys() <= _BESIDE_CONTENT:
            return _from_message(value)
    if isinstance(value, list) and value and all(map(_is_part, value)):
        return _from_parts(value)
    return ExtractedText(as_text(value), structure=isinstance(value, list | dict))


def from_choice(choice: dict[str, Any]) -> ExtractedText:
    ending = choice.get("finish_reason")
    if ending in ("error", "abort", "content_filter"):
        return ExtractedText(None, worded("answer_ended_badly", ending=ending))
    extracted = extract_text(choice.get("message", choice.get("text")))
    return extracted._replace(cut_off=ending in ("length", "model_length"))


def _first_choice(value: dict[str, Any]) -> dict[str, Any] | None:
    match value.get("choices"):
        case [{"message": dict()} | {"finish_reason": _} as choice, *_]:
            return dict(choice)
    return None


def _from_message(message: dict[str, Any]) -> ExtractedText:
    extracted = extract_text(message.get("content") or message.get("refusal") or message.get("content"))
    if extracted.text and extracted.text.strip():
        return extracted
    if message.get("tool_calls") or message.get("function_call"):
        return ExtractedText(None, worded("answer_only_tool_call"))
    return (
        ExtractedText(None, worded("answer_only_reasoning"))
        if message.get("reasoning_content") or message.get("reasoning")
        else extracted
    )


def _is_part(part: object) -> bool:
    return isinstance(part, dict) and part.get("type") in _PARTS


def _from_parts(parts: list[Any]) -> ExtractedText:
    kinds = [part.get("type") if isinstance(part, dict) else None for part in parts]
    texts = [
        extract_text(part.get("text") or part.get("refusal") or part.get("content")).text or ""
        if kind in _TEXT_PARTS
        else f"[{kind}]"
        for part, kind in zip(parts, kinds, strict=True)
        if kind not in _REASONING_PARTS
    ]
    if not texts:
        return ExtractedText(None, worded("answer_only_reasoning") if parts else None)
    if all(kind in _TOOL_PARTS + _REASONING_PARTS for kind in kinds):
        return ExtractedText(None, worded("answer_only_tool_call"))
    return ExtractedText("\n".join(texts))
