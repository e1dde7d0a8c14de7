"""The back end for Ollama."""

from judgebench.models.ollama.settings import OllamaSettings as OllamaSettings
