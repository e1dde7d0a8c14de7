"""A model that makes each call once, and remembers the reply by the content of the request."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from judgebench.credentials import printable
from judgebench.errors import CallsFailedError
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
        # What a session fetched, until it is asked for: replies, failed ones too, and the error that ended it.
        self.ahead: dict[str, Reply] = {}
        self.failure_ahead: CallsFailedError | None = None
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
        return self._at_hand(requests)[0]

    def complete(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        at_hand, misses = self._at_hand(requests)
        yield from at_hand
        if misses and (failure := self.failure_ahead):
            self.failure_ahead = None
            raise failure
        if misses:
            yield from self._call(misses)

    def stored(self, fingerprint: str, key: str, request_id: int) -> Reply | None:
        hit = self._store.get(fingerprint, key, request_id) if self._store is not None else None
        return hit and _checked(hit)

    def keep(self, fingerprint: str, key: str, given: Reply) -> Reply:
        """Stores and counts a call's reply."""
        reply = _checked(given)
        if reply.error is None and self._store is not None:
            self._store.put(fingerprint, key, reply)
        self.calls += 1
        self.prompt_tokens += reply.prompt_tokens or 0
        self.completion_tokens += reply.completion_tokens or 0
        return reply

    def rescue(self, fingerprint: str | None, replies: Mapping[str, Reply]) -> None:
        """Saves replies that arrived as the run was ending."""
        whole = {key: reply for key, reply in replies.items() if _checked(reply).error is None}
        if whole and self._store is not None:
            self._store.rescue(fingerprint or self.fingerprint(), whole)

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
            if key not in self.ahead and (hit := self.stored(model, key, request.id)):
                hits.append(hit)
            else:
                misses.setdefault(key, []).append(request)
        return hits, misses

    def _at_hand(self, requests: Sequence[Request]) -> tuple[list[Reply], dict[str, list[Request]]]:
        replies, misses = self._look_up(requests)
        self.cached_calls += len(replies)
        for key in misses.keys() & self.ahead.keys():
            replies += self._for_each(misses.pop(key), self.ahead.pop(key))
        return replies, misses

    def _for_each(self, twins: Sequence[Request], reply: Reply) -> list[Reply]:
        succeeded = reply.error is None
        self.cached_calls += succeeded * (len(twins) - 1)
        return [replace(reply, id=twins[0].id), *(replace(reply, id=twin.id, cached=succeeded) for twin in twins[1:])]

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
                reply = self.keep(model, keys[given.id], given)
                del unsaved[reply.id]
                yield from self._for_each(misses[keys[reply.id]], reply)
        finally:
            try:
                if isinstance(replies, Generator):
                    replies.close()
            finally:
                self.rescue(model, {keys[reply.id]: reply for reply in list(unsaved.values())})
