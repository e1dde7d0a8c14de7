"""Marks whether an answer's statements are true."""

from judgebench.judging.cases import Case
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.prompts.templates import builtin_prompt
from judgebench.judging.reading import false_statements, read_yes_or_no
from judgebench.records import Mark


class Factcheck(JudgeMode):
    kind = "mark"
    references = "any"
    symbols = ("YES", "NO")

    def prompt(self) -> str:
        return builtin_prompt("factcheck", self.language)

    def read(self, reply: str, case: Case) -> Mark | None:
        if (passed := read_yes_or_no(reply)) is None:
            return None
        return Mark(passed, reason=None if passed else "\n".join(false_statements(reply)) or None)
