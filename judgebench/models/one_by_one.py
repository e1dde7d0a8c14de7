"""The model of a back end that defines only `complete`. It applies the settings that every model has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebench.credentials import masked, secrets_in
from judgebench.errors import InputError, JudgebenchError
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.interface import Reply, Request
from judgebench.models.settings import ModelSettings, with_system_prompt


class OneByOne:
    def __init__(self, settings: ModelSettings) -> None:
        self.settings, self._system = settings, settings.system_text()
        shared = settings.model_dump(include={"chat_template", "stop", "reasoning_tokens"})
        which = [settings.weights, settings.destinations, settings.users_code()]
        self._fingerprint = content_hash([which, shared, self._system])

    def fingerprint(self) -> str:
        return self._fingerprint

    def check(self, example: Request) -> None:
        if self.settings.chat_template is not None:
            raise InputError(worded("messages_need_no_template", model=self.settings.display_name))

    def close(self) -> None:
        """Nothing was opened."""

    def complete(self, requests: Sequence[Request]) -> Iterator[Reply]:
        for request in requests:
            reply = self._reply(request)
            if request.symbols and reply.error is None and reply.symbol_probabilities is None:
                raise InputError(worded("model_gives_no_probabilities", model=self.settings.display_name))
            if request.streamed and reply.text:
                yield Reply(id=request.id, text=reply.text, partial=True)
            yield reply

    def _reply(self, request: Request) -> Reply:
        limit = request.sampling.max_new_tokens + self.settings.reasoning_tokens
        messages = with_system_prompt(request.messages, self._system)
        sampling = replace(request.sampling, max_new_tokens=limit)
        asked = replace(request, messages=messages, sampling=sampling, attempts=None, on_arrival=None)
        try:
            given = self.settings.complete(asked)
        except JudgebenchError:
            raise
        except Exception as error:  # whatever the user's code raises fails that call, and is not our bug
            secrets = {secret for url in self.settings.destinations for secret in secrets_in(url)}
            return Reply(id=request.id, error=masked(f"{type(error).__name__}: {error}", secrets))
        reply = given if isinstance(given, Reply) else Reply(id=request.id, text=given)
        if not isinstance(text := reply.text, str):
            return Reply(id=request.id, error=worded("complete_not_text", name=type(text).__name__))
        for stop in self.settings.stop:
            text = text.partition(stop)[0]
        return replace(reply, id=request.id, text=text)
