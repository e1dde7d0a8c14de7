"""The back end for OpenAI-compatible servers."""

from judgebench.models.openai.settings import OpenAISettings as OpenAISettings
