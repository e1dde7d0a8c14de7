"""Runs a model with a score head in this process."""

from judgebench.models.backends.reward.settings import RewardSettings as RewardSettings
