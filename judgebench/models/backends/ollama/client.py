"""Redirects chat completions to Ollama's own route.

The HTTP client does this, so that retries and budgets stay in one place.
"""

import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import httpx2
import openai

from judgebench.messages import worded
from judgebench.models.backends.openai.options import OpenAIOptions

Json = dict[str, Any]
# Ollama fills in whatever is left out, from the Modelfile or from its own defaults.
_NEUTRAL = {"top_p": 1, "top_k": 0, "min_p": 0, "repeat_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}
_OPTIONS = {name: name for name in (*_NEUTRAL, "temperature", "seed", "stop", "num_ctx")}
_SIGNATURE = b'"system_fingerprint":"fp_ollama"'


_OPTIONS |= {"max_tokens": "num_predict", "max_completion_tokens": "num_predict"}


def chat_request(body: Json, options: Json, omit: tuple[str, ...]) -> Json:
    """Converts the body of an OpenAI chat request into one for Ollama's /api/chat."""
    rest = {name: value for name, value in body.items() if name not in _OPTIONS}
    options = {name: value for name, value in _NEUTRAL.items() if name not in omit} | options
    options |= {_OPTIONS[name]: value for name, value in body.items() if name in _OPTIONS}
    options |= rest.pop("options", None) or {}
    if isinstance(options.get("stop"), str):
        options["stop"] = [options["stop"]]
    shape = rest.pop("response_format", None) or {}
    if shape.get("type") in ("json_schema", "json_object"):
        rest["format"] = shape.get("json_schema", {}).get("schema", "json")
    if effort := (rest.pop("reasoning", None) or {}).get("effort") or rest.pop("reasoning_effort", None):
        rest["think"] = effort != "none" and effort
    return {"stream": False} | rest | {"options": options, "truncate": False, "shift": False}


def completion(reply: Json, streamed: bool) -> Json:
    """Converts Ollama's whole reply, or one piece of its stream, into OpenAI's format."""
    if "error" in reply:
        return {"error": {"message": str(reply["error"])}}
    message = reply.get("message") or {}
    choice = {
        "index": 0,
        "delta" if streamed else "message": {"content": message.get("content"), "reasoning": message.get("thinking")},
        "finish_reason": None,
        "logprobs": {"content": reply.get("logprobs")},
    }
    if not reply.get("done"):
        return {"choices": [choice]} if streamed else {"error": {"message": worded("ollama_broke_off")}}
    usage = {"prompt_tokens": reply.get("prompt_eval_count"), "completion_tokens": reply.get("eval_count")}
    return {"choices": [choice | {"finish_reason": reply.get("done_reason") or "length"}], "usage": usage}


def refusal(status: int, text: str) -> tuple[int, Json]:
    """Converts Ollama's error into OpenAI's format, with advice if the context window was too small."""
    if "context length" in text or "context size" in text:
        advice = worded("ollama_window_too_small")
        return 400, {"error": {"message": advice}}
    return status, {"error": {"message": text}}


class OllamaAwareClient(openai.DefaultAsyncHttpxClient):
    """Sends requests to Ollama's own route if the server is Ollama.

    Where the settings do not say so, the first reply shows it, and that request is sent again.
    """

    def __init__(self, settings: OpenAIOptions, **options: Any) -> None:
        super().__init__(**options)
        self._settings = settings
        self._is_ollama = settings.ollama_options is not None

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if self._is_ollama:
            native = await self._native(request, options)
            if native.status_code not in (404, 405):
                return native
        response = await super().send(request, **options)
        if self._is_ollama:
            # Another server may stand at this address. Ollama's own /v1 is not to be trusted.
            await response.aread()
            return (
                httpx2.Response(400, json={"error": worded("ollama_api_hidden")}, request=request)
                if _SIGNATURE in response.content
                else response
            )
        if options.get("stream") or _SIGNATURE not in response.content:
            return response
        again = await self._native(request, options)
        # A gateway in front of Ollama may pass on /v1 alone.
        self._is_ollama = again.status_code not in (401, 403, 404, 405)
        return again if self._is_ollama else response

    async def _native(self, request: httpx2.Request, options: dict[str, Any]) -> httpx2.Response:
        body = chat_request(json.loads(request.content), self._settings.ollama_options or {}, self._settings.omit)
        root = request.url.path.removesuffix("/chat/completions").removesuffix("/v1")
        native = httpx2.Request(
            "POST",
            request.url.copy_with(path=f"{root}/api/chat"),
            headers={name: value for name, value in request.headers.items() if name != "content-length"},
            json=body,
            extensions=request.extensions,
        )
        response = await super().send(native, **options)
        if response.is_success and body["stream"]:
            if "event-stream" in response.headers.get("content-type", ""):
                return response
            return httpx2.Response(200, stream=_Events(response), request=request)
        await response.aread()
        status, reply = response.status_code, {"error": response.text}
        with suppress(ValueError, TypeError):
            reply = dict(response.json())
        if response.is_success and "error" not in reply:
            reply = reply if "choices" in reply else completion(reply, streamed=False)
        else:
            status, reply = refusal(status, str(reply.get("error", reply)))
        return httpx2.Response(status, content=json.dumps(reply), request=request)


class _Events(httpx2.AsyncByteStream):
    """Passes on Ollama's lines of JSON as server-sent events."""

    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        held = b""
        # Not aiter_lines, which also splits at line breaks that JSON allows inside a string.
        async for data in self._response.aiter_bytes():
            *lines, held = (held + data).split(b"\n")
            for line in filter(bytes.strip, lines):
                yield f"data: {json.dumps(completion(json.loads(line), streamed=True))}\n\n".encode()

    async def aclose(self) -> None:
        await self._response.aclose()
