"""Defines the keys of `backend: reward`."""

from typing import Self

from pydantic import model_validator

from judgebench.messages import worded
from judgebench.models.backends.hf.options import HfOptions

_FOR_WRITING = ("chat_template", "stop", "reasoning_tokens", "tokenizer", "engine")


class RewardOptions(HfOptions):
    gives_rewards = True
    backend: str = "reward"
    # Whether a text that is too long is cut, and counted as such. Otherwise it is a counted failure.
    cut: bool = False
    # For a head with several outputs: the label whose log-odds are the reward.
    output: str | None = None

    @model_validator(mode="after")
    def _writes_nothing(self) -> Self:
        if set_keys := [key for key in _FOR_WRITING if getattr(self, key) != HfOptions.model_fields[key].default]:
            raise ValueError(worded("reward_model_key", key=set_keys[0]))
        return self
