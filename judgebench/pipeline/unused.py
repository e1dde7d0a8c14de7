"""Refuses a command in which something that the user gave would go unused."""

from collections.abc import Sequence

from judgebench.errors import InputError
from judgebench.messages import Note
from judgebench.pipeline.settings import Invocation

_ALWAYS = ("task", "experiment")
# The notes that say so, each with the keys by which another job of a sweep may still use it.
_DECIDED_BY = {
    "key_not_used": (),
    "keys_of_other_task": (),
    "key_of_other_benchmark": ("benchmark",),
    "model_not_used": ("answers",),
    "baseline_not_used": (
        "answers",
        "benchmark",
        "judge",
        "judge.mode",
        "judge.against",
        "model",
        "models",
        "model.path",
    ),
    "rubric_unused": ("judge", "judge.mode", "benchmark"),
    "prompts_unused": ("judge", "judge.mode", "benchmark"),
}


def unused_in(notes: Sequence[Note]) -> list[Note]:
    return [note for note in notes if note.key in _DECIDED_BY]


def refuse_unused(notes: Sequence[Note], invocation: Invocation) -> None:
    """Raises InputError, unless the job is one of a sweep whose other jobs may use what this one does not."""
    varied = {override.partition("=")[0] for override in invocation.varied}
    for note in unused_in(notes):
        if varied.isdisjoint((*_ALWAYS, *_DECIDED_BY[note.key])):
            raise InputError(str(note))
