"""Converts requests to rows and rows to replies, in the same way for every engine."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from judgebench.messages import worded
from judgebench.models.backends.hf.prompts import Prompter
from judgebench.models.backends.hf.rows import Row
from judgebench.models.backends.hf.symbols import Choice
from judgebench.models.interface import Reply, Request


@dataclass(frozen=True)
class Translator:
    """Converts between requests and tokens, within the model's context length."""

    prompter: Prompter
    # The most tokens in a prompt and its reply.
    context: int
    reasoning_tokens: int
    always_sent: dict[str, Any]

    def row(self, request: Request) -> Row | Reply:
        """Turns a request into a row to generate, or into a failed reply if its prompt is too long."""
        try:
            prompt = self.prompter.encode(request.messages)
            wanted = request.sampling.max_new_tokens + self.reasoning_tokens
            return Row(request, prompt, min(wanted, self._room(len(prompt))))
        except ValueError as error:
            return Reply(id=request.id, error=str(error))

    def choice(self, request: Request) -> Choice | Reply:
        """Turns a request into symbols to score, or into a failed reply if its prompt is too long."""
        try:
            choice = Choice.of(request, self.prompter)
            self._room(len(choice.prompt) + max(map(len, choice.endings)) - 1)
        except ValueError as error:
            return Reply(id=request.id, error=str(error))
        return choice

    def reply(self, row: Row) -> Reply:
        return Reply(
            id=row.request.id,
            text=self.prompter.decode(row.reply),
            truncated=not row.stopped,
            prompt_tokens=len(row.prompt),
            completion_tokens=len(row.reply),
            sent=asdict(replace(row.request.sampling, max_new_tokens=row.limit)) | self.always_sent,
        )

    def _room(self, length: int) -> int:
        if length >= self.context:
            raise ValueError(worded("prompt_too_long", length=length, context=self.context))
        return self.context - length
