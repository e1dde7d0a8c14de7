"""Streams one model's answer in a battle, without its thoughts or its name."""

import re
import threading
import time
from asyncio import CancelledError
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from typing import Literal

from judgebench.credentials import maskable_secrets, masked_in_part
from judgebench.errors import JudgebenchError
from judgebench.messages import note
from judgebench.models.budget import BudgetError
from judgebench.models.caller import Caller
from judgebench.models.client import Client
from judgebench.models.interface import Reply, Request
from judgebench.models.loop import wait_for
from judgebench.records import REASONING_MARKERS, Traits, has_marker, without_thinking
from judgebench.tasks.arena.self_naming import Names

Cause = Literal["failed", "silent", "budget", "stopped"]
# Each draft is rendered whole, so they are spaced out.
_SECONDS_BETWEEN_DRAFTS = 0.08
_LAST_WORD = re.compile(r"[!-~ァ-ー]{1,80}\Z")


@dataclass
class Contender:
    name: str
    traits: Traits
    model: Client
    # Its template opens the think block, so only the closing tag tells where the answer starts.
    thinks_unmarked: bool = False

    @property
    def aliases(self) -> tuple[str, str]:
        return self.name, self.traits.get("weights", "")


def draft(text: str, names: Names, thinks_unmarked: bool = False) -> str:
    """Gives the part of an unfinished answer that is safe to show. It may yet be a thought, so names are hidden."""
    if thinks_unmarked and not has_marker(text):
        return ""
    return _LAST_WORD.sub("", names.masked(without_thinking(text)))


def _thinks(contender: Contender, text: str, piece: str) -> bool:
    """True if the model may be reasoning. An empty piece stands for reasoning that the server sends apart."""
    return not piece or has_marker(text) or contender.thinks_unmarked


def _pieces(contender: Contender, request: Request, stop: threading.Event, patience: float) -> Iterator[str | Reply]:
    """Yields a reply's pieces, and then the reply. The call has its own thread, so one that hangs holds nothing up."""
    arrived: SimpleQueue[str | Reply | Exception] = SimpleQueue()

    def read() -> None:
        try:
            streamed = replace(request, streamed=True, on_piece=arrived.put)
            with suppress(CancelledError):
                arrived.put(wait_for(Caller().call(contender.model, streamed), stop))
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    heard_at = time.monotonic()
    while not stop.is_set():
        try:
            piece = arrived.get(timeout=0.1)
        except Empty:
            if time.monotonic() - heard_at > patience:
                raise TimeoutError from None
            continue
        if isinstance(piece, Exception):
            raise piece
        heard_at = time.monotonic()
        yield piece


def stream_answer(
    contender: Contender,
    request: Request,
    names: Names,
    show: Callable[[str], None],
    stop: threading.Event,
    patience: float,
) -> Reply | Cause:
    """Asks a model, and passes each draft to `show`. A draft is empty while the model thinks.

    Only the kind of a failure is returned, as its text may hold a name. That goes to the log.
    """
    text, shown_at = "", 0.0
    try:
        for piece in _pieces(contender, request, stop, patience):
            if isinstance(piece, Reply):
                if piece.error is not None:
                    raise JudgebenchError(piece.error)
                if not piece.text.lstrip().startswith(REASONING_MARKERS) and without_thinking(piece.text) != piece.text:
                    contender.thinks_unmarked = True
                return piece
            text += piece
            due = time.monotonic() - shown_at >= _SECONDS_BETWEEN_DRAFTS
            if due and ((visible := draft(text, names, contender.thinks_unmarked)) or _thinks(contender, text, piece)):
                show(masked_in_part(visible, maskable_secrets(contender.model.backend.secrets())))
                shown_at = time.monotonic()
    except TimeoutError:
        note("battle_silent", model=contender.name, seconds=patience)
        return "silent"
    except BudgetError as error:
        note("verbatim", text=error)
        return "budget"
    except Exception as error:  # whatever it is, the visitor must hear that this side failed
        note("battle_failed", model=contender.name, cause=error if isinstance(error, JudgebenchError) else repr(error))
        return "failed"
    return "stopped"
