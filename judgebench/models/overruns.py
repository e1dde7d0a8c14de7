"""Tracks the calls of a user's function that were given up on. A thread cannot be stopped, so they may still run."""

import os
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

# In seconds, for the interpreter's own clean-up.
_TIME_TO_END = 2


@dataclass(frozen=True)
class Overrun:
    function: object
    ended: threading.Event
    since: float = field(default_factory=time.monotonic)


_OVERRUNS: list[Overrun] = []


def record_overrun(function: object, ended: threading.Event) -> None:
    """Records a call that was given up on. `ended` is set when it does end."""
    _OVERRUNS.append(Overrun(function, ended))


def still_running(function: object) -> list[Overrun]:
    return [overrun for overrun in _OVERRUNS if not overrun.ended.is_set() and overrun.function == function]


def end_despite_overruns(code: int) -> None:
    """Forces the process to exit shortly if any call overran.

    Python would otherwise wait for any thread pool that such a call is stuck in.
    """
    if not _OVERRUNS:
        return
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    timer = threading.Timer(_TIME_TO_END, os._exit, [code])
    timer.daemon = True
    timer.start()
