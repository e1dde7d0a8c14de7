"""Other tools' files that we do not read. Each is refused by name, since some would pass for a table of ours."""

from collections.abc import Collection
from pathlib import Path

from judgebench.errors import InputError
from judgebench.messages import Note, worded

_INSPECT = Note("format_of_inspect")
# The fields that tell a format, and what to say of it.
_FORMATS = {
    ("eval", "plan", "samples"): _INSPECT,
    ("epoch", "input", "target", "output", "messages"): _INSPECT,
    ("data", "annotations", "project"): (Note("format_of_label_studio")),
    ("evalId", "results"): (Note("format_of_promptfoo")),
    ("doc_id", "doc", "resps"): (Note("format_of_harness")),
}


def refuse_unread_format(path: Path, fields: Collection[str]) -> None:
    for telling, advice in _FORMATS.items():
        if all(name in fields for name in telling):
            raise InputError(worded("format_unread", path=path, advice=advice))
    if path.suffix.lower() == ".eval":
        raise InputError(worded("archive_unread", path=path, inspect=_INSPECT))
