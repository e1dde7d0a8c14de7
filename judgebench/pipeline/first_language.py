"""The language of errors about a user's files, which come before the questions can tell it."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from judgebench.errors import InputError
from judgebench.language import is_japanese
from judgebench.messages import notes_in
from judgebench.pipeline.settings import RunSettings

_FIRST_BYTES = 20_000


def _beginning(path: Path, encoding: str) -> str:
    """Empty if the file cannot be read, which its own reader will then say."""
    with suppress(InputError, LookupError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError):
        if path.suffix.lower() != ".xlsx":
            with path.open("rb") as file:
                return file.read(_FIRST_BYTES).decode(encoding, errors="ignore")
        with zipfile.ZipFile(path) as book, book.open("xl/sharedStrings.xml") as strings:
            return re.sub(r"<[^>]*>?", " ", strings.read(_FIRST_BYTES).decode(errors="ignore"))
    return ""


@contextmanager
def in_the_language_of(paths: Sequence[Path], settings: RunSettings) -> Iterator[None]:
    if settings.shown_language or not any(is_japanese(_beginning(path, settings.encoding)) for path in paths):
        yield
        return
    try:
        with notes_in("ja"):
            yield
    except InputError as error:
        error.language = "ja"
        raise
