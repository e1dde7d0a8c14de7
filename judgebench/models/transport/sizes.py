"""Bounds the size of a reply, so that an endless one cannot fill the memory."""

from collections.abc import AsyncIterator

from judgebench.messages import worded

MOST_MEGABYTES = 10


class ReplyTooLargeError(Exception):
    """A reply went past its limit, and is not worth asking for again."""


async def bounded(chunks: AsyncIterator[bytes], most_megabytes: float) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in chunks:
        if (size := size + len(chunk)) > most_megabytes * 1_000_000:
            raise ReplyTooLargeError(worded("reply_too_large", limit=most_megabytes))
        yield chunk
