"""Reads a streamed chat completion."""

import json
from collections.abc import AsyncIterable, Callable, Collection
from typing import Any

from judgebench.credentials import masked
from judgebench.messages import worded
from judgebench.models.backends.openai.wire import ServerMessage


async def read_stream(chunks: AsyncIterable[Any], on_text: Callable[[str], object], secrets: Collection[str]) -> bytes:
    """Hands on each piece of text, and returns the body that an unstreamed call would have had."""
    pieces, held, reasoned, finish_reason, usage = [], "", False, None, None
    async for chunk in chunks:
        usage = chunk.usage.model_dump() if chunk.usage else usage
        for choice in (chunk.choices or ())[:1]:
            finish_reason = choice.finish_reason or finish_reason
            delta = ServerMessage.model_validate(choice.delta.model_dump(warnings=False) if choice.delta else {})
            reasoned |= delta.reasoned
            if piece := delta.text:
                pieces.append(piece)
                ready, held = _up_to_a_secret(masked(held + piece, secrets), secrets)
                if ready:
                    on_text(ready)
    if finish_reason is None:
        raise ValueError(worded("no_finish_reason"))
    if held:
        on_text(held)
    choices = [{"message": {"content": "".join(pieces), "reasoning": reasoned}, "finish_reason": finish_reason}]
    return json.dumps({"choices": choices, "usage": usage}).encode()


def _up_to_a_secret(text: str, secrets: Collection[str]) -> tuple[str, str]:
    """Splits off an ending that the next piece could turn into a secret."""
    first = max(0, len(text) - max(map(len, secrets), default=0))
    cut = next((at for at in range(first, len(text)) if any(s.startswith(text[at:]) for s in secrets)), len(text))
    return text[:cut], text[cut:]
