"""Marks an answer right or wrong against a short reference, however it is worded."""

from collections.abc import Sequence
from dataclasses import replace

from judgebench.errors import InputError
from judgebench.judging.cases import Case
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.prompts.templates import builtin_prompt
from judgebench.judging.reading import last_verdict
from judgebench.judging.rubric.criterion import Criterion
from judgebench.messages import Phrases, some_of, worded
from judgebench.records import Mark, Question


class ShortAnswer(JudgeMode):
    kind = "mark"
    references = "any"
    # Not YES and NO, which may be the reference itself.
    symbols = ("RIGHT", "WRONG")

    def check(self, questions: Sequence[Question]) -> None:
        if lacking := [q.id for q in questions if not all(q.reference(n) for n in range(1, len(q.turns) + 1))]:
            raise InputError(worded("short_answer_needs_references", lacking=some_of(lacking)))

    def prompt(self) -> str:
        return builtin_prompt("short_answer", self.language)

    def split(self, case: Case) -> list[Case]:
        """Gives the case one criterion, so that people who label it are asked the same thing as the judge."""
        say = Phrases(self.language, "prompts")
        return [replace(case, criteria=(Criterion(name="correct", description=say("matches_reference")),))]

    def read(self, reply: str, case: Case) -> Mark | None:
        symbol = (last_verdict(reply) or "").upper()
        reason = reply.rpartition("[[")[0].rpartition("\n")[0].strip() or None
        return Mark(symbol == "RIGHT", reason=reason) if symbol in self.symbols else None
