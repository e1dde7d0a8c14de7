"""Groups prompts of like length into batches that fit in memory."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, field

from judgebench.identity import content_hash
from judgebench.models.interface import Request

# Padding up to this is cheaper than another batch, however short the prompts.
_FREE_PADDING = 128
# The last few rows join a batch this many times their number, rather than take every step again on their own.
_STRAGGLER_SHARE = 8


@dataclass(eq=False)
class Row:
    """A request on its way through generation."""

    request: Request
    prompt: list[int]
    limit: int
    reply: list[int] = field(default_factory=list)
    stopped: bool = False
    # How much of a streamed reply's text has gone out.
    shown: int = 0

    def __post_init__(self) -> None:
        # Its own generator, so that what it draws does not depend on its batch mates.
        self.random = random.Random(content_hash([self.request.seed, self.request.sample, self.prompt]))

    @property
    def finished(self) -> bool:
        return self.stopped or len(self.reply) >= self.limit


def batches(rows: Iterable[Row], most_rows: int, most_tokens: int) -> list[list[Row]]:
    """Longest first, so that a shortage of memory shows early."""
    groups: list[list[Row]] = []
    ordered = sorted(rows, key=lambda row: -len(row.prompt))
    for position, row in enumerate(ordered):
        straggler = bool(groups) and _STRAGGLER_SHARE * (len(ordered) - position) <= len(groups[-1])
        if groups and _fits([*groups[-1], row], most_rows, most_tokens) and (straggler or _alike(groups[-1][0], row)):
            groups[-1].append(row)
        else:
            groups.append([row])
    return groups


def _fits(batch: list[Row], most_rows: int, most_tokens: int) -> bool:
    return (
        len(batch) <= most_rows and len(batch) * (len(batch[0].prompt) + max(row.limit for row in batch)) <= most_tokens
    )


def _alike(longest: Row, row: Row) -> bool:
    return len(longest.prompt) - len(row.prompt) <= max(len(row.prompt), _FREE_PADDING)
