"""Defines the one interface of candidates, baselines, judges and simulated users."""

from collections.abc import Iterator, Sequence
from typing import Any

from judgebench.errors import InputError
from judgebench.models.backlog import Backlog, RequestQueue
from judgebench.models.loop import current_work
from judgebench.models.requests import Attempts, Reply, Request, Sampling
from judgebench.records import Message

__all__ = ["Attempts", "MissingKeyError", "Model", "Reply", "Request", "Sampling", "as_model", "with_system_prompt"]


class MissingKeyError(InputError):
    """The environment lacks the key that a real call needs."""


class Model:
    """Defines all that a run asks of a back end.

    One that can await defines `reply`, and one that blocks defines `complete`.
    """

    # The most calls in flight. None leaves it to the back end's own queue.
    concurrency: int | None = None
    # Whether `complete` is worth calling only once no more requests can come.
    waits_for_all = False

    def fingerprint(self) -> str:
        """Gives a text that changes whenever the same request could get another reply. It loads nothing."""
        raise NotImplementedError

    def extra_cache_key(self, request: Request) -> object:
        """Gives anything that the back end adds to some requests only, and that changes their replies."""
        return None

    def is_outdated(self, cached: Reply) -> bool:
        """Whether an earlier release made this reply wrongly."""
        return False

    def secrets(self) -> set[str]:
        """Gives what must be hidden wherever the model repeats it."""
        return set()

    def check(self, example: Request) -> None:
        """Raises InputError if requests like this one cannot work. It loads no weights and sends nothing."""

    def get_ready(self) -> None:
        """Does the slow part of a first call beforehand, where that would be timed as another model's latency."""

    def is_in_pending_batch(self, request: Request) -> bool:
        """Whether an earlier run sent the request in a batch, which is billed whatever this run's budget."""
        return False

    async def reply(self, request: Request) -> Reply:
        """Gives the reply, or a failure of this request alone. Raises if no request can succeed."""
        backlogs = current_work().backlogs
        if self not in backlogs:
            backlogs[self] = Backlog(self.work_through, self.waits_for_all)
        return await backlogs[self].reply(request)

    def work_through(self, queue: RequestQueue) -> Iterator[Reply]:
        """Replies to the requests that are waiting. A back end that can take more while it works defines this."""
        return self.complete(queue.take_all())

    def complete(self, requests: Sequence[Request]) -> Iterator[Reply]:
        """Gives one reply for each request, each as soon as it is ready."""
        raise NotImplementedError

    def close(self) -> None:
        """Frees weights and connections. The model still works afterwards, and loads them again."""


class _UsersModel(Model):
    waits_for_all = True

    def __init__(self, plugin: Any) -> None:
        self._plugin = plugin

    def fingerprint(self) -> str:
        return self._plugin.fingerprint()

    def check(self, example: Request) -> None:
        self._plugin.check(example)

    def complete(self, requests: Sequence[Request]) -> Iterator[Reply]:
        return self._plugin.complete(requests)

    def close(self) -> None:
        self._plugin.close()


def as_model(model: Any) -> Model:
    """Takes a plug-in's model, which needs only `fingerprint`, `check`, `complete` and `close`."""
    return model if isinstance(model, Model) else _UsersModel(model)


def with_system_prompt(messages: tuple[Message, ...], system: str | None) -> tuple[Message, ...]:
    """Gives the conversation with the model's system prompt ahead of any that it has already."""
    if not system:
        return messages
    if messages and messages[0].role == "system":
        return (Message("system", f"{system}\n\n{messages[0].content}"), *messages[1:])
    return (Message("system", system), *messages)
