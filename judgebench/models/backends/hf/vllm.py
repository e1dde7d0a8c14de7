"""`engine=vllm`: runs a model in a vLLM server of our own.

We still make the prompts and read the replies, as tokens.
"""

import asyncio
import math
from typing import Any

import httpx2

from judgebench.credentials import masked
from judgebench.errors import CallsFailedError
from judgebench.messages import worded
from judgebench.models.backends.hf.checkpoint import ADAPTER_CONFIG, adapter_base, downloaded_commit, local_folder
from judgebench.models.backends.hf.loading import load_config, load_tokenizer
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.backends.hf.prompts import Prompter
from judgebench.models.backends.hf.replies import Translator
from judgebench.models.backends.hf.rows import Row
from judgebench.models.backends.hf.symbols import Choice
from judgebench.models.formats import ChatFormat
from judgebench.models.interface import Reply, Request
from judgebench.models.loop import on_callers_thread
from judgebench.models.serving.process import HOST, Server

_BASE, _TUNED = "base", "tuned"
_TOP_LOGPROBS = 20
# vLLM takes no more. A reply is still cut at the others, once it has ended.
_MOST_STOPS = 4
# The only values that --max-lora-rank takes.
_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)


class _RefusedError(Exception):
    """The server answered this request with an error."""


def _source(settings: HfOptions) -> str:
    return str(local_folder(settings) or settings.path)


def vllm_command(settings: HfOptions) -> list[str]:
    base = adapter_base(settings)
    weights = base or settings
    options = {
        "--host": HOST,
        "--port": "{port}",
        "--served-model-name": _BASE,
        # Otherwise the checkpoint's own sampling defaults apply, and its max_new_tokens caps every reply.
        "--generation-config": "vllm",
        "--dtype": settings.dtype,
        "--revision": downloaded_commit(weights) or weights.revision,
        "--max-model-len": settings.context_length,
    }
    flags = ["--trust-remote-code"] if settings.trust_remote_code else []
    if base:
        adapter = load_config(settings, ADAPTER_CONFIG)
        rank = max([adapter["r"], *(adapter.get("rank_pattern") or {}).values()])
        options["--lora-modules"] = f"{_TUNED}={_source(settings)}"
        options["--max-lora-rank"] = next((allowed for allowed in _RANKS if allowed >= rank), rank)
        flags.append("--enable-lora")
    words = [str(word) for pair in options.items() if pair[1] for word in pair]
    return ["vllm", "serve", _source(weights), *words, *flags, *settings.vllm_args]


class VllmEngine:
    """Starts a vLLM server for a checkpoint, and sends it requests as token ids."""

    def __init__(self, settings: HfOptions, chat_format: ChatFormat, system: str | None) -> None:
        self._prompter = Prompter(load_tokenizer(settings), settings, chat_format, system)
        config = load_config(settings, "config.json")
        for source in (config.get("text_config") or config, load_config(settings, "generation_config.json")):
            self._prompter.ends_also_at(source.get("eos_token_id"))
        self._name = _TUNED if adapter_base(settings) else _BASE
        self._server = Server(vllm_command(settings))
        self._url = f"http://{HOST}:{self._server.port}/v1"
        try:
            self._server.wait_until_ready(settings.serve_timeout)
            cards = httpx2.get(f"{self._url}/models", trust_env=False).raise_for_status().json()["data"]
        except BaseException as error:
            self.close()
            if isinstance(error, httpx2.HTTPError):
                raise CallsFailedError(worded("vllm_failed", cause=error)) from error
            raise
        context = next(card["max_model_len"] for card in cards if card["id"] == _BASE)
        self._translator = Translator(self._prompter, context, settings.reasoning_tokens, {"engine": "vllm"})

        # A request may wait long for its turn. An idle connection is not kept, as the server would close it first.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
        self._client = httpx2.AsyncClient(trust_env=False, timeout=None, limits=limits)

    def close(self) -> None:
        self._server.stop()

    async def reply(self, request: Request) -> Reply:
        try:
            reply = await self._ask(self._client, request)
        except httpx2.TransportError as error:
            await on_callers_thread(lambda: self._server.raise_if_dead(within=3))
            raise CallsFailedError(worded("vllm_failed", cause=repr(error))) from error
        if request.on_piece and reply.text:
            request.on_piece(reply.text)
        return reply

    async def _ask(self, client: httpx2.AsyncClient, request: Request) -> Reply:
        work = self._translator.choice(request) if request.symbols else self._translator.row(request)
        try:
            if isinstance(work, Choice):
                return await self._weigh(client, work)
            return await self._write(client, work) if isinstance(work, Row) else work
        except _RefusedError as error:
            return Reply(id=request.id, error=masked(str(error), self._server.secrets))

    async def _completion(self, client: httpx2.AsyncClient, **body: Any) -> dict[str, Any]:
        response = await client.post(f"{self._url}/completions", json={"model": self._name, **body})
        if not response.is_success:
            raise _RefusedError(worded("vllm_failed", cause=f"{response.status_code} {response.text[:300]}"))
        return response.json()["choices"][0]

    async def _write(self, client: httpx2.AsyncClient, row: Row) -> Reply:
        sampling = row.request.sampling
        completion = await self._completion(
            client,
            prompt=row.prompt,
            max_tokens=row.limit,
            temperature=sampling.temperature,
            top_p=sampling.top_p,
            repetition_penalty=sampling.repetition_penalty,
            seed=row.random.getrandbits(31),
            stop=self._prompter.stops[:_MOST_STOPS],
            stop_token_ids=sorted(self._prompter.end_tokens),
            return_token_ids=True,
        )
        if completion.get("token_ids") is None:
            raise CallsFailedError(worded("vllm_too_old"))
        # Our own rule has the last word, since vLLM finds stop strings with its own tokenizer.
        for token in completion["token_ids"]:
            row.reply.append(token)
            if self._prompter.has_stopped(row.reply):
                row.stopped = True
                break
        row.stopped |= completion["finish_reason"] == "stop"
        return self._translator.reply(row)

    async def _weigh(self, client: httpx2.AsyncClient, choice: Choice) -> Reply:
        """Gives the probability of each symbol. A token that is not among the likeliest counts as impossible."""
        starts = sorted({ending[:size] for ending in choice.endings for size in range(len(ending))})
        # The first call leaves the prompt in vLLM's prefix cache for the others.
        tables = [await self._next_tokens(client, choice.prompt)]
        tables += await asyncio.gather(*(self._next_tokens(client, [*choice.prompt, *start]) for start in starts[1:]))
        following = dict(zip(starts, tables, strict=True))
        chances = [
            math.exp(sum(following[ending[:at]].get(f"token_id:{token}", -math.inf) for at, token in enumerate(ending)))
            for ending in choice.endings
        ]
        if not (total := sum(chances)):
            raise _RefusedError(worded("vllm_no_symbol", count=_TOP_LOGPROBS))
        return choice.reply([chance / total for chance in chances], self._translator.always_sent)

    async def _next_tokens(self, client: httpx2.AsyncClient, prompt: list[int]) -> dict[str, float]:
        completion = await self._completion(
            client, prompt=prompt, max_tokens=1, temperature=0, logprobs=_TOP_LOGPROBS, return_tokens_as_token_ids=True
        )
        return completion["logprobs"]["top_logprobs"][0]
