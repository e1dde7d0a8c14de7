"""Joins the events of a stream into one answer, and gathers what comes with it."""

import json
import re
import time
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, NamedTuple

from judgebench.messages import worded
from judgebench.models.backends.app import CUT_OFF, STEPS, UNREAD, AppError
from judgebench.models.backends.http.paths import in_event, stop_reason, unread_parts
from judgebench.models.backends.http.replies import is_cut_off, refuse_prefixed_lines
from judgebench.models.transport import TransientError
from judgebench.records import FIRST_PIECE

UNNAMED = "message"
_FIELD = re.compile(r"(data|event|id|retry|):")
DONE = "[DONE]"
# As `stream_end`: the app marks no end.
_CLOSE = "close"
# As `stream_path`: the data are the text itself.
_AS_IT_IS = "$"
# Dify's events that take back all that came before, and where they hold the text that stands in its place.
_REPLACING = {"message_replace": "answer", "text_replace": "data.text"}
# OpenAI's two APIs send the words of a refusal apart from those of an answer.
_REFUSALS = ("choices[0].delta.refusal", "[?@.type=='response.refusal.delta'].delta")
# The failure of one tool or one node is part of the answer, and no failure of the stream.
_OF_A_STEP = re.compile(r"tool|_call|node_|iteration_|loop_|mcp_|output_item|agent_", re.IGNORECASE)


class Event(NamedTuple):
    name: str
    data: str


async def events_in(chunks: AsyncIterator[bytes], encoding: str) -> AsyncIterator[Event]:
    """Reads a stream as server-sent events or as lines.

    The first line tells which, since apps often give a wrong content type.
    """
    server_sent: bool | None = None
    name, data = "", list[str]()
    async for raw in _lines(chunks):
        line = raw.decode(encoding).removeprefix("\ufeff")
        if server_sent is None and line.strip():
            server_sent = bool(_FIELD.match(line))
        if not server_sent:
            if line.strip():
                yield Event(UNNAMED, line)
        elif line:
            field, _, value = line.partition(":")
            if field == "data":
                data.append(value.removeprefix(" "))
            elif field == "event":
                name = value.strip()
            elif not re.fullmatch(r"[\w-]*", field):
                raise AppError(worded("line_is_no_event", text=line))
        elif name or data:
            yield Event(name or UNNAMED, "\n".join(data))
            name, data = "", []
    if name or data:
        yield Event(name or UNNAMED, "\n".join(data))


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Splits a stream into lines of bytes.

    A chunk may end inside a character, and text would also be split at U+2028 and the like.
    """
    line, after_return = bytearray(), False
    async for chunk in chunks:
        if not chunk:
            continue
        for part in chunk.removeprefix(b"\n" if after_return else b"").splitlines(keepends=True):
            line += part
            if part.endswith((b"\r", b"\n")):
                yield bytes(line).rstrip(b"\r\n")
                line.clear()
        after_return = chunk.endswith(b"\r")
    if line:
        yield bytes(line)


class Stream:
    """Gathers one streamed reply. Its clock starts when it is made."""

    def __init__(self, piece_path: str, end: str, steps_path: str | None, extra_paths: Mapping[str, str]) -> None:
        self._piece_path, self._end, self._steps_path, self._extra_paths = piece_path, end, steps_path, extra_paths
        self._started = time.perf_counter()
        self._first_piece_ms = ""
        self._pieces: list[str] = []
        # None until the path has matched.
        self._steps: list[Any] | None = None
        self._passed_over: list[object] = []
        # Whether the model last stopped to have a tool run, so that a relayed loop may go on after its end mark.
        self._may_go_on = False
        self._cut_off = False
        self._extras: dict[str, list[object]] = {name: [] for name in extra_paths}

    async def read(self, events: AsyncIterator[Event], observe: Callable[[object], None]) -> dict[str, object]:
        """Reads events up to the end mark, and gives the answer with whatever came with it.

        `observe` sees each event before any error can quote it.
        """
        last, has_ended = "", False
        async for event in events:
            if event.data.strip() == DONE:
                # A proxy may add this mark to a stream that broke off before its own.
                has_ended |= self._end in (DONE, _CLOSE) or self._cut_off
            else:
                document, last = self._document(event), event.data
                observe(document)
                self._take(event, document)
                has_ended = self._end not in (DONE, _CLOSE) and bool(in_event(document, self._end))
                if reason := stop_reason(event.data):
                    self._may_go_on = reason.startswith("tool")
                    if self._steps_path:
                        self._passed_over.append({"stop_reason": reason})
            if has_ended and not self._may_go_on:
                break
        if not has_ended and self._end != _CLOSE:
            raise TransientError(worded("stream_unfinished", end=self._end, last=last))
        if not self._pieces:
            raise AppError(worded("nothing_at_stream_path", path=self._piece_path, last=last))
        return self._joined()

    def _document(self, event: Event) -> object:
        """Parses an event's data, and adds its name as `event`, so that a path can choose by it."""
        if event.name == UNNAMED:
            refuse_prefixed_lines(event.data)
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
        return {"event": event.name} | (document if isinstance(document, dict) else {"data": document})

    def _take(self, event: Event, document: object) -> None:
        steps = in_event(document, self._steps_path) if self._steps_path else None
        kinds = [str(document.get(key)) for key in ("type", "event")] if isinstance(document, dict) else []
        if event.name == "error" or not (steps is document or any(map(_OF_A_STEP.search, kinds))):
            if event.name == "error" or _reports_error(document):
                raise AppError(worded("stream_reported_error", error=event.data))
            self._cut_off |= is_cut_off(document, streaming=True)
        if steps is document and isinstance(steps, dict):
            # The event's name may be all that tells a result from a call.
            steps = {"type": steps["event"]} | steps
        if steps is not None:
            self._steps = self._steps or []
            for step in _items(steps):
                _add_step(self._steps, step)
        for name, path in self._extra_paths.items():
            # Many apps repeat a value in every event.
            if (value := in_event(document, path)) is not None and [value] != self._extras[name][-1:]:
                self._extras[name].append(value)
        if replacing := next(filter(None, map(_REPLACING.get, kinds)), None):
            self._pieces, piece = [], in_event(document, replacing)
        else:
            piece = self._piece(event, document)
        self._add(piece)
        if self._steps_path and not piece and steps is None:
            self._passed_over.append(document)

    def _piece(self, event: Event, document: object) -> object:
        if self._piece_path != _AS_IT_IS:
            piece = in_event(document, self._piece_path)
            refusals = (in_event(document, path) for path in _REFUSALS)
            return piece or next(filter(None, refusals), piece)
        # LangServe sends each piece as a JSON string, in events that it names `data`.
        if event.name == "data":
            return in_event(document, "data")
        return event.data if event.name == UNNAMED else None

    def _add(self, pieces: object) -> None:
        for piece in _items(pieces):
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
        reply |= {CUT_OFF: self._cut_off, UNREAD: unread_parts(self._passed_over, text, self._steps)}
        return reply if self._steps is None else reply | {STEPS: self._steps}


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _add_step(steps: list[Any], step: Any) -> None:
    """Adds a call or a result, unless it goes on with an earlier one or brings it up to date."""
    if not isinstance(step, dict):
        steps.append(step)
        return
    earlier = (entry for entry in reversed(steps) if isinstance(entry, dict))
    function = step.get("function")
    # OpenAI's chunks give a call's id once, and then its name and its arguments piece by piece.
    if isinstance(function, dict) and "index" in step and not (step.get("id") and function.get("name")):
        begun = next((entry for entry in earlier if entry.get("index") == step["index"] and "function" in entry), None)
        if begun and not (function.get("name") and begun["function"].get("arguments")):
            for key in ("name", "arguments"):
                begun["function"][key] = (begun["function"].get(key) or "") + (function.get(key) or "")
            return
    elif step.get("id"):
        same = next(
            (entry for entry in earlier if (entry.get("id"), entry.get("type")) == (step["id"], step.get("type"))), {}
        )
        if same.get("status") == "in_progress" or same.get("event") == "agent_thought":
            same.update(step)
            return
    steps.append(step)


def _reports_error(document: object) -> bool:
    if not isinstance(document, dict):
        return False
    kinds = (str(document.get(key)).rpartition(".")[2] for key in ("type", "event", "object"))
    return bool(document.get("error") or document.get("errors")) or any(
        kind in ("error", "failed", "abort") for kind in kinds
    )
