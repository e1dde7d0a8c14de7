"""Reads the body of an app's reply, up to a limit on its size."""

import re
from collections.abc import AsyncIterator
from typing import Any

from judgebench.data.questions.extracted_text import UNFINISHED, ExtractedText, ending_of, with_ending
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.models.backends.app import AppError
from judgebench.models.transport import bounded

_STREAMS = ("text/event-stream", "application/x-ndjson", "application/ndjson", "application/jsonl")
# Events under another content type.
_EVENTS = re.compile(r"\s*+(?:(?:event|id|retry|):[^\n]*+\n\s*+)*+data:[^\n]*+\n(?:\s*+(?:data|event|id):|\r?\n\Z)")
# The AI SDK's data stream, whose lines begin with a code for their kind.
_PREFIXED = re.compile(r'(?:f:\{"messageId"|0:".*"$|[9b]:\{"toolCallId")', re.MULTILINE)


def chunks_of(response: Any, most_megabytes: float) -> AsyncIterator[bytes]:
    # These are decompressed, a bounded piece at a time.
    return bounded(response.aiter_bytes(), most_megabytes)


async def text_of(response: Any, most_megabytes: float) -> str:
    """Reads a reply that should be one whole document, and refuses a stream."""
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    # The pieces of a stream would pass any check for words that they split.
    if response.is_success and kind in _STREAMS:
        raise InputError(worded("app_streams", kind=kind))
    content = b"".join([chunk async for chunk in chunks_of(response, most_megabytes)])
    text = content.decode(response.encoding or "utf-8", "strict" if response.is_success else "replace")
    if response.is_success and _EVENTS.match(text):
        raise AppError(worded("app_streams", kind=_STREAMS[0]))
    if response.is_success:
        refuse_prefixed_lines(text)
    return text


def refuse_prefixed_lines(text: str) -> None:
    """Raises InputError for the AI SDK's data stream, whose lines begin with a code for their kind."""
    if _PREFIXED.match(text):
        raise InputError(worded("stream_is_prefixed"))


def is_cut_off(document: object, *, streaming: bool = False) -> bool:
    """Whether a reply, or an event of one, says that it ran out of room. Raises AppError if it says that it failed."""
    if not isinstance(document, dict):
        return False
    inner = [document.get(key) for key in ("data", "response", "delta", "message")]
    choices = document["choices"][:1] if isinstance(document.get("choices"), list) else []
    cut_off = False
    for holder in (part for part in (document, *choices, *inner) if isinstance(part, dict)):
        # In an app's own JSON, a status may be that of an order. Only a server's or a workflow's is an ending.
        has_ending = (
            holder.get("object") == "response"
            or "workflow" in str(document.get("event"))
            or "workflow_run_id" in document
        )
        ending = ending_of(holder if has_ending else holder | {"status": None})
        ended = with_ending(ExtractedText(""), None if streaming and ending in UNFINISHED else ending)
        if ended.cause:
            raise AppError(": ".join(map(str, filter(None, [ended.cause, holder.get("error")]))))
        cut_off |= ended.cut_off
    return cut_off
