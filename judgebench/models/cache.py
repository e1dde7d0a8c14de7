"""A model that makes each call once, and remembers the reply by the content of the request."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from pathlib import Path

from judgebench.credentials import printable
from judgebench.identity import content_hash, plain_json
from judgebench.messages import worded
from judgebench.models.held import HeldReplies
from judgebench.models.interface import MissingKeyError, Model, Reply, Request, Wrapper
from judgebench.models.store import ReplyStore, Scratch, ScratchStore
from judgebench.records import only_reasoning

# An empty answer takes an end token or a few. More than this went on reasoning that the server kept to itself.
_MOST_TOKENS_OF_NOTHING = 16
# In every stored key, in this order. A further setting may join a key only where it is set.
_SAMPLING = ("max_new_tokens", "temperature", "top_p", "repetition_penalty", "num_beams", "no_repeat_ngram_size")


def request_key(request: Request) -> str:
    return content_hash(
        [
            [(message.role, message.content) for message in request.messages],
            [float(getattr(request.sampling, name)) for name in _SAMPLING],
            request.sample,
            request.seed if request.sampling.temperature > 0 else None,
            request.symbols,
            request.symbol_lead if request.symbols else None,
            *([request.json_schema] if request.json_schema else []),
            *([request.fields] if request.fields else []),
        ]
    )


def cache_key(model: Wrapper, request: Request) -> str:
    key = request_key(request)
    return content_hash([key, plain_json(more)]) if (more := model.also_in_key(request)) else key


def _checked(reply: Reply) -> Reply:
    """Whatever the back end, and cached or not: reasoning alone is no answer, and an error is safe to print."""
    if reply.error is not None:
        return replace(reply, error=printable(reply.error))
    unseen = not reply.text and (reply.completion_tokens or 0) > _MOST_TOKENS_OF_NOTHING
    if only_reasoning(reply.text) or (unseen and not reply.symbol_probabilities):
        return replace(reply, error=worded("reply_only_reasoning"))
    return reply


class CachedModel(Wrapper):
    """`calls` and the token counts cover real calls only, failed ones included."""

    def __init__(
        self, backend: Model, cache_dir: Path | None, scratch: Scratch | None = None, held: HeldReplies | None = None
    ) -> None:
        """`held` takes the place of the cache where there is no `cache_dir`. With `scratch`, new replies go there."""
        self.backend = backend
        self.calls = 0
        self.cached_calls = 0
        self.prompt_tokens = 0
        self.completion_tokens = 0
        self._store: HeldReplies | ReplyStore | None = held
        if cache_dir is not None:
            self._store = ReplyStore(Path(cache_dir)) if scratch is None else ScratchStore(Path(cache_dir), scratch)

    def check(self, example: Request) -> None:
        try:
            self.backend.check(example)
        except MissingKeyError:
            # The run may be fully cached. If it is not, the first real call raises this again.
            if self._store is None or not self._store.knows(self.fingerprint()):
                raise

    def missing(self, requests: Sequence[Request]) -> list[Request]:
        """The calls that `complete` would make: identical requests count once."""
        return [twins[0] for twins in self._look_up(requests)[1].values()]

    def remembered(self, requests: Sequence[Request]) -> list[Reply]:
        """The replies that need no call."""
        hits = self._look_up(requests)[0]
        self.cached_calls += len(hits)
        return hits

    def complete(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        hits, misses = self._look_up(requests)
        for hit in hits:
            self.cached_calls += 1
            yield hit
        if misses:
            yield from self._call(misses)

    def stream(self, request: Request) -> Generator[str | Reply, None, None]:
        """Pieces of text, then the whole reply. Nothing is cached, and several threads may do this at once."""
        replies = self.backend.complete([replace(request, streamed=True)])
        try:
            for reply in replies:
                yield reply.text if reply.partial else _checked(reply)
        finally:
            if isinstance(replies, Generator):
                replies.close()

    def close(self) -> None:
        self.backend.close()
        if self._store is not None:
            self._store.close()

    def _look_up(self, requests: Sequence[Request]) -> tuple[list[Reply], dict[str, list[Request]]]:
        model = self.fingerprint()
        hits: list[Reply] = []
        misses: dict[str, list[Request]] = {}
        for request in requests:
            key = cache_key(self, request)
            if self._store is not None and (hit := self._store.get(model, key, request.id)):
                hits.append(_checked(hit))
            else:
                misses.setdefault(key, []).append(request)
        return hits, misses

    def _call(self, misses: dict[str, list[Request]]) -> Generator[Reply, None, None]:
        keys = list(misses)
        unsaved: dict[int, Reply] = {}

        def arrived(reply: Reply) -> None:
            unsaved[reply.id] = reply

        replies = self.backend.complete(
            [replace(misses[key][0], id=index, on_arrival=arrived) for index, key in enumerate(keys)]
        )
        model = None
        try:
            for given in replies:
                arrived(given)
                # Read again after the first reply: a hub model has no commit until it has been downloaded.
                model = model or self.fingerprint()
                reply = _checked(given)
                succeeded = reply.error is None
                if succeeded and self._store is not None:
                    self._store.put(model, keys[reply.id], reply)
                del unsaved[reply.id]
                self.calls += 1
                self.prompt_tokens += reply.prompt_tokens or 0
                self.completion_tokens += reply.completion_tokens or 0
                first, *twins = misses[keys[reply.id]]
                yield replace(reply, id=first.id)
                for twin in twins:
                    self.cached_calls += succeeded
                    yield replace(reply, id=twin.id, cached=succeeded)
        finally:
            try:
                if isinstance(replies, Generator):
                    replies.close()
            finally:
                whole = {keys[r.id]: r for r in list(unsaved.values()) if _checked(r).error is None}
                if whole and self._store is not None:
                    self._store.rescue(model or self.fingerprint(), whole)
