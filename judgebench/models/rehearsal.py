"""Finds out which calls a piece of work needs next, by running it on the replies that are at hand."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from judgebench.messages import notes_dropped
from judgebench.models.caller import Caller
from judgebench.models.interface import Model, Reply, Request
from judgebench.models.session import Session

# It must have no effect but its calls, as it is run again after each round of them.
Work = Callable[[Caller], object]


class _WaitsError(Exception):
    pass


class _Rehearsal(Caller):
    rehearsing = True

    def __init__(self, sessions: Sequence[Session]) -> None:
        super().__init__(show_progress=False)
        self._sessions = sessions
        self.needs: list[tuple[Session, Request]] = []

    def ask(self, model: Model, requests: Sequence[Request], activity: str) -> list[Reply]:
        if not requests:
            return []
        session = next((each for each in self._sessions if each.model is model and each.is_open), None)
        if session is None:
            raise _WaitsError
        known = [session.known(request) for request in requests]
        self.needs = [(session, request) for request, reply in zip(requests, known, strict=True) if reply is None]
        if self.needs:
            raise _WaitsError
        return [*filter(None, known)]


def needs_of(work: Work, sessions: Sequence[Session]) -> list[tuple[Session, Request]]:
    """Empty if the work is done, or goes on with a model that has no session."""
    rehearsal = _Rehearsal(sessions)
    with notes_dropped(), suppress(_WaitsError):
        work(rehearsal)
    return rehearsal.needs
