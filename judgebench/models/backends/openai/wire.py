"""Converts requests to chat-completion parameters, and the server's JSON to replies."""

import json
from collections.abc import AsyncIterable, Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from judgebench.credentials import masked
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.models.backends.openai.failures import no_logprobs_error
from judgebench.models.backends.openai.logprobs import Token, one_token_probabilities, symbol_probabilities
from judgebench.models.backends.openai.options import OpenAIOptions
from judgebench.models.interface import Reply, Request
from judgebench.models.transport import TransientError, redacted
from judgebench.records import only_reasoning

# Finish reasons, as servers spell them. Some servers give none. Any other means that the reply broke off.
_ENDED = {"", "stop", "eos", "eos_token", "end", "end_turn", "stop_sequence", "complete", "completed"}
_CUT_OFF = {"length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
_FILTERED = {"content_filter", "refusal", "safety", "recitation", "prohibited_content", "blocklist", "sensitive"}
_TOOL_CALL = {"tool_calls", "function_call", "tool_use"}


class ServerMessage(BaseModel):
    """Holds the message in a server's reply.

    Values are not checked further, since pydantic may refuse half of a surrogate pair.
    """

    content: Any = None
    refusal: Any = None
    reasoning_content: Any = None
    reasoning: Any = None

    @property
    def _parts(self) -> list[dict[str, Any]]:
        parts = self.content if isinstance(self.content, list) else [self.content or self.refusal or self.content]
        return [{"text": part} if isinstance(part, str) else part for part in parts if isinstance(part, str | dict)]

    @property
    def text(self) -> str | None:
        shown = [part for part in self._parts if not _is_reasoning(part)]
        texts = [text for part in shown if isinstance(text := part.get("text", part.get("refusal")), str)]
        return "".join(texts).encode("utf-16", "surrogatepass").decode("utf-16", "replace") if texts else None

    @property
    def reasoned(self) -> bool:
        return bool(self.reasoning_content or self.reasoning) or any(map(_is_reasoning, self._parts))


def _is_reasoning(part: dict[str, Any]) -> bool:
    return bool(part.get("thought")) or any(word in str(part.get("type")) for word in ("thinking", "reasoning"))


class _Logprobs(BaseModel):
    content: list[Token] | None = None


class _Choice(BaseModel):
    # Gemini sends none with a reply that its filter stopped.
    message: ServerMessage | None = None
    error: Any = None
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    completion_tokens_details: dict[str, Any] | None = None

    @property
    def output(self) -> int | None:
        """Gives the output tokens that are billed.

        Some servers leave reasoning out of completion_tokens, and bill it all the same.
        """
        if self.completion_tokens is None:
            return None
        if self.total_tokens and self.prompt_tokens:
            return max(self.completion_tokens, self.total_tokens - self.prompt_tokens)
        reasoning = (self.completion_tokens_details or {}).get("reasoning_tokens")
        apart = reasoning if isinstance(reasoning, int) and reasoning > self.completion_tokens else 0
        return self.completion_tokens + apart


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


@dataclass
class SchemaSupport:
    """Remembers whether a server takes `response_format`. `accepted` is None until a reply has shown it."""

    accepted: bool | None = None


def limit_key(settings: OpenAIOptions) -> str:
    """Gives the name under which this server takes the limit on a reply's tokens."""
    modern = settings.is_openai or settings.api_version is not None
    return settings.max_tokens_key or ("max_completion_tokens" if modern else "max_tokens")


def parameters(request: Request, settings: OpenAIOptions) -> dict[str, Any]:
    """Gives everything sent but the model and the messages.

    Defaults are left out, as some servers refuse even those.
    """
    sampling = request.sampling
    sent: dict[str, Any] = {
        limit_key(settings): sampling.max_new_tokens + settings.reasoning_tokens,
        "temperature": sampling.temperature,
    }
    if sampling.temperature > 0:
        # Each sample needs its own seed, or a server that honours seeds would repeat itself.
        sent["seed"] = int(content_hash([request.seed, request.sample]), 16) % 2**31
        if sampling.top_p != 1:
            sent["top_p"] = sampling.top_p
    sent = settings.neutral_sampling | sent
    if settings.stop:
        sent["stop"] = list(settings.stop)
    if request.symbols:
        sent |= {"logprobs": True, "top_logprobs": settings.top_logprobs}
    if request.json_schema and settings.structured_output:
        schema = {"name": "reply", "strict": True, "schema": json.loads(request.json_schema)}
        sent["response_format"] = {"type": "json_schema", "json_schema": schema}
    return {name: value for name, value in sent.items() if name not in settings.omit} | settings.extra_body


def _parsed(payload: bytes) -> Any:
    try:
        return json.loads(payload.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def error_inside(payload: bytes) -> object:
    """Gives the error that a gateway sent with status 200, in place of a completion."""
    body = _parsed(payload) if b'"error"' in payload else None
    body = body[0] if isinstance(body, list) and body else body
    if not isinstance(body, dict) or body.get("choices"):
        return None
    return body if body.get("error") or body.get("object") == "error" else None


def read_reply(
    payload: bytes, request: Request, sent: dict[str, Any], settings: OpenAIOptions, secrets: Collection[str] = ()
) -> Reply:
    """Reads a chat completion as a reply. Raises TransientError if it is none, or if it broke off."""
    try:
        completion = _Completion.model_validate(_parsed(payload))
    except ValidationError:
        raise TransientError(worded("not_a_completion")) from None
    choice, usage = completion.choices[0], completion.usage or _Usage()
    message = choice.message or ServerMessage()
    text, ending = message.text, (choice.finish_reason or "").lower().partition(":")[0]
    reply = Reply(
        id=request.id,
        text=text or "",
        truncated=ending in _CUT_OFF,
        prompt_tokens=usage.prompt_tokens,
        completion_tokens=usage.output,
        sent=sent,
    )
    if ending in _FILTERED:
        return replace(reply, error=worded("content_filtered"), code="filtered")
    if choice.message is None:
        raise TransientError(worded("not_a_completion"))
    if ending in _TOOL_CALL:
        return replace(reply, error=worded("called_a_tool"))
    if choice.error or ending not in _ENDED | _CUT_OFF:
        cause = choice.error.get("message") if isinstance(choice.error, dict) else choice.error
        said = redacted(worded("reply_broke_off", cause=cause or f"finish_reason {choice.finish_reason}"), secrets)
        raise TransientError(said, reply=replace(reply, error=said))
    if only_reasoning(reply.text) or (not reply.text.strip() and (reply.truncated or message.reasoned)):
        return replace(reply, error=worded("reply_only_reasoning"), code="only_reasoning")
    if text is None:
        return replace(reply, error=worded("reply_has_no_content"))
    if not request.symbols:
        return reply
    tokens = (choice.logprobs and choice.logprobs.content) or []
    if text and not any(token.top_logprobs for token in tokens):
        raise no_logprobs_error(settings)
    if len(tokens) == 1 and not request.symbol_lead:
        probabilities = one_token_probabilities(tokens[0], request.symbols)
    else:
        probabilities = symbol_probabilities(tokens, request.symbols, text)
    if probabilities is None:
        return replace(reply, error=worded("no_verdict_to_weigh"), code="unreadable")
    return replace(reply, symbol_probabilities=probabilities)


async def read_stream(chunks: AsyncIterable[Any], on_text: Callable[[str], object], secrets: Collection[str]) -> bytes:
    """Hands on each piece of text, and an empty one for each of reasoning. Returns an unstreamed call's body."""
    pieces, held, reasoned, finish_reason, usage = [], "", False, None, None
    async for chunk in chunks:
        usage = chunk.usage.model_dump() if chunk.usage else usage
        for choice in (chunk.choices or ())[:1]:
            finish_reason = choice.finish_reason or finish_reason
            delta = ServerMessage.model_validate(choice.delta.model_dump(warnings=False) if choice.delta else {})
            reasoned |= delta.reasoned
            if delta.reasoned:
                on_text("")
            if piece := delta.text:
                pieces.append(piece)
                ready, held = _up_to_a_secret(masked(held + piece, secrets), secrets)
                if ready:
                    on_text(ready)
    if finish_reason is None:
        raise ValueError(worded("no_finish_reason"))
    if held:
        on_text(held)
    choices = [{"message": {"content": "".join(pieces), "reasoning": reasoned}, "finish_reason": finish_reason}]
    return json.dumps({"choices": choices, "usage": usage}).encode()


def _up_to_a_secret(text: str, secrets: Collection[str]) -> tuple[str, str]:
    """Splits off an ending that the next piece could turn into a secret."""
    first = max(0, len(text) - max(map(len, secrets), default=0))
    cut = next((at for at in range(first, len(text)) if any(s.startswith(text[at:]) for s in secrets)), len(text))
    return text[:cut], text[cut:]
