"""One side's answer while it is being written."""

import re
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass

from judgebench.arena.self_naming import Names
from judgebench.errors import JudgebenchError
from judgebench.messages import note
from judgebench.models.interface import Reply, Request
from judgebench.records import REASONING_MARKERS, Traits, has_marker, without_thinking

# Each draft is rendered whole, so they are spaced out.
_SECONDS_BETWEEN_DRAFTS = 0.08
_LAST_WORD = re.compile(r"[!-~ァ-ー]{1,80}\Z")


@dataclass
class Contender:
    name: str
    traits: Traits
    stream: Callable[[Request], Generator[str | Reply, None, None]]
    # Its template opens the think block, so only the closing tag tells where the answer starts.
    thinks_unmarked: bool = False

    @property
    def aliases(self) -> tuple[str, str]:
        return self.name, self.traits.get("weights", "")


def draft(text: str, names: Names, thinks_unmarked: bool = False) -> str:
    """What is safe to show so far. It may yet turn out to be a thought, so it has no names, nor half of one."""
    if thinks_unmarked and not has_marker(text):
        return ""
    return _LAST_WORD.sub("", names.masked(without_thinking(text)))


def stream_answer(
    contender: Contender, request: Request, names: Names, show: Callable[[str], None], stop: threading.Event
) -> Reply | None:
    """None if the model failed or was stopped. The cause goes to the log alone."""
    text, shown_at = "", 0.0
    try:
        with closing(contender.stream(request)) as pieces:
            for piece in pieces:
                if stop.is_set():
                    return None
                if isinstance(piece, Reply):
                    if piece.error is not None:
                        raise JudgebenchError(piece.error)
                    if (
                        not piece.text.lstrip().startswith(REASONING_MARKERS)
                        and without_thinking(piece.text) != piece.text
                    ):
                        contender.thinks_unmarked = True
                    return piece
                text += piece
                due = time.monotonic() - shown_at >= _SECONDS_BETWEEN_DRAFTS
                if due and (visible := draft(text, names, contender.thinks_unmarked)):
                    show(visible)
                    shown_at = time.monotonic()
    except Exception as error:  # whatever it is, the visitor must hear that this side failed
        cause = error if isinstance(error, JudgebenchError) else repr(error)
        note("battle_failed", model=contender.name, cause=cause)
    return None
