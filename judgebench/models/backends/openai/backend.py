"""Wraps a model behind an OpenAI-compatible server, and finds its API key."""

import os
from typing import TYPE_CHECKING

from judgebench.credentials import hidden_url_parts
from judgebench.errors import InputError
from judgebench.identity import content_hash, plain_json
from judgebench.messages import worded
from judgebench.models.backends.openai.failures import no_logprobs_error
from judgebench.models.backends.openai.options import OPENAI_URL, OpenAIOptions
from judgebench.models.backends.openai.wire import SchemaSupport
from judgebench.models.interface import MissingKeyError, Model, Reply, Request
from judgebench.models.loop import wait_for

if TYPE_CHECKING:
    from judgebench.models.backends.openai.calls import ChatCalls

_CHANGES_REPLIES = {"name", "api_version", "stop", "reasoning_tokens", "omit", "top_logprobs", "extra_body"}


class ApiModel(Model):
    def __init__(self, settings: OpenAIOptions, local_only: bool = False) -> None:
        self._local_only, self.settings, self.concurrency = local_only, settings, settings.concurrency
        self._system, self._code = settings.system_text(), settings.users_code()
        self._schemas = SchemaSupport()
        self._calls: ChatCalls | None = None
        self._in_settings = settings.secrets_in_settings()

    def fingerprint(self) -> str:
        changes = _CHANGES_REPLIES | (set() if self.settings.structured_output else {"structured_output"})
        options = plain_json(self.settings.model_dump(include=changes))
        return content_hash(
            [options, self.settings.server, self._system, *self._code, *hidden_url_parts(self.settings.url)]
        )

    def extra_cache_key(self, request: Request) -> object:
        return self.settings.extra_cache_key(request)

    def is_outdated(self, cached: Reply) -> bool:
        """Whether a reply was asked for without `neutral_sampling`, and so may have had the checkpoint's penalty."""
        return not self.settings.neutral_sampling.keys() <= {*cached.sent, *self.settings.omit}

    def secrets(self) -> set[str]:
        key = os.environ.get(self.settings.key_variable or "", "").strip()
        return self._in_settings | {key} if key else self._in_settings

    def check(self, example: Request) -> None:
        self._check_request(example)
        # Last, because a cached run forgives this error and no other.
        api_key(self.settings)

    def get_ready(self) -> None:
        import openai

        from judgebench.models.backends.openai import calls  # noqa: F401

        # The SDK imports its resources at their first use.
        _ = openai.AsyncOpenAI(api_key="none").chat.completions

    async def reply(self, request: Request) -> Reply:
        self._check_request(request)
        if self._calls is None:
            key = api_key(self.settings)
            # The SDK is slow to import, and a cached run never needs it.
            from judgebench.models.backends.openai.calls import ChatCalls

            self._calls = ChatCalls(self.settings, key, self.secrets(), self._schemas, self._local_only)
        return await self._calls.reply(request)

    def close(self) -> None:
        calls, self._calls = self._calls, None
        if calls:
            wait_for(calls.close())

    def _check_request(self, request: Request) -> None:
        sampling = request.sampling
        local_only = {
            "num_beams": sampling.num_beams > 1,
            "no_repeat_ngram_size": sampling.no_repeat_ngram_size > 0,
            "repetition_penalty": sampling.repetition_penalty != 1,
        }
        if used := [f"generation.{name}" for name, is_set in local_only.items() if is_set]:
            raise InputError(worded("in_process_only", model=self.settings.display_name, used=", ".join(used)))
        if request.symbols and not self.settings.logprobs:
            raise no_logprobs_error(self.settings)


def api_key(settings: OpenAIOptions) -> str | None:
    """Reads the API key from the environment. Raises MissingKeyError if one is needed and there is none."""
    variable = settings.key_variable
    key = os.environ.get(variable, "").strip() if variable else ""
    if not key and (settings.api_key_env or settings.url == OPENAI_URL):
        raise MissingKeyError(worded("key_needed", model=settings.display_name, variable=variable))
    # The HTTP library would quote such a key in its own error.
    if not (key.isascii() and key.isprintable()):
        raise InputError(worded("key_characters", variable=variable))
    return key or None
