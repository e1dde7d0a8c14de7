"""AlpacaEval's comparison: the judge's whole reply is `m` for the first answer, or `M` for the second."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from judgebench.data.tables.reading import read_text
from judgebench.judging.cases import Case
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.prompts.other_tools import START, ChatMlTemplate
from judgebench.judging.prompts.templates import Template, builtin_prompt
from judgebench.models.interface import Request
from judgebench.records import Preference


class OneToken(JudgeMode):
    kind = "preference"
    takes_rewards = True
    symbols = ("m", "M")
    # One token is a whole reply, though the server calls it cut off.
    ending = ""

    def prompt(self) -> str:
        return builtin_prompt("one_token", self.language)

    def templates(self, file: Path) -> Sequence[Template] | None:
        source = read_text(file)
        return [ChatMlTemplate(source, str(file))] if source.lstrip().startswith(START) else None

    def shows(self, case: Case) -> bool:
        """Whether this is the order that AlpacaEval draws, so that each pair stands as it did for the leaderboard."""
        model_first = Random(f"is_switched_outputs{case.question.turns[0]}0").random() >= 0.5
        return case.reversed != model_first

    def decide(self, case: Case) -> Sequence[Preference] | None:
        first, second = ([answer.transcript for answer in side] for side in case.sides)
        return [Preference("tie")] if first == second else None

    def request(self, plain: Request, case: Case | None) -> Request:
        return plain if self.settings.verdict == "text" else replace(plain, symbols=self.symbols, symbol_lead="")

    def read(self, reply: str, case: Case) -> Preference | None:
        return {"m": Preference("model"), "M": Preference("opponent")}.get(reply.strip(" \t\r\n\"'`*."))

    def weigh(self, chances: Mapping[str, float], case: Case) -> Preference:
        first, second = chances["m"], chances["M"]
        return Preference("tie" if first == second else "model" if first > second else "opponent", (first, second, 0.0))
