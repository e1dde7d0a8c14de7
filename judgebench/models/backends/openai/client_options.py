"""Gives the options that the SDK's clients are built with."""

import logging
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import openai

from judgebench.models.backends.openai.options import OpenAIOptions

_CONNECT_SECONDS = 10


def client_options(settings: OpenAIOptions, key: str | None) -> dict[str, Any]:
    # It logs a line for every request.
    logging.getLogger("httpx2").setLevel(logging.WARNING)
    options: dict[str, Any] = {
        # Given no key, the SDK would send OPENAI_API_KEY to whatever server this is.
        "api_key": key or "none",
        # The SDK's own retries cannot tell an empty quota from a rate limit.
        "max_retries": 0,
        "timeout": openai.Timeout(settings.timeout, connect=_CONNECT_SECONDS),
        "default_query": dict(parse_qsl(urlsplit(settings.url).query, keep_blank_values=True)),
    }
    if not (settings.is_openai or settings.dated_azure):
        options["default_headers"] = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
    return options
