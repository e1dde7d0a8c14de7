"""Splits a stream of bytes into server-sent events, or into lines of JSON."""

import re
from collections.abc import AsyncIterator
from typing import NamedTuple

UNNAMED = "message"
_FIELD = re.compile(r"(data|event|id|retry|):")


class Event(NamedTuple):
    name: str
    data: str


async def events_in(chunks: AsyncIterator[bytes], encoding: str) -> AsyncIterator[Event]:
    """The first line tells which kind of stream it is, since apps often give a wrong content type."""
    server_sent: bool | None = None
    name, data = "", list[str]()
    async for raw in _lines(chunks):
        line = raw.decode(encoding, "replace").removeprefix("\ufeff")
        if server_sent is None and line.strip():
            server_sent = bool(_FIELD.match(line))
        if not server_sent:
            if line.strip():
                yield Event(UNNAMED, line)
        elif line:
            field, _, value = line.partition(":")
            if field == "data":
                data.append(value.removeprefix(" "))
            elif field == "event":
                name = value.strip()
        elif name or data:
            yield Event(name or UNNAMED, "\n".join(data))
            name, data = "", []
    if name or data:
        yield Event(name or UNNAMED, "\n".join(data))


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """As bytes: a chunk may end inside a character, and text would also be split at U+2028 and the like."""
    line, after_return = bytearray(), False
    async for chunk in chunks:
        if not chunk:
            continue
        for part in chunk.removeprefix(b"\n" if after_return else b"").splitlines(keepends=True):
            line += part
            if part.endswith((b"\r", b"\n")):
                yield bytes(line).rstrip(b"\r\n")
                line.clear()
        after_return = chunk.endswith(b"\r")
    if line:
        yield bytes(line)
