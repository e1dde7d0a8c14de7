"""Defines the state of a request on its way through generation."""

import random
from dataclasses import dataclass, field

from judgebench.identity import content_hash
from judgebench.models.interface import Request


@dataclass(eq=False)
class Row:
    """Holds one request's prompt, and its reply so far, as tokens."""

    request: Request
    prompt: list[int]
    limit: int
    reply: list[int] = field(default_factory=list)
    stopped: bool = False
    # It did not fit in memory, even alone.
    too_large: bool = False
    # How much of a streamed reply's text has gone out.
    shown: int = 0
    # Where its keys and values are, and for how many of its tokens.
    pages: list[int] = field(default_factory=list)
    cached: int = 0

    def __post_init__(self) -> None:
        # Its own generator, so that what it draws does not depend on its batch mates.
        self.random = random.Random(content_hash([self.request.seed, self.request.sample, self.prompt]))
        self._draws: list[float] = []

    @property
    def finished(self) -> bool:
        return self.stopped or len(self.reply) >= self.limit

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.reply)

    def tokens(self, start: int = 0, end: int | None = None) -> list[int]:
        size = len(self.prompt)
        return self.prompt[start:end] + self.reply[max(start - size, 0) : end and max(end - size, 0)]

    def draw(self) -> float:
        """Gives the uniform number for its next token, which is the same if that step has to be taken again."""
        if len(self._draws) <= len(self.reply):
            self._draws.append(self.random.random())
        return self._draws[len(self.reply)]
