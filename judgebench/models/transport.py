"""Guards a call to a server or an app: bounded retries, a bounded reply, and no key in what comes back."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from judgebench.credentials import HIDDEN, masked, printable
from judgebench.messages import worded
from judgebench.models.interface import Reply

_LONGEST_MESSAGE = 300
MOST_MEGABYTES = 10


class TransientError(Exception):
    """An attempt failed in a way that a later one may not."""

    def __init__(
        self,
        message: str,
        *,
        wait: float | None = None,
        rate_limited: bool = False,
        unreachable: bool = False,
        reply: Reply | None = None,
    ) -> None:
        super().__init__(message)
        self.wait = wait
        self.rate_limited = rate_limited
        self.unreachable = unreachable
        # The unusable reply, for its token counts.
        self.reply = reply


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Gives the seconds that the server asks us to wait."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


class Retries:
    """Retries the calls of one model. `wait` gives the seconds before a retry, from the failures so far."""

    def __init__(self, max_retries: int, wait: Callable[[TransientError, int], float]) -> None:
        self._max_retries, self._wait = max_retries, wait
        self._answered = 0
        self._paused_at = self._paused_until = 0.0

    async def reply(self, attempt: Callable[[], Awaitable[Reply]]) -> Reply:
        """Makes attempts until one gives a reply. Raises the last TransientError once the retries are used up."""
        answered, failures = self._answered, 0
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            try:
                reply = await attempt()
            except TransientError as error:
                # Being turned away while others get through is queueing, not failing.
                if not (error.rate_limited and self._answered > answered):
                    failures += 1
                answered = self._answered
                if failures > self._max_retries:
                    raise
                seconds = self._wait(error, failures)
                if error.rate_limited and error.wait is not None:
                    self._pause_everyone(seconds)
                await asyncio.sleep(seconds)
            else:
                self._answered += 1
                return reply

    def _pause_everyone(self, seconds: float) -> None:
        # Refusals of calls that were already on their way do not start the pause afresh.
        if (now := time.monotonic()) >= self._paused_until:
            self._paused_at = now
        self._paused_until = max(self._paused_until, self._paused_at + seconds)


def redacted(text: str, secrets: Collection[str]) -> str:
    """Makes an error one short, printable line with no key in it.

    Servers echo keys, whole or with the middle starred out.
    """
    text = masked(text, secrets)[: 10 * _LONGEST_MESSAGE]
    text = printable(" ".join(re.sub(r"\bsk-[\w*.-]{4,}|[\w-]+\*{3,}[\w-]*", HIDDEN, text).split()))
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + "…"


class ReplyTooLargeError(Exception):
    """A reply went past its limit, and is not worth asking for again."""


async def bounded(chunks: AsyncIterator[bytes], most_megabytes: float) -> AsyncIterator[bytes]:
    """Passes on a reply's chunks, and raises ReplyTooLargeError once they pass the limit."""
    size = 0
    async for chunk in chunks:
        if (size := size + len(chunk)) > most_megabytes * 1_000_000:
            raise ReplyTooLargeError(worded("reply_too_large", limit=most_megabytes))
        yield chunk
