"""The body of an app's reply, which has a bounded size."""

import re
from collections.abc import AsyncIterator
from typing import Any

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.models.backends.app import AppError
from judgebench.models.transport.sizes import bounded

_STREAMS = ("text/event-stream", "application/x-ndjson", "application/ndjson", "application/jsonl")
# Events under another content type.
_EVENTS = re.compile(r"\s*+(?:(?:event|id|retry|):[^\n]*+\n\s*+)*+data:[^\n]*+\n(?:\s*+(?:data|event|id):|\r?\n\Z)")


def chunks_of(response: Any, most_megabytes: float) -> AsyncIterator[bytes]:
    # These are decompressed, a bounded piece at a time.
    return bounded(response.aiter_bytes(), most_megabytes)


async def text_of(response: Any, most_megabytes: float) -> str:
    """Of a reply that should be one whole document."""
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    # The pieces of a stream would pass any check for words that they split.
    if response.is_success and kind in _STREAMS:
        raise InputError(worded("app_streams", kind=kind))
    content = b"".join([chunk async for chunk in chunks_of(response, most_megabytes)])
    text = content.decode(response.encoding or "utf-8", "replace")
    if response.is_success and _EVENTS.match(text):
        raise AppError(worded("app_streams", kind=_STREAMS[0]))
    return text
