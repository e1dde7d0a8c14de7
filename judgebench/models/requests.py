"""Defines what a model is asked, and what it replies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from judgebench.records import FailureCode, Message, Step, Unmasked, Unread


@dataclass(frozen=True, slots=True, kw_only=True)
class Sampling:
    max_new_tokens: int = 1024
    temperature: float = 0.0
    top_p: float = 1.0
    repetition_penalty: float = 1.0
    num_beams: int = 1
    no_repeat_ngram_size: int = 0


class Attempts:
    """Lets a back end that retries tell the budget about each attempt at one call. This base class keeps no account."""

    async def begin(self) -> None:
        """Waits until the budget covers another attempt. Raises BudgetError if it never will."""

    def covered(self) -> bool:
        """Whether the budget covers a row of a batch. If not, the row must fail with the code `over_budget`."""
        return True

    def committed(self) -> None:
        """Records that a row has been sent, so it will be billed even if this run never reads its reply."""

    def refused(self) -> None:
        """Records that the attempt was not billed."""

    def lost(self, reply: "Reply | None" = None) -> None:
        """Records that the attempt failed, and is charged: by the reply's token counts if it has any."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """Holds one request to a model.

    What is asked is part of the cache key; `id` and how the reply is delivered are not.
    """

    id: int
    messages: tuple[Message, ...]
    sampling: Sampling = Sampling()
    sample: int = 0
    seed: int = 0
    # Asks for the probability of each symbol in a verdict written as [[symbol]].
    symbols: tuple[str, ...] = ()
    # In process, the reply is made to start with this, up to and including the "[[", and nothing is generated.
    # Empty where the reply is the bare symbol.
    symbol_lead: str = "[["
    # A JSON schema, as text, that the reply should follow. Only some servers enforce it, so the prompt must ask too.
    json_schema: str | None = None
    # The question's columns, for a back end that reads any.
    fields: dict[str, str] = field(default_factory=dict, hash=False)
    # The same in all turns of one conversation, and in no other. Only an app that keeps a session goes by it.
    conversation: str | None = None
    # True for the first request of a conversation, which may hold a fixed history.
    opens: bool = field(default=False, compare=False)
    # Asks for partial replies on the way. Such a request goes past the cache.
    streamed: bool = False
    # Must not wait in a provider's batch.
    urgent: bool = False
    attempts: Attempts | None = field(default=None, compare=False, repr=False)
    # Is given each piece of a streamed reply.
    on_piece: Callable[[str], object] | None = field(default=None, compare=False, repr=False)

    @property
    def can_wait(self) -> bool:
        return not (self.urgent or self.streamed)

    def reply_with(self, symbol: str) -> str:
        """Gives the text of a reply whose verdict is this symbol."""
        # The closing brackets keep "1" from also taking the probability of "10".
        return f"{self.symbol_lead}{symbol}]]" if self.symbol_lead else symbol


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    """Holds the outcome of the request with this `id`: a failure if `error` is set."""

    id: int
    text: str = ""
    error: str | None = None
    # What kind of failure it is. Code goes by this, and never by the sentence in `error`.
    code: FailureCode | None = None
    truncated: bool = False
    # Every symbol that was asked for, summing to 1.
    symbol_probabilities: dict[str, float] | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    # The settings really used, which a preset or a small context may have changed.
    sent: dict[str, Any] = field(default_factory=dict)
    # What an app returned beside the text, and how long it took.
    extras: dict[str, str] = field(default_factory=dict)
    # An app's calls of tools. None where it does not say whether it made any.
    steps: tuple[Step, ...] | None = None
    unread: tuple[Unread, ...] = ()
    # A reward model's score of the conversation. It writes no text, and `truncated` says that it read only a part.
    reward: float | None = None
    cached: bool = False
    # These three are never stored. What it cost when it was made, with any failed attempts, if that is known.
    cost_usd: float | None = field(default=None, compare=False)
    # What must be hidden in it beside the model's own secrets, such as its session's id.
    secrets: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    # What the model really said, if a secret in it has been masked.
    unmasked: Unmasked | None = field(default=None, compare=False, repr=False)
    # The next piece of a streamed reply. The whole one still follows.
    partial: bool = False
