"""One thing that is marked."""

import re
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from judgebench.messages import worded
from judgebench.records import MarkRule, Origin, Question
from judgebench.settings import Settings


def scale_from_text(scale: object) -> object:
    """`1-5`, or just `5`."""
    ends = re.findall(r"\d+", str(scale)) if isinstance(scale, str | int) else scale
    return ["1", *ends] if isinstance(ends, list) and len(ends) == 1 else ends


class Criterion(Settings):
    origin: ClassVar[Origin] = "rubric"

    name: str = Field(min_length=1)
    description: str = ""
    # Negative for a fault, which the description then names.
    weight: float = 1.0
    must_pass: bool = False
    scale: Annotated[tuple[int, int] | None, BeforeValidator(scale_from_text)] = None
    pass_at: float | None = None
    # What it is about: each turn, only the last one, or the conversation as a whole.
    scope: Literal["turn", "last_turn", "conversation"] = "turn"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.weight or (self.weight < 0 and self.scale):
            raise ValueError(worded("weight_unusable"))
        if self.scale and not 0 <= self.scale[0] < self.scale[1] <= 100:
            raise ValueError(worded("scale_unusable"))
        if self.pass_at is not None and not (self.scale and self.scale[0] < self.pass_at <= self.scale[1]):
            raise ValueError(worded("pass_at_unusable"))
        return self

    def applies(self, question: Question, turn: int) -> bool:
        return self.scope == "turn" or turn == len(question.turns)

    def rule_in(self, question: Question) -> MarkRule:
        at_the_end = self.scope == "last_turn" or self.origin == "case"
        return replace(self.rule, once=self.scope == "conversation" or (at_the_end and question.open_ended))

    @property
    def steps(self) -> range:
        return range(self.scale[0], self.scale[1] + 1) if self.scale else range(0)

    @property
    def rule(self) -> MarkRule:
        pass_at = self.pass_at or (sum(self.scale) // 2 + 1 if self.scale else None)
        return MarkRule(
            weight=self.weight, must_pass=self.must_pass, scale=self.scale, pass_at=pass_at, origin=self.origin
        )
