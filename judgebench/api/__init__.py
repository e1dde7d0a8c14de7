"""Lets you use judgebench from Python: in a notebook, a script or pytest."""

from judgebench.api.judging import OpenJudge, Sample, judge_answers
from judgebench.api.results import Results, load_run
from judgebench.api.rewards import reward_function
from judgebench.api.running import assert_gate, run
from judgebench.judging.settings import JudgeSettings
from judgebench.models.backends.hf.settings import HfSettings
from judgebench.models.backends.openai.settings import OpenAISettings
from judgebench.models.backends.reward.settings import RewardSettings
from judgebench.models.settings import ModelSettings
from judgebench.records import Answer, Estimate
from judgebench.records import JudgmentRow as Judgment

__all__ = [
    "Answer",
    "Estimate",
    "HfSettings",
    "JudgeSettings",
    "Judgment",
    "ModelSettings",
    "OpenAISettings",
    "OpenJudge",
    "Results",
    "RewardSettings",
    "Sample",
    "assert_gate",
    "judge_answers",
    "load_run",
    "reward_function",
    "run",
]
