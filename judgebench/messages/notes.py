"""Notes: what a run dropped, replaced or assumed. They travel as log records, and are worded where they are shown."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from judgebench.messages.catalogue import Phrases

_logger = logging.getLogger("judgebench")
_language: ContextVar[str | None] = ContextVar("language", default=None)
# A new thread has no language of its own, and takes the latest that is still in use.
_in_use = ["en"]


def current_language() -> str:
    return _language.get() or _in_use[-1]


def worded(key: str, /, **values: object) -> str:
    """A phrase of the section `notes`, now: for an error, a failure's cause or a progress bar."""
    return str(Note(key, values))


@dataclass(frozen=True)
class Note:
    """A phrase of the section `notes`. A value may be a note, or a list of them."""

    key: str
    values: Mapping[str, object] | None = None

    def text(self, language: str) -> str:
        def worded(value: object) -> object:
            if isinstance(value, list):
                return "; ".join(str(worded(part)) for part in value)
            return value.text(language) if isinstance(value, Note) else value

        return Phrases(language, "notes")(self.key, **{k: worded(v) for k, v in (self.values or {}).items()})

    def __str__(self) -> str:
        return self.text(current_language())


def note(key: str, /, **values: object) -> None:
    """Shown at once, and kept beside the run's figures."""
    _logger.warning(Note(key, values))


def inform(key: str, /, **values: object) -> None:
    """Shown at once, and not kept."""
    _logger.info(Note(key, values))


@contextmanager
def notes_in(language: str) -> Iterator[None]:
    """The language in which this thread's notes and errors reach the terminal."""
    before = _language.set(language)
    _in_use.append(language)
    try:
        yield
    finally:
        _language.reset(before)
        del _in_use[len(_in_use) - 1 - _in_use[::-1].index(language)]


@contextmanager
def collected_notes() -> Iterator[list[Note]]:
    """This thread's notes, each once."""
    notes: list[Note] = []
    thread = threading.get_ident()

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            # A user's plug-in may log plain text.
            found = record.msg if isinstance(record.msg, Note) else Note("verbatim", {"text": record.getMessage()})
            if record.thread == thread and found not in notes:
                notes.append(found)

    _logger.addHandler(collector := Collector(logging.WARNING))
    try:
        yield notes
    finally:
        _logger.removeHandler(collector)


@contextmanager
def notes_once() -> Iterator[None]:
    """For work that reads one file twice."""
    given: list[object] = []
    thread = threading.get_ident()

    def is_new(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            if record.msg in given:
                return False
            given.append(record.msg)
        return True

    _logger.addFilter(is_new)
    try:
        yield
    finally:
        _logger.removeFilter(is_new)


@contextmanager
def notes_held() -> Iterator[None]:
    """This thread's notes reach the terminal only at the end, by when their language is known."""
    held: list[tuple[logging.Handler, logging.LogRecord]] = []
    thread = threading.get_ident()

    def holding(handler: logging.Handler) -> Callable[[logging.LogRecord], bool]:
        def passes(record: logging.LogRecord) -> bool:
            if record.thread == thread:
                held.append((handler, record))
            return record.thread != thread

        return passes

    filters = {handler: holding(handler) for handler in _logger.handlers}
    for handler, holds in filters.items():
        handler.addFilter(holds)
    try:
        yield
    finally:
        for handler, holds in filters.items():
            handler.removeFilter(holds)
        for handler, record in held:
            handler.handle(record)


@contextmanager
def notes_dropped() -> Iterator[None]:
    """For work whose notes have been given already, or would be about nothing real."""
    level = _logger.level
    _logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        _logger.setLevel(level)
