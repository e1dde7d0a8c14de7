"""Sends a run's requests with a progress bar, and winds the run down when no more calls can be made."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack

from judgebench.errors import CallsFailedError
from judgebench.messages import worded
from judgebench.models.cache import CachedModel
from judgebench.models.interface import Model, Reply, Request
from judgebench.models.progress import Bars, shown_on, step


class Caller:
    # True where only the calls matter, and whatever is made of their replies is thrown away.
    rehearsing = False

    def __init__(self, show_progress: bool = True) -> None:
        self.show_progress = show_progress
        # Once set, every uncached request is a counted failure, so that partial figures show what they lack.
        self.stopped_by: CallsFailedError | None = None

    def ask(self, model: Model, requests: Sequence[Request], activity: str) -> list[Reply]:
        """The replies, in the order of the requests."""
        replies: dict[int, Reply] = {}
        if self.stopped_by and isinstance(model, CachedModel):
            replies = {reply.id: reply for reply in model.remembered(requests)}
        if requests and self.stopped_by is None:
            with ExitStack() as shown:
                if self.show_progress:
                    shown.enter_context(shown_on(shown.enter_context(Bars()).bar))
                report = shown.enter_context(step(activity))
                report(0, len(requests))
                arriving = model.complete(requests)
                try:
                    for reply in arriving:
                        replies[reply.id] = reply
                        report(len(replies), len(requests))
                except CallsFailedError as error:
                    self.stopped_by = error
                finally:
                    # On Ctrl-C this stops the calls, and saves what has arrived.
                    if isinstance(arriving, Generator):
                        arriving.close()
        return [
            replies.get(r.id) or Reply(id=r.id, error=worded("run_stopped", stopped_by=self.stopped_by))
            for r in requests
        ]
