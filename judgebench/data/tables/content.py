"""Opens a user's file, within the limit on its size."""

from pathlib import Path

from judgebench.data.tables.rows import MAX_FILE_BYTES
from judgebench.errors import InputError
from judgebench.messages import worded

# The limits are on input. Whatever a run wrote must read back.
OUR_ROW = '{"format_version"'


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
