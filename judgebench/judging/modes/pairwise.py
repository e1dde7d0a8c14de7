"""Asks which of two answers is better."""

from collections.abc import Mapping

from judgebench.judging.cases import Case
from judgebench.judging.modes.base import JudgeMode, likeliest
from judgebench.judging.prompts.templates import builtin_prompt
from judgebench.judging.reading import CHOICES, Choice, read_choice
from judgebench.records import Preference, Winner

_WINNERS: dict[Choice, Winner] = {"A": "model", "B": "opponent", "tie": "tie"}


class Pairwise(JudgeMode):
    kind = "preference"
    symbols = ("A", "B", "C")
    examples = "compare"
    reads_fastchat = True
    takes_rewards = True

    def prompt(self) -> str:
        return builtin_prompt("compare", self.language)

    def read(self, reply: str, case: Case) -> Preference | None:
        choice = read_choice(reply)
        return Preference(_WINNERS[choice]) if choice else None

    def weigh(self, chances: Mapping[str, float], case: Case) -> Preference:
        return Preference(_WINNERS[CHOICES[likeliest(chances)]], (chances["A"], chances["B"], chances["C"]))
