"""The `train.*` keys."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from judgebench.pipeline.settings import Sources
from judgebench.settings import Settings


class TrainSettings(Settings):
    base: str | None = None
    # A rater's name. By default the only judge, or else people.
    teacher: str | None = None
    foreign: Sources = ()
    held_out: float = Field(default=0.2, gt=0, lt=1)
    epochs: PositiveFloat = 2
    learning_rate: PositiveFloat | None = None
    batch_size: PositiveInt = 16
    max_tokens: int = Field(default=512, ge=16)
    lora: PositiveInt | None = None
    device: Literal["auto", "cpu"] = "auto"

    @property
    def rate(self) -> float:
        return self.learning_rate or (2e-4 if self.lora else 2e-5)
