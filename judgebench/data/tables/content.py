"""Opens a user's file, and refuses one that is too large or in a format that we do not read."""

from collections.abc import Collection
from pathlib import Path

from judgebench.data.tables.rows import MAX_FILE_BYTES
from judgebench.errors import InputError
from judgebench.messages import Note, worded

# The limits are on input. Whatever a run wrote must read back.
OUR_ROW = '{"format_version"'
_INSPECT = Note("format_of_inspect")
# The fields that tell a format, and what to say of it.
_FORMATS = {
    ("eval", "plan", "samples"): _INSPECT,
    ("epoch", "input", "target", "output", "messages"): _INSPECT,
    ("data", "annotations", "project"): (Note("format_of_label_studio")),
    ("evalId", "results"): (Note("format_of_promptfoo")),
    ("doc_id", "doc", "resps"): (Note("format_of_harness")),
}


def file_size(path: Path) -> int:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if path.is_dir():
        raise InputError(worded("folder_not_a_file", path=path))
    return size


def file_content(path: Path) -> bytes:
    too_large = file_size(path) > MAX_FILE_BYTES
    try:
        with path.open("rb") as stream:
            if too_large and not stream.peek().startswith(OUR_ROW.encode()):
                raise InputError(worded("file_too_large", path=path, max_file_bytes=MAX_FILE_BYTES // 10**6))
            return stream.read()
    except OSError as error:
        raise InputError(worded("file_unreadable", path=path, error=error)) from None


def refuse_unread_format(path: Path, fields: Collection[str]) -> None:
    """Refuses another tool's file by name, since some would pass for a table of ours."""
    for telling, advice in _FORMATS.items():
        if all(name in fields for name in telling):
            raise InputError(worded("format_unread", path=path, advice=advice))
    if path.suffix.lower() == ".eval":
        raise InputError(worded("archive_unread", path=path, inspect=_INSPECT))
