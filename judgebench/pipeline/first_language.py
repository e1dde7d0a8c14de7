"""The language of errors about a user's files, which come before the questions can tell it."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path

from judgebench.language import is_japanese
from judgebench.pipeline.settings import RunSettings

_FIRST_BYTES = 20_000


def _beginning(path: Path, encoding: str) -> str:
    with suppress(OSError, KeyError, LookupError, zipfile.BadZipFile):
        if path.suffix.lower() != ".xlsx":
            with path.open("rb") as file:
                return file.read(_FIRST_BYTES).decode(encoding, errors="ignore")
        with zipfile.ZipFile(path) as book, book.open("xl/sharedStrings.xml") as strings:
            return re.sub(r"<[^>]*>?", " ", strings.read(_FIRST_BYTES).decode(errors="ignore"))
    return ""


def files_are_japanese(settings: RunSettings) -> bool:
    paths = [Path(each).expanduser() for each in (settings.questions, *settings.answers) if each]
    # Reading a pipe would take its rows away.
    return any(is_japanese(_beginning(path, settings.encoding)) for path in paths if path.is_file())
