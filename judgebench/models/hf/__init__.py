"""The back end that runs Hugging Face models in this process."""

from judgebench.models.hf.settings import HfSettings as HfSettings
