"""Calls OpenAI-compatible servers."""

from judgebench.models.backends.openai.settings import OpenAISettings as OpenAISettings
