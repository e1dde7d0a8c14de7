"""API calls, cached as they arrive, against what a loopback server allows: by its latency, then by its rate limit."""

import asyncio
import multiprocessing
import socket
import tempfile
import time
from collections import deque
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from timing import ask_all, client, print_machine, timed

from judgebench.models.backends.openai.settings import OpenAISettings
from judgebench.models.interface import Request
from judgebench.records import Message

CONCURRENCY = 64


def serve(listener: socket.socket, latency: float, rate: int | None, headers: dict[str, str]) -> None:
    app, accepted = FastAPI(), deque[float](maxlen=rate)

    @app.post("/v1/chat/completions")
    async def complete() -> JSONResponse:
        if rate:
            if len(accepted) == rate and time.monotonic() - accepted[0] < 1:
                return JSONResponse({"error": {"message": "Too many requests"}}, 429, headers)
            accepted.append(time.monotonic())
        await asyncio.sleep(latency)
        return JSONResponse({"choices": [{"message": {"content": "[[5]]"}, "finish_reason": "stop"}]})

    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


def measure(
    name: str, calls: int, latency: float, rate: int | None = None, headers: dict[str, str] | None = None
) -> None:
    with socket.create_server(("127.0.0.1", 0), backlog=256) as listener, tempfile.TemporaryDirectory() as cache:
        # Otherwise the server adds 40 ms to every reply, waiting for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = multiprocessing.Process(target=serve, args=(listener, latency, rate, headers or {}), daemon=True)
        server.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        model = client(OpenAISettings(name="m", base_url=url, concurrency=CONCURRENCY), Path(cache))
        first, *requests = (
            Request(id=n, messages=(Message("user", f"{n} {'word ' * 500}"),)) for n in range(calls + 1)
        )
        ask_all(model, [first])
        seconds, replies = timed(name, lambda: ask_all(model, requests))
        server.terminate()
    limit = rate or CONCURRENCY / latency
    print(
        f"  {calls / seconds / limit:.1%} of {limit:g} calls a second; {sum(bool(r.error) for r in replies)} failures"
    )


if __name__ == "__main__":
    print_machine()
    measure("2,000 calls of 500 ms, 64 at once", 2000, 0.5)
    measure("600 calls, 20 a second allowed, with Retry-After", 600, 0.1, 20, {"Retry-After": "1"})
    measure("600 calls, 20 a second allowed, without Retry-After", 600, 0.1, 20)
