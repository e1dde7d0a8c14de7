"""A grade from 1 to 10 for each answer."""

from collections.abc import Mapping

from judgebench.judging.cases import Case
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.reading import read_grade
from judgebench.judging.templates import builtin_prompt
from judgebench.records import GRADE_SCALE, Grade


class Single(JudgeMode):
    kind = "grade"
    symbols = tuple(str(grade) for grade in range(1, 11))
    lead = "grade_lead"
    examples = "grade"
    reads_fastchat = True

    def prompt(self) -> str:
        return builtin_prompt("grade", self.language)

    def read(self, reply: str, case: Case) -> Grade | None:
        return None if (score := read_grade(reply)) is None else Grade(score)

    def weigh(self, chances: Mapping[str, float], case: Case) -> Grade:
        expected = sum(float(symbol) * chance for symbol, chance in chances.items())
        return Grade(min(GRADE_SCALE[1], max(GRADE_SCALE[0], expected)))
