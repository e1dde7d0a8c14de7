"""Grades each answer, by default from 1 to 10."""

import re
from collections.abc import Mapping
from typing import ClassVar

from judgebench.judging.cases import Case
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.prompts.templates import builtin_prompt
from judgebench.judging.reading import read_grade
from judgebench.judging.settings import JudgeSettings
from judgebench.records import Grade, Kind


class Single(JudgeMode):
    kind: ClassVar[Kind] = "grade"
    symbols = tuple(str(grade) for grade in range(1, 11))
    lead = "grade_lead"
    examples = "grade"
    reads_fastchat = True
    takes_rewards = True

    def __init__(self, settings: JudgeSettings, language: str) -> None:
        super().__init__(settings, language)
        if settings.scale:
            self.symbols = tuple(map(str, range(settings.scale[0], settings.scale[1] + 1)))

    def prompt(self) -> str:
        """Gives the grading prompt with the ends of the scale filled in.

        The prompt file is written for 1 to 10, and holds no other number.
        """
        ends = {"1": f"{self.scale[0]:g}", "10": f"{self.scale[1]:g}"}
        return re.sub(r"(?<!\d)10?(?!\d)", lambda end: ends[end[0]], builtin_prompt("grade", self.language))

    def read(self, reply: str, case: Case) -> Grade | None:
        return None if (score := read_grade(reply, self.scale)) is None else Grade(score)

    def weigh(self, chances: Mapping[str, float], case: Case) -> Grade:
        """Gives the expected grade, from the probability of each grade's token."""
        expected = sum(float(symbol) * chance for symbol, chance in chances.items())
        return Grade(min(self.scale[1], max(self.scale[0], expected)))
