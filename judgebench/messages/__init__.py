"""Every sentence, in every language. A language is a folder of phrase files here."""

from judgebench.messages.catalogue import Phrases, for_readers, languages, section
from judgebench.messages.notes import (
    Note,
    collected_notes,
    current_language,
    hint,
    inform,
    note,
    notes_dropped,
    notes_held,
    notes_in,
    some_of,
    unchecked,
    worded,
)

__all__ = [
    "Note",
    "Phrases",
    "collected_notes",
    "current_language",
    "for_readers",
    "hint",
    "inform",
    "languages",
    "note",
    "notes_dropped",
    "notes_held",
    "notes_in",
    "section",
    "some_of",
    "unchecked",
    "worded",
]
