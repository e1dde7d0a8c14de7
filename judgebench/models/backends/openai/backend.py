"""A model behind an OpenAI-compatible server."""

import os
from collections.abc import Generator, Sequence

from judgebench.errors import InputError
from judgebench.identity import content_hash, plain_json
from judgebench.messages import worded
from judgebench.models.backends.openai.failures import no_logprobs_error
from judgebench.models.backends.openai.options import OPENAI_URL, OpenAIOptions
from judgebench.models.backends.openai.wire import SchemaSupport
from judgebench.models.feed import Feed
from judgebench.models.interface import MissingKeyError, Reply, Request
from judgebench.models.transport.workers import concurrent_replies

_CHANGES_REPLIES = {"name", "api_version", "stop", "reasoning_tokens", "omit", "top_logprobs", "extra_body"}


class ApiModel:
    def __init__(self, settings: OpenAIOptions, local_only: bool = False) -> None:
        self._local_only = local_only
        self.settings = settings
        self._system, self._code = settings.system_text(), settings.users_code()
        self._schemas = SchemaSupport()

    def fingerprint(self) -> str:
        changes = _CHANGES_REPLIES | (set() if self.settings.structured_output else {"structured_output"})
        options = plain_json(self.settings.model_dump(include=changes))
        return content_hash([options, self.settings.server, self._system, *self._code])

    def also_in_key(self, request: Request) -> object:
        return self.settings.also_in_key(request)

    def check(self, example: Request) -> None:
        self._check_request(example)
        # Last, because a cached run forgives this error and no other.
        api_key(self.settings)

    def complete(self, requests: Sequence[Request]) -> Generator[Reply, None, None]:
        if not requests:
            return
        for request in requests:
            self._check_request(request)
        yield from self.serve(Feed.of(requests))

    def serve(self, feed: Feed) -> Generator[Reply, None, None]:
        key = api_key(self.settings)
        from judgebench.models.backends.openai.calls import ChatCalls

        calls = ChatCalls(self.settings, key, self._system, self._schemas, self._local_only)
        yield from concurrent_replies(feed, calls.connect, self.settings.concurrency)

    def close(self) -> None:
        """Connections last only as long as one `complete`."""

    def _check_request(self, request: Request) -> None:
        sampling = request.sampling
        local_only = {
            "num_beams": sampling.num_beams > 1,
            "no_repeat_ngram_size": sampling.no_repeat_ngram_size > 0,
            "repetition_penalty": sampling.repetition_penalty != 1,
        }
        if used := [f"generation.{name}" for name, is_set in local_only.items() if is_set]:
            raise InputError(worded("in_process_only", model=self.settings.display_name, used=" or ".join(used)))
        if request.symbols and not self.settings.logprobs:
            raise no_logprobs_error(self.settings)


def api_key(settings: OpenAIOptions) -> str | None:
    variable = settings.key_variable
    key = os.environ.get(variable, "").strip() if variable else ""
    if not key and (settings.api_key_env or settings.url == OPENAI_URL):
        raise MissingKeyError(worded("key_needed", model=settings.display_name, variable=variable))
    # The HTTP library would quote such a key in its own error.
    if not (key.isascii() and key.isprintable()):
        raise InputError(worded("key_characters", variable=variable))
    return key or None
