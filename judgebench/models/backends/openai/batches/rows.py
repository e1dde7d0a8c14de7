"""The lines of a batch's input and output files."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from judgebench.errors import JudgebenchError
from judgebench.messages import worded
from judgebench.models.backends.openai.failures import Refusal
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.backends.openai.wire import parameters, read_reply
from judgebench.models.interface import Attempts, Reply, Request, with_system_prompt
from judgebench.models.transport.redaction import redacted
from judgebench.models.transport.retries import TransientError

# The documented limits of one input file.
MOST_REQUESTS, MOST_BYTES = 50_000, 200_000_000


def input_line(key: str, request: Request, settings: OpenAIOptions, system: str | None) -> bytes:
    """Raises ValueError for a request that no batch can hold."""
    messages = [{"role": m.role, "content": m.content} for m in with_system_prompt(request.messages, system)]
    body = {"model": settings.name, "messages": messages} | parameters(request, settings)
    row = {"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": body}
    try:
        line = json.dumps(row, ensure_ascii=False).encode() + b"\n"
    except UnicodeEncodeError:
        raise ValueError(worded("prompt_not_unicode")) from None
    if len(line) > MOST_BYTES:
        raise ValueError(worded("prompt_over_batch_limit"))
    return line


def input_files(lines: Iterable[tuple[str, bytes]]) -> Iterator[dict[str, bytes]]:
    part: dict[str, bytes] = {}
    size = 0
    for key, line in lines:
        if len(part) == MOST_REQUESTS or size + len(line) > MOST_BYTES:
            yield part
            part, size = {}, 0
        part[key] = line
        size += len(line)
    if part:
        yield part


def unbilled(request: Request, error: str) -> Reply:
    (request.attempts or Attempts()).refused()
    return Reply(id=request.id, error=error, code="refused")


@dataclass(frozen=True)
class Result:
    key: str
    # 0 for a request that was never run.
    status: int
    body: Any

    @classmethod
    def read(cls, line: bytes) -> Self | None:
        try:
            row = json.loads(line.decode("utf-8-sig", "replace"))
            if response := row.get("response"):
                return cls(str(row["custom_id"]), int(response["status_code"]), response["body"])
            return cls(str(row["custom_id"]), 0, row["error"]["message"])
        except (ValueError, KeyError, TypeError, AttributeError):
            return None

    def worth_repeating(self, settings: OpenAIOptions) -> bool:
        if self.status in (0, 200):
            return False
        refusal = Refusal.read(self.status, self.body, ())
        try:
            refusal.raise_if_fatal(settings, ())
        except JudgebenchError:
            return False
        return refusal.transient

    def reply(
        self, request: Request, settings: OpenAIOptions, secrets: Collection[str]
    ) -> tuple[Reply, JudgebenchError | None]:
        """And an error that ends the run, which must wait until the replies that were paid for are saved."""
        if not self.status:
            return unbilled(request, redacted(worded("batch_skipped_row", body=self.body), secrets)), None
        sent = parameters(request, settings)
        try:
            if self.status == 200:
                return read_reply(json.dumps(self.body).encode(), request, sent, settings, secrets), None
            refusal = Refusal.read(self.status, self.body, secrets)
            refusal.raise_if_fatal(settings, sent)
        except TransientError as error:
            return error.reply or Reply(id=request.id, error=str(error), sent=sent), None
        except JudgebenchError as error:
            failed = Reply(id=request.id, error=str(error)) if self.status == 200 else unbilled(request, str(error))
            return failed, error
        return unbilled(request, str(refusal)), None
