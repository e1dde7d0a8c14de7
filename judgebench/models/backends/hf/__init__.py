"""Runs Hugging Face models in this process."""

from judgebench.models.backends.hf.settings import HfSettings as HfSettings
