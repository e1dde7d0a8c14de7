"""Keeps the replies of apps with no version, but only while a batch that judges them is pending."""

from collections.abc import Callable
from dataclasses import replace

from judgebench.messages import note
from judgebench.models.interface import Reply
from judgebench.models.store import as_stored, from_stored
from judgebench.models.unsaved import Row


class HeldReplies:
    """Stands in for the cache. Asked afresh, an app would answer otherwise, and the batch would be paid for again."""

    def __init__(self) -> None:
        # The run's fingerprint, since only the same command may have them back.
        self.run = ""
        # For each model that sends batches: what is held with a run's pending ones.
        self.keepers: list[Callable[[str], list[Row]]] = []
        self._earlier: dict[tuple[str, str], str] | None = None
        self._new: dict[tuple[str, str], str] = {}

    def rows(self) -> list[Row]:
        return [(model, request, reply) for (model, request), reply in ((self._earlier or {}) | self._new).items()]

    def get(self, model: str, request: str, request_id: int) -> Reply | None:
        if self._earlier is None and self.run:
            self._earlier = {(row[0], row[1]): row[2] for kept in self.keepers for row in kept(self.run)}
            if self._earlier:
                note("answers_held", count=len(self._earlier))
        stored = (self._earlier or {}).get((model, request))
        return replace(from_stored(stored), id=request_id, cached=True) if stored else None

    async def put(self, model: str, request: str, reply: Reply) -> None:
        if self.keepers:
            self._new[model, request] = as_stored(reply)

    def check_writable(self) -> None:
        """Does nothing, since the replies are held in memory until a batch is sent."""

    def knows(self, model: str) -> bool:
        return False

    def close(self) -> None:
        """Does nothing, since the batches may come after the app's model is closed."""
