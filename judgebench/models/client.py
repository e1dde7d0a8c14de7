"""Wraps a back end as a run uses it: with its cache, its meter and its limit on calls in flight."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from judgebench.credentials import bare_config, printable
from judgebench.messages import worded
from judgebench.models.budget import Budget, Meter
from judgebench.models.cache import cache_key, from_store, to_store, without_secrets
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.held import HeldReplies
from judgebench.models.interface import MissingKeyError, Model, Reply, Request, as_model
from judgebench.models.settings import ModelSettings
from judgebench.models.store import ReplyStore
from judgebench.models.turns import Slots
from judgebench.records import only_reasoning

# An empty answer takes an end token or a few. More than this went on reasoning that the server kept to itself.
_MOST_TOKENS_OF_NOTHING = 16


class _Unbilled(ModelSettings):
    """Stands in for the settings of a model that no preset describes, such as the one that a trainer holds."""

    hosted = False

    @property
    def weights(self) -> str:
        return ""

    @property
    def destinations(self) -> list[str]:
        return []

    @property
    def free(self) -> bool:
        return True


class Client:
    """Joins a back end to its cache, its meter and its limit on calls in flight."""

    def __init__(
        self,
        backend: Model,
        settings: ModelSettings | None = None,
        store: ReplyStore | HeldReplies | None = None,
        budget: Budget | None = None,
    ) -> None:
        self.backend, self.settings, self._store = backend, settings or _Unbilled(), store
        self.meter, self.slots = Meter(self.settings, budget or Budget()), Slots(backend.concurrency)
        self.cached_calls = 0
        # True for one that outlives its runs, so that only its owner closes it.
        self.stays_loaded = False
        self._fingerprint: str | None = None
        self._has_replied = False

    def fingerprint(self) -> str:
        self._fingerprint = self._fingerprint or self.backend.fingerprint()
        return self._fingerprint

    def key(self, request: Request) -> str:
        return cache_key(self.backend, request)

    def check(self, example: Request) -> None:
        try:
            self.backend.check(example)
        except MissingKeyError:
            # The run may be fully cached. If it is not, the first real call raises this again.
            if self._store is None or not self._store.knows(self.fingerprint()):
                raise

    def missing(self, requests: Sequence[Request]) -> list[Request]:
        """Gives the requests that the cache cannot answer."""
        return [request for request in requests if self._stored(self.key(request), request) is None]

    def cached(self, key: str, request: Request) -> Reply | None:
        """Gives the cached reply with what it cost, and counts it."""
        if (reply := self._stored(key, request)) is None:
            return None
        self.cached_calls += 1
        return replace(self.checked(reply), cost_usd=self.meter.estimator.bill(request, reply).usd)

    def _stored(self, key: str, request: Request) -> Reply | None:
        reply = self._store.get(self.fingerprint(), key, request.id) if self._store else None
        return None if reply is None or self.backend.is_outdated(reply) else from_store(reply, self.backend.secrets())

    def check_cache(self) -> None:
        """Raises InputError, before a reply is paid for, if the cache could not take it."""
        if self._store:
            self._store.check_writable()

    async def save(self, key: str, reply: Reply) -> None:
        """Stores a reply as the back end gave it, unless it is a failure."""
        if not self._has_replied:
            # A hub model has no commit until it has been downloaded.
            self._fingerprint, self._has_replied = None, True
        if self._store and not reply.cached and _as_failure(reply).error is None:
            stored = to_store(replace(reply, sent=_shown(reply)), self.backend.secrets())
            await self._store.put(self.fingerprint(), key, stored)

    def checked(self, reply: Reply) -> Reply:
        """Makes a reply safe to show, whatever the back end and whether or not it was cached."""
        return without_secrets(replace(_as_failure(reply), sent=_shown(reply)), self.backend.secrets())

    def close(self) -> None:
        if not self.stays_loaded:
            self.unload()

    def unload(self) -> None:
        self.backend.close()
        self._fingerprint, self._has_replied = None, False
        if self._store:
            self._store.close()


def _shown(reply: Reply) -> dict[str, object]:
    """Gives the values recorded in `reply.sent`, each made safe to show or store."""
    return {name: bare_config(value, f"extra_body.{name}") for name, value in reply.sent.items()}


def _as_failure(reply: Reply) -> Reply:
    """Gives a failure its code and a printable cause. Reasoning alone is no answer, and so is a failure."""
    if reply.error is not None:
        return replace(reply, error=printable(reply.error), code=reply.code or "call_failed")
    unseen = not reply.text and (reply.completion_tokens or 0) > _MOST_TOKENS_OF_NOTHING
    if only_reasoning(reply.text) or (unseen and not reply.symbol_probabilities):
        return replace(reply, error=worded("reply_only_reasoning"), code="only_reasoning")
    return reply


def build_backend(
    settings: ModelSettings,
    local_only: bool = False,
    ray: RaySettings | None = None,
    cache_dir: Path | None = None,
    held: HeldReplies | None = None,
) -> Model:
    """Builds the model that the settings describe. Nothing heavy is imported or loaded until its first real call."""
    model = as_model(settings.model(local_only, ray or RaySettings()))
    return settings.with_batches(model, local_only, cache_dir, held or HeldReplies())
