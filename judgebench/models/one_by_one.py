"""The model of a back end that defines only `complete`. It applies the settings that every model has."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from judgebench.credentials import masked, secrets_in
from judgebench.errors import InputError, JudgebenchError
from judgebench.messages import worded
from judgebench.models.interface import Model, Reply, Request, with_system_prompt


@dataclass(frozen=True, kw_only=True, eq=False)
class OneByOne(Model):
    concurrency = 1

    ask: Callable[[Request], str | Reply]
    name: str
    version: str
    system: str | None
    stop: tuple[str, ...]
    reasoning_tokens: int
    has_chat_template: bool
    destinations: list[str]

    def fingerprint(self) -> str:
        return self.version

    def check(self, example: Request) -> None:
        if self.has_chat_template:
            raise InputError(worded("messages_need_no_template", model=self.name))

    def complete(self, requests: Sequence[Request]) -> Iterator[Reply]:
        for request in requests:
            reply = self._reply(request)
            if request.symbols and reply.error is None and reply.symbol_probabilities is None:
                raise InputError(worded("model_gives_no_probabilities", model=self.name))
            if request.streamed and reply.text:
                yield Reply(id=request.id, text=reply.text, partial=True)
            yield reply

    def _reply(self, request: Request) -> Reply:
        limit = request.sampling.max_new_tokens + self.reasoning_tokens
        messages = with_system_prompt(request.messages, self.system)
        sampling = replace(request.sampling, max_new_tokens=limit)
        asked = replace(request, messages=messages, sampling=sampling, attempts=None)
        try:
            given = self.ask(asked)
        except JudgebenchError:
            raise
        except Exception as error:  # whatever the user's code raises fails that call, and is not our bug
            secrets = {secret for url in self.destinations for secret in secrets_in(url)}
            return Reply(id=request.id, error=masked(f"{type(error).__name__}: {error}", secrets))
        reply = given if isinstance(given, Reply) else Reply(id=request.id, text=given)
        if not isinstance(text := reply.text, str):
            return Reply(id=request.id, error=worded("complete_not_text", name=type(text).__name__))
        for stop in self.stop:
            text = text.partition(stop)[0]
        return replace(reply, id=request.id, text=text)
