"""Notes: what a run dropped, replaced or assumed. They are data, worded where they are shown."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from judgebench.messages.catalogue import Phrases

_logger = logging.getLogger("judgebench")
_language: ContextVar[str | None] = ContextVar("language", default=None)
# A new thread has no language of its own, and takes the latest that is still in use.
_in_use = ["en"]
_collectors: ContextVar[tuple[list["Note"], ...]] = ContextVar("collectors", default=())
_held: ContextVar[list[tuple[int, "Note"]] | None] = ContextVar("held", default=None)
_dropping = ContextVar("dropping", default=False)
Value = TypeVar("Value")


def current_language() -> str:
    return _language.get() or _in_use[-1]


def worded(key: str, /, **values: object) -> str:
    """Returns a phrase of the section `notes` in the current language, for an error, a cause or a progress bar."""
    return str(Note(key, values))


@dataclass(frozen=True)
class Note:
    """Holds a phrase's key and values, to be worded later in any language. A value may be a note, or a list of them."""

    key: str
    values: Mapping[str, object] | None = None
    # True if something that the user's files ask for goes unchecked, which no gate may pass over.
    unchecked: bool = False
    # True for advice, of which a sweep prints only the first of each kind.
    is_hint: bool = False

    def text(self, language: str) -> str:
        def worded(value: object) -> object:
            if isinstance(value, list):
                return "; ".join(str(worded(part)) for part in value)
            return value.text(language) if isinstance(value, Note) else value

        return Phrases(language, "notes")(self.key, **{k: worded(v) for k, v in (self.values or {}).items()})

    def __str__(self) -> str:
        return self.text(current_language())


def note(key: str, /, **values: object) -> None:
    """Shows a note at once, and keeps it beside the run's figures whatever the log level is."""
    _give(Note(key, values))


def hint(key: str, /, **values: object) -> None:
    _give(Note(key, values, is_hint=True))


def unchecked(key: str, /, **values: object) -> None:
    """Notes that something which the user's files ask for will not be checked. Under a gate, the run is refused."""
    _give(Note(key, values, unchecked=True))


def _give(message: Note) -> None:
    if _dropping.get():
        return
    if not any(message in notes for notes in _collectors.get()):
        _show(logging.WARNING, message)
    _keep(message)


def inform(key: str, /, **values: object) -> None:
    """Shows a note at once, and does not keep it."""
    if not _dropping.get():
        _show(logging.INFO, Note(key, values))


def _keep(message: Note) -> None:
    for notes in _collectors.get():
        if message not in notes:
            notes.append(message)


def _show(level: int, message: Note) -> None:
    if (held := _held.get()) is None:
        _logger.log(level, message)
    else:
        held.append((level, message))


@contextmanager
def notes_in(language: str) -> Iterator[None]:
    """Sets the language in which this thread's notes and errors reach the terminal."""
    before = _language.set(language)
    _in_use.append(language)
    try:
        yield
    finally:
        _language.reset(before)
        del _in_use[len(_in_use) - 1 - _in_use[::-1].index(language)]


class _PlainText(logging.Handler):
    """Keeps what a user's plug-in logs as a warning."""

    def emit(self, record: logging.LogRecord) -> None:
        if not isinstance(record.msg, Note) and not _dropping.get():
            _keep(Note("verbatim", {"text": record.getMessage()}))


@contextmanager
def _set(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    before = variable.set(value)
    try:
        yield
    finally:
        variable.reset(before)


@contextmanager
def collected_notes() -> Iterator[list[Note]]:
    """Gathers this thread's notes, each once."""
    notes: list[Note] = []
    _logger.addHandler(handler := _PlainText(logging.WARNING))
    try:
        with _set(_collectors, (*_collectors.get(), notes)):
            yield notes
    finally:
        _logger.removeHandler(handler)


@contextmanager
def notes_held() -> Iterator[None]:
    """Shows this thread's notes only at the end, by when their language is known."""
    held: list[tuple[int, Note]] = []
    try:
        with _set(_held, held):
            yield
    finally:
        for level, message in held:
            _show(level, message)


def notes_dropped() -> AbstractContextManager[None]:
    """Discards the notes of a block, for work whose notes were given already or would be about placeholders."""
    return _set(_dropping, True)


def some_of(names: Iterable[str], shown: int = 8) -> str:
    """Joins names into a list that fits in a message, and counts those that it leaves out."""
    unique = [name if len(name) <= 60 else f"{name[:57]}..." for name in dict.fromkeys(names)]
    listed = " ".join(", ".join(unique[:shown]).split())
    return listed if len(unique) <= shown else worded("and_more", listed=listed, count=len(unique) - shown)
