"""Asks which of two answers is better, and whether by far."""

import re
from collections.abc import Mapping
from dataclasses import replace

from judgebench.data.judgments.other_tools import LEVELS, SPELLINGS
from judgebench.judging.cases import Case
from judgebench.judging.modes.base import JudgeMode, likeliest
from judgebench.judging.prompts.templates import builtin_prompt
from judgebench.judging.reading import last_verdict
from judgebench.records import Preference, Winner


class FiveLevel(JudgeMode):
    kind = "preference"
    symbols = tuple(LEVELS)

    def prompt(self) -> str:
        """Gives the pairwise prompt with another last paragraph."""
        material = builtin_prompt("compare", self.language).rpartition("{% if verdict_only %}")[0]
        return material + builtin_prompt("five_levels", self.language)

    def read(self, reply: str, case: Case) -> Preference | None:
        return SPELLINGS.get(re.sub(r"\s", "", last_verdict(reply) or "").upper())

    def weigh(self, chances: Mapping[str, float], case: Case) -> Preference:
        def chance(winner: Winner) -> float:
            return sum(probability for symbol, probability in chances.items() if LEVELS[symbol].winner == winner)

        winners: tuple[Winner, ...] = ("model", "opponent", "tie")
        winner = max(winners, key=chance)
        level = LEVELS[likeliest({s: probability for s, probability in chances.items() if LEVELS[s].winner == winner})]
        return replace(level, probabilities=(chance("model"), chance("opponent"), chance("tie")))
