"""Grades from 1 to 5, by a reference and the task's own marking notes."""

from collections.abc import Sequence

from judgebench.errors import InputError
from judgebench.judging.modes.single import Single
from judgebench.judging.prompts.templates import builtin_prompt
from judgebench.messages import worded
from judgebench.records import Question


class MarkingNotes(Single):
    references = "any"
    usual_scale = (1, 5)
    symbols = ("1", "2", "3", "4", "5")

    def check(self, questions: Sequence[Question]) -> None:
        if self.scale != self.usual_scale:
            raise InputError(worded("marking_notes_scale"))

    def prompt(self) -> str:
        return builtin_prompt("marking_notes", self.language)
