"""Calls models that Ollama serves."""

from judgebench.models.backends.ollama.settings import OllamaSettings as OllamaSettings
