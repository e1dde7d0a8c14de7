"""Computes and writes what a model's tokens cost."""

from typing import Self

from pydantic import Field, model_validator

from judgebench.messages import Phrases, worded
from judgebench.settings import Settings


class Price(Settings):
    """Holds a price in US dollars for a million tokens. Reasoning tokens are output."""

    input: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    output: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    date: str | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.input is None) != (self.output is None):
            raise ValueError(worded("price_incomplete"))
        return self

    @property
    def known(self) -> bool:
        return self.input is not None

    def of(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        """Gives the cost of these tokens in dollars, or None if the price is unknown."""
        if self.input is None or self.output is None:
            return None
        return (prompt_tokens * self.input + completion_tokens * self.output) / 1e6

    def halved(self) -> Self:
        if self.input is None or self.output is None:
            return self
        return self.model_copy(update={"input": self.input / 2, "output": self.output / 2})


FREE = Price(input=0, output=0)


def dollars(amount: float | None, language: str = "en") -> str:
    if amount is None or 0 < amount < 0.0001:
        return Phrases(language, "spending")("unknown" if amount is None else "tiny")
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"
