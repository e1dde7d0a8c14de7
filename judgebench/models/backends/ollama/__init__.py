"""The back end for Ollama."""

from judgebench.models.backends.ollama.settings import OllamaSettings as OllamaSettings
