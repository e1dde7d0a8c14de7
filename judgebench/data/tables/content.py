"""Opens a user's file, and keeps what is made of it for the other readers that look at the same file."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from judgebench.data.tables.rows import MAX_FILE_BYTES
from judgebench.errors import InputError
from judgebench.messages import note, unchecked, worded

T = TypeVar("T")
# The limits are on input. Whatever a run wrote must read back.
OUR_ROW = '{"format_version"'
_kept: ContextVar[dict[Hashable, Any] | None] = ContextVar("kept", default=None)


@contextmanager
def each_file_read_once() -> Iterator[None]:
    """Within this, a file is opened and parsed once, however many readers are given its path."""
    outer = _kept.get()
    before = _kept.set({} if outer is None else outer)
    try:
        yield
        if outer is None:
            for action in once("last", list[Callable[[], None]]):
                action()
    finally:
        _kept.reset(before)


def once(key: Hashable, make: Callable[[], T]) -> T:
    """Within `each_file_read_once` the result is shared, so it must not be changed."""
    kept = _kept.get()
    if kept is None:
        return make()
    if key not in kept:
        kept[key] = make()
    result: T = kept[key]
    return result


def file_note(key: str, /, **values: object) -> None:
    """A note that is not repeated where one file has two roles, such as questions and answers."""
    once(("note", key, repr(values)), lambda: note(key, **values))


def file_unchecked(key: str, /, **values: object) -> None:
    once(("unchecked", key, repr(values)), lambda: unchecked(key, **values))


def when_all_are_read(action: Callable[[], None]) -> None:
    """At the end of `each_file_read_once`, or now if there is none."""
    if _kept.get() is None:
        action()
    else:
        once("last", list[Callable[[], None]]).append(action)


def file_content(path: Path) -> bytes:
    return once(("content", path), lambda: _read(path))


def first_line(path: Path) -> bytes:
    if _kept.get() is None:
        with path.open("rb") as stream:
            return stream.readline()
    content = file_content(path)
    return content[: content.find(b"\n") + 1 or None]


def file_size(path: Path) -> int:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if path.is_dir():
        raise InputError(worded("folder_not_a_file", path=path))
    return size


def _read(path: Path) -> bytes:
    too_large = file_size(path) > MAX_FILE_BYTES
    try:
        with path.open("rb") as stream:
            if too_large and not stream.peek().startswith(OUR_ROW.encode()):
                raise InputError(worded("file_too_large", path=path, max_file_bytes=MAX_FILE_BYTES // 10**6))
            return stream.read()
    except OSError as error:
        raise InputError(worded("file_unreadable", path=path, error=error)) from None
