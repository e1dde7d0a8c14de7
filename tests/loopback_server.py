"""An OpenAI-compatible chat server on 127.0.0.1 whose replies a test decides."""

import json
import math
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


@dataclass(frozen=True)
class Response:
    status: int = 200
    json: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    # Sent in place of `json`, for a body that is not JSON.
    raw: bytes | None = None
    # Hangs up with no reply.
    dropped: bool = False
    # Seconds between the body's bytes.
    trickle: float = 0


def completion(text: str, finish_reason: str = "stop", top_logprobs: dict[str, float] | None = None) -> Response:
    """A successful reply. `top_logprobs` holds the labels' probabilities at the last [[verdict]] of the text."""
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text}}
    if top_logprobs is not None:
        verdict = re.fullmatch(r"(.*\[\[)(.*?)(\]\].*)", text, re.DOTALL)
        before, label, after = verdict.groups() if verdict else ("", text, "")
        tokens = [(before, {before: 1.0}), (label, top_logprobs), (after, {after: 1.0})]
        choice["logprobs"] = {"content": [token_entry(token, top) for token, top in tokens if token]}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "loopback", "choices": [choice]}
    return Response(json=body | {"usage": usage})


def token_entry(token: str, alternatives: dict[str, float]) -> dict[str, Any]:
    top = [{"token": text, "logprob": math.log(p)} for text, p in alternatives.items() if p > 0]
    return {"token": token, "logprob": math.log(alternatives.get(token) or 1e-9), "top_logprobs": top}


def refusal(status: int, message: str, *, headers: dict[str, str] | None = None, **details: str) -> Response:
    return Response(status, {"error": {"message": message, **details}}, headers or {})


def _as_events(response: Response) -> Response:
    """A completion as a stream of its words."""
    choice = response.json["choices"][0]
    deltas = [{"delta": {"content": word}} for word in re.findall(r"\s*\S+|\s+", choice["message"]["content"])]
    chunks = [{"choices": [each]} for each in (*deltas, {"delta": {}, "finish_reason": choice["finish_reason"]})]
    events = [*map(json.dumps, [*chunks, {"choices": [], "usage": response.json.get("usage")}]), "[DONE]"]
    raw = "".join(f"data: {event}\n\n" for event in events).encode()
    return Response(raw=raw, headers={"Content-Type": "text/event-stream"})


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class LoopbackServer:
    """Records each request's body, headers and path, in three lists of the same order."""

    def __init__(self, respond: Callable[[dict[str, Any]], str | Response], port: int = 0) -> None:
        self.respond = respond
        self.requests: list[dict[str, Any]] = []
        self.headers: list[dict[str, str]] = []
        self.paths: list[str] = []
        self._lock = threading.Lock()
        owner = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self) -> None:
                # A client that stops early hangs up in mid-reply.
                with suppress(ConnectionError):
                    super().handle()

            def do_POST(self) -> None:
                owner._serve(self)

            def log_message(self, format: str, *args: Any) -> None:
                pass

        self._server = _Server(("127.0.0.1", port), Handler)
        self.base_url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def _serve(self, handler: BaseHTTPRequestHandler) -> None:
        length = int(handler.headers["Content-Length"])
        received = handler.rfile.read(length)
        if len(received) < length:
            return
        body = json.loads(received)
        with self._lock:
            self.requests.append(body)
            self.headers.append({name.lower(): value for name, value in handler.headers.items()})
            self.paths.append(handler.path)
        result = self.respond(body)
        response = completion(result) if isinstance(result, str) else result
        if response.dropped:
            handler.close_connection = True
            return
        if body.get("stream") and response.status == 200 and response.raw is None:
            response = _as_events(response)
        payload = json.dumps(response.json).encode() if response.raw is None else response.raw
        handler.send_response(response.status)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(payload)), **response.headers}
        for name, value in headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        for piece in [bytes([byte]) for byte in payload] if response.trickle else [payload]:
            handler.wfile.write(piece)
            time.sleep(response.trickle)

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.shutdown()
        self._server.server_close()
