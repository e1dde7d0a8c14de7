"""Requests to chat-completion parameters, and the server's JSON to replies."""

import json
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from judgebench.identity import content_hash
from judgebench.models.interface import Reply, Request
from judgebench.models.openai.failures import TransientError, no_logprobs_error
from judgebench.models.openai.logprobs import Token, symbol_probabilities
from judgebench.models.openai.settings import OpenAISettings


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Logprobs(BaseModel):
    content: list[Token] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


@dataclass
class SchemaSupport:
    """Whether a server takes `response_format`. None until a reply has shown it."""

    accepted: bool | None = None


def limit_key(settings: OpenAISettings) -> str:
    modern = settings.is_openai or settings.api_version is not None
    return settings.max_tokens_key or ("max_completion_tokens" if modern else "max_tokens")


def parameters(request: Request, settings: OpenAISettings) -> dict[str, Any]:
    """Everything sent but the model and the messages. Defaults are left out, as some servers refuse even those."""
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
    if settings.stop:
        sent["stop"] = list(settings.stop)
    if request.symbols:
        sent |= {"logprobs": True, "top_logprobs": settings.top_logprobs}
    if request.json_schema and settings.structured_output:
        schema = {"name": "reply", "strict": True, "schema": json.loads(request.json_schema)}
        sent["response_format"] = {"type": "json_schema", "json_schema": schema}
    return {name: value for name, value in sent.items() if name not in settings.omit} | settings.extra_body


def read_reply(payload: bytes, request: Request, sent: dict[str, Any], settings: OpenAISettings) -> Reply:
    try:
        completion = _Completion.model_validate_json(payload)
    except ValidationError:
        raise TransientError("the server's reply is not a chat completion") from None
    choice, usage = completion.choices[0], completion.usage or _Usage()
    text = choice.message.content if choice.message.content is not None else choice.message.refusal
    reply = Reply(
        id=request.id,
        text=text or "",
        truncated=choice.finish_reason == "length",
        prompt_tokens=usage.prompt_tokens,
        completion_tokens=usage.completion_tokens,
        sent=sent,
    )
    if choice.finish_reason == "content_filter":
        return replace(reply, error="the server's content filter stopped the reply")
    if reply.truncated and not text:
        return replace(reply, error="the token limit ran out before any text; raise the model's .reasoning_tokens")
    if text is None:
        return replace(reply, error="the server's reply has no content")
    if not request.symbols:
        return reply
    tokens = (choice.logprobs and choice.logprobs.content) or []
    if text and not any(token.top_logprobs for token in tokens):
        raise no_logprobs_error(settings)
    if (probabilities := symbol_probabilities(tokens, request.symbols)) is None:
        return replace(reply, error="the reply holds no verdict to read probabilities at")
    return replace(reply, symbol_probabilities=probabilities)
