"""Reads a streamed chat completion."""

import json
from collections.abc import AsyncIterable, Callable
from typing import Any


async def read_stream(chunks: AsyncIterable[Any], on_text: Callable[[str], None]) -> bytes:
    """Hands on each piece of text, and returns the body that an unstreamed call would have had."""
    pieces, finish_reason, usage = [], None, None
    async for chunk in chunks:
        usage = chunk.usage.model_dump() if chunk.usage else usage
        for choice in (chunk.choices or ())[:1]:
            finish_reason = choice.finish_reason or finish_reason
            if piece := choice.delta and (choice.delta.content or choice.delta.refusal):
                pieces.append(piece)
                on_text(piece)
    if finish_reason is None:
        raise ValueError("it ended with no finish reason")
    choices = [{"message": {"content": "".join(pieces)}, "finish_reason": finish_reason}]
    return json.dumps({"choices": choices, "usage": usage}).encode()
