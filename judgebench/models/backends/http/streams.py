"""Joins the events of a stream into one answer, and gathers what comes with it."""

import json
import time
from collections.abc import AsyncIterator, Callable, Mapping

from judgebench.messages import worded
from judgebench.models.backends.app import STEPS, AppError
from judgebench.models.backends.http.events import UNNAMED, Event
from judgebench.models.backends.http.paths import in_event
from judgebench.models.transport.retries import TransientError
from judgebench.records import FIRST_PIECE

DONE = "[DONE]"
# As `stream_end`: the app marks no end.
_CLOSE = "close"
# As `stream_path`: the data are the text itself.
_AS_IT_IS = "$"


class Stream:
    """One reply. Its clock starts when it is made."""

    def __init__(self, piece_path: str, end: str, steps_path: str | None, extra_paths: Mapping[str, str]) -> None:
        self._piece_path, self._end, self._steps_path, self._extra_paths = piece_path, end, steps_path, extra_paths
        self._started = time.perf_counter()
        self._first_piece_ms = ""
        self._pieces: list[str] = []
        self._steps: list[object] = []
        self._extras: dict[str, list[object]] = {name: [] for name in extra_paths}

    async def read(self, events: AsyncIterator[Event], observe: Callable[[object], None]) -> dict[str, object]:
        """`observe` sees each event before any error can quote it."""
        last = ""
        async for event in events:
            if event.data.strip() == DONE:
                break
            document, last = self._document(event), event.data
            observe(document)
            self._take(event, document)
            if self._end not in (DONE, _CLOSE) and in_event(document, self._end):
                break
        else:
            if self._end != _CLOSE:
                raise TransientError(worded("stream_unfinished", end=self._end, last=last))
        if not self._pieces:
            raise AppError(worded("nothing_at_stream_path", path=self._piece_path, last=last))
        return self._joined()

    def _document(self, event: Event) -> object:
        """With the event's name as `event`, so that a path can choose by it."""
        try:
            document = json.loads(event.data)
        except (ValueError, RecursionError):
            # A ping may hold any text. What else cannot be read may have been a piece.
            harmless = not event.data.strip() or (event.name != UNNAMED and not event.data.lstrip().startswith("{"))
            if not harmless and self._piece_path != _AS_IT_IS:
                raise AppError(worded("event_not_json", text=event.data)) from None
            document = {}
        if isinstance(document, list):
            return document
        return {"event": event.name} | (document if isinstance(document, dict) else {})

    def _take(self, event: Event, document: object) -> None:
        steps = in_event(document, self._steps_path) if self._steps_path else None
        # A tool's error is part of the answer, and no failure of the stream.
        if event.name == "error" or (steps is not document and _reports_error(document)):
            raise AppError(worded("stream_reported_error", error=event.data))
        if steps is document and isinstance(steps, dict):
            # The event's name may be all that tells a result from a call.
            self._steps.append({"type": steps["event"]} | steps)
        elif steps is not None:
            self._steps += _items(steps)
        for name, path in self._extra_paths.items():
            # Many apps repeat a value in every event.
            if (value := in_event(document, path)) is not None and [value] != self._extras[name][-1:]:
                self._extras[name].append(value)
        if self._piece_path != _AS_IT_IS:
            self._add(in_event(document, self._piece_path))
        elif event.name == UNNAMED:
            self._add(event.data)

    def _add(self, found: object) -> None:
        for piece in _items(found):
            if piece is None:
                continue
            if not isinstance(piece, str):
                raise AppError(worded("app_answer_not_text", name=type(piece).__name__))
            if piece and not self._first_piece_ms:
                self._first_piece_ms = f"{(time.perf_counter() - self._started) * 1000:.1f}"
            self._pieces.append(piece)

    def _joined(self) -> dict[str, object]:
        # An app that cuts text as UTF-16 may send the halves of an emoji in two events.
        text = "".join(self._pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        reply: dict[str, object] = {"answer": text, FIRST_PIECE: self._first_piece_ms}
        for name, values in self._extras.items():
            reply[name] = values[0] if len(values) == 1 else [item for value in values for item in _items(value)]
        return reply | ({STEPS: self._steps} if self._steps_path else {})


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _reports_error(document: object) -> bool:
    if not isinstance(document, dict):
        return False
    kinds = (str(document.get(key)).rpartition(".")[2] for key in ("type", "event"))
    return bool(document.get("error") or document.get("errors")) or any(kind in ("error", "failed") for kind in kinds)
