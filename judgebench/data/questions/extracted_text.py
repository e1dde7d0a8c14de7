"""Extracts the text inside one value: bare, a message, a message's parts or a server's whole response."""

from typing import Any, NamedTuple

from judgebench.data.tables.rows import as_text
from judgebench.messages import worded
from judgebench.records import Step, Unread

_ROLES = ("system", "developer", "user", "assistant", "model", "tool", "function")
_BESIDE_CONTENT = {"content", "token_len", "type", "reasoning_content", "reasoning", "tool_calls", "refusal"}
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal", "message", "search_result", "text-plain")
_REASONING_PARTS = ("thinking", "redacted_thinking", "reasoning")
_TOOL_PARTS = ("tool_use", "tool_call", "function_call")
_MEDIA_PARTS = ("image", "image_url", "input_image", "audio", "input_audio", "video", "file", "input_file", "document")
_FAILED_ENDINGS: tuple[str, ...] = (
    "error",
    "abort",
    "failed",
    "cancelled",
    "stopped",
    "content_filter",
    "guardrail_intervened",
    "safety",
)
_FAILED_ENDINGS += ("refusal", "malformed", "recitation", "prohibited", "blocklist", "spii", "schema_enforcement")
# A reply that was saved before it had ended.
UNFINISHED = ("in_progress", "queued")
_FAILED_ENDINGS += UNFINISHED
_CUT_ENDINGS = (
    "length",
    "model_length",
    "max_tokens",
    "max_output_tokens",
    "model_context_window_exceeded",
    "incomplete",
)
_PARTS = (*_TEXT_PARTS, *_REASONING_PARTS, *_TOOL_PARTS, *_MEDIA_PARTS, "tool_result")


class ExtractedText(NamedTuple):
    """Holds the text of a value, with what the value says about how that text ended."""

    text: str | None
    # Why there is no text, where the file tells.
    cause: str | None = None
    cut_off: bool = False
    # A list or object that is no known wrapper, and so is kept as its JSON text.
    structure: bool = False
    # These three are set for an assistant's turn in a log, and mean what they do in `Answer`.
    steps: tuple[Step, ...] | None = None
    closing: str | None = None
    unread: tuple[Unread, ...] = ()


def extract_text(value: Any) -> ExtractedText:
    """Gives the text inside a value. A list or object that is no known wrapper becomes its JSON text."""
    if isinstance(value, ExtractedText):
        return value
    if isinstance(value, dict):
        if (choice := _first_choice(value)) is not None:
            return from_choice(choice)
        if value.get("object") == "response" and isinstance(value.get("output"), list):
            return with_ending(_from_parts(value["output"]), ending_of(value))
        if str(value.get("role")).strip().lower() in _ROLES and value.keys() & {"content", "tool_calls"}:
            return with_ending(_from_message(value), ending_of(value))
        # An answer may itself be an object with a `content`, such as an article with its title.
        if "content" in value and value.keys() <= _BESIDE_CONTENT:
            return _from_message(value)
    if isinstance(value, list) and value and all(map(_is_part, value)):
        return _from_parts(value)
    return ExtractedText(as_text(value), structure=isinstance(value, list | dict))


def from_choice(choice: dict[str, Any]) -> ExtractedText:
    return with_ending(extract_text(choice.get("message", choice.get("text"))), ending_of(choice))


def ending_of(holder: dict[str, Any]) -> str | None:
    """Gives the reason why a reply ended early, as a message, a choice or a response states it."""
    holders = [source for source in (holder, holder.get("response_metadata")) if isinstance(source, dict)]
    details = [source["incomplete_details"] for source in holders if isinstance(source.get("incomplete_details"), dict)]
    keys = ("finish_reason", "finishReason", "stop_reason", "stopReason", "status")
    stated = [*(source.get("reason") for source in details), *(source.get(key) for source in holders for key in keys)]
    # Gemini adds a cause after a colon, and the AI SDK writes a hyphen.
    reasons = (value.partition(":")[0].lower().replace("-", "_") for value in stated if isinstance(value, str))
    return next((reason for reason in reasons if reason.startswith((*_FAILED_ENDINGS, *_CUT_ENDINGS))), None)


def with_ending(words: ExtractedText, ending: str | None) -> ExtractedText:
    """Makes a reply that a filter or an error ended a failure, and marks one that ran out of room as cut off."""
    if ending and ending.startswith(_FAILED_ENDINGS):
        return words._replace(text=None, cause=worded("answer_ended_badly", ending=ending))
    return words._replace(cut_off=True) if ending else words


def _first_choice(value: dict[str, Any]) -> dict[str, Any] | None:
    match value.get("choices"):
        case [{"message": dict()} | {"finish_reason": _} as choice, *_]:
            return dict(choice)
    return None


def _from_message(message: dict[str, Any]) -> ExtractedText:
    extracted = extract_text(message.get("content") or message.get("refusal") or message.get("content"))
    if message.get("content") and isinstance(refusal := message.get("refusal"), str) and refusal:
        return extracted._replace(text="\n\n".join(filter(None, [extracted.text, refusal])))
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


def is_words(part: object) -> bool:
    """Whether a part of a message is a text that can be read, or a picture or the like."""
    if not isinstance(part, dict):
        return False
    holds_text = any(part.get(key) is not None for key in ("text", "refusal", "content", "value"))
    return part.get("type") in _MEDIA_PARTS or (part.get("type") in _TEXT_PARTS and holds_text)


def _from_parts(parts: list[Any]) -> ExtractedText:
    kinds = [part.get("type") if isinstance(part, dict) else None for part in parts]
    texts = [
        extract_text(part.get("text") or part.get("refusal") or part.get("content") or part.get("value")).text or ""
        if kind in _TEXT_PARTS
        else f"[{kind}]"
        for part, kind in zip(parts, kinds, strict=True)
        if kind not in _REASONING_PARTS
    ]
    if not texts:
        return ExtractedText(None, worded("answer_only_reasoning") if parts else None)
    if all(kind in _TOOL_PARTS + _REASONING_PARTS for kind in kinds):
        return ExtractedText(None, worded("answer_only_tool_call"))
    # Citations split a sentence into blocks.
    is_cited = any(isinstance(part, dict) and isinstance(part.get("citations"), list) for part in parts)
    return ExtractedText(("" if is_cited else "\n").join(texts))
