"""The one interface of candidates, baselines and judges."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import Any, Protocol

from judgebench.errors import InputError
from judgebench.records import Message, Step


class MissingKeyError(InputError):
    """The environment lacks the key that a real call needs."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Sampling:
    max_new_tokens: int = 1024
    temperature: float = 0.0
    top_p: float = 1.0
    repetition_penalty: float = 1.0
    num_beams: int = 1
    no_repeat_ngram_size: int = 0


class Attempts:
    """How a back end that retries tells the budget about each attempt at one call. This one keeps no account."""

    # Attempts so far that may have been billed, and gave nothing.
    wasted = 0

    def begin(self) -> bool:
        """False if the budget cannot cover one now. The call must then fail, and comes again when there is room."""
        return True

    def covered(self) -> bool:
        """In place of `begin`, for a call that outlives the run: it is charged only when its reply is read."""
        return True

    def refused(self) -> None:
        """The attempt was not billed."""

    def lost(self, reply: "Reply | None" = None) -> None:
        """The attempt failed, and is charged: by the reply's token counts if it has any."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """What is asked is part of the cache key. `id` and how the reply is delivered are not."""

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
    # Asks for partial replies on the way. Such a request goes past the cache.
    streamed: bool = False
    # Must not wait in a provider's batch.
    urgent: bool = False
    attempts: Attempts | None = field(default=None, compare=False, repr=False)
    # Once this is set, nobody wants the reply: a back end may end the call and give none.
    cancelled: Event | None = field(default=None, compare=False, repr=False)
    # A back end that works ahead of its reader hands each reply to this at once, so that Ctrl-C loses none.
    on_arrival: "Callable[[Reply], None] | None" = field(default=None, compare=False, repr=False)

    @property
    def can_wait(self) -> bool:
        return not (self.urgent or self.streamed)

    def reply_with(self, symbol: str) -> str:
        # The closing brackets keep "1" from also taking the probability of "10".
        return f"{self.symbol_lead}{symbol}]]" if self.symbol_lead else symbol


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    """The outcome of the request with this `id`: a failure if `error` is set."""

    id: int
    text: str = ""
    error: str | None = None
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
    # A reward model's score of the conversation. It writes no text, and `truncated` says that it read only a part.
    reward: float | None = None
    cached: bool = False
    # What this run's meter charged for it, failed attempts included. Never stored.
    charged_usd: float | None = field(default=None, compare=False)
    # The next piece of a streamed reply. The whole one still follows.
    partial: bool = False


class Model(Protocol):
    def fingerprint(self) -> str:
        """Changes whenever the same request could get another reply: weights, template, server. Loads nothing."""

    def check(self, example: Request) -> None:
        """Raises InputError if requests like this one cannot work. Loads no weights and sends nothing."""

    def complete(self, requests: Sequence[Request]) -> Iterator[Reply]:
        """One reply for each request, each as soon as it is ready. Raises if no request can succeed."""

    def close(self) -> None:
        """Frees weights and connections. The model still works afterwards, and loads them again."""


class Wrapper:
    """A model that passes on to another whatever it does not define itself."""

    backend: Model

    def fingerprint(self) -> str:
        return self.backend.fingerprint()

    def check(self, example: Request) -> None:
        self.backend.check(example)

    def close(self) -> None:
        self.backend.close()

    def also_in_key(self, request: Request) -> object:
        """Anything that a back end adds to some requests only, and that changes their replies."""
        return getattr(self.backend, "also_in_key", lambda _: None)(request)


def with_system_prompt(messages: tuple[Message, ...], system: str | None) -> tuple[Message, ...]:
    """The conversation with the model's system prompt ahead of any that it has already."""
    if not system:
        return messages
    if messages and messages[0].role == "system":
        return (Message("system", f"{system}\n\n{messages[0].content}"), *messages[1:])
    return (Message("system", system), *messages)
