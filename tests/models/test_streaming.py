import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from judgebench.models.backends.hf.settings import HfSettings
from judgebench.models.backends.openai.settings import OpenAISettings
from judgebench.models.budget import BudgetError
from judgebench.models.caller import Caller
from judgebench.models.interface import Request, Sampling
from judgebench.models.loop import wait_for
from judgebench.records import Message
from tests.loopback_server import Response
from tests.models.asking import build_model, replies, streamed

REQUEST = Request(
    id=7, messages=(Message("user", "Say こんにちは three times."),), sampling=Sampling(max_new_tokens=12)
)


def test_an_api_reply_comes_in_pieces_and_then_whole_and_is_not_cached(serve, tmp_path):
    server = serve(lambda _: "one two three")
    model = build_model(OpenAISettings(name="m", base_url=server.base_url), tmp_path)
    for _ in range(2):
        *pieces, reply = streamed(model, REQUEST)
        assert (pieces, reply.text, reply.completion_tokens) == (["one", " two", " three"], "one two three", 5)
    assert len(server.requests) == 2


def test_a_stream_that_breaks_off_is_a_failure_and_is_not_retried(serve):
    server = serve(lambda _: Response(raw=b'data: {"choices": [{"delta": {"content": "half"}}]}\n\n'))
    piece, reply = streamed(build_model(OpenAISettings(name="m", base_url=server.base_url), None), REQUEST)
    assert (piece, "broke off" in reply.error, len(server.requests)) == ("half", True, 1)


def test_an_open_stream_holds_its_share_of_the_budget_and_a_dropped_one_is_charged(serve):
    raw = b'data: {"choices": [{"delta": {"content": "a"}}]}\n\n' + b" " * 400
    server = serve(lambda _: Response(raw=raw, trickle=0.005))
    settings = OpenAISettings(name="m", base_url=server.base_url, price={"input": 0, "output": 1e6})
    model, stop = build_model(settings, budget=20), threading.Event()
    budget, held = model.meter.budget, []

    def leave(piece):
        held.append(budget.reserved)
        stop.set()

    with pytest.raises(asyncio.CancelledError):
        wait_for(Caller().call(model, replace(REQUEST, streamed=True, on_piece=leave)), stop)
    assert (held[0], budget.reserved, budget.spent) == (12, 0, 12)
    with pytest.raises(BudgetError):
        streamed(model, REQUEST)


@pytest.mark.slow
def test_a_local_models_pieces_add_up_to_its_reply_from_several_threads():
    model = build_model(HfSettings(path="HuggingFaceTB/SmolLM2-135M-Instruct"), None)
    with ThreadPoolExecutor(2) as pool:
        streams = list(pool.map(lambda _: list(streamed(model, REQUEST)), range(2)))
    (whole,) = replies(model, [REQUEST])
    for *pieces, reply in streams:
        assert len(pieces) > 1
        assert "".join(pieces) == reply.text == whole.text


def test_reasoning_that_the_server_sends_apart_comes_as_empty_pieces(serve):
    deltas = ['{"delta": {"reasoning_content": "Hm"}}'] * 2 + ['{"delta": {"content": "4"}, "finish_reason": "stop"}']
    raw = "".join(f'data: {{"choices": [{delta}]}}\n\n' for delta in deltas).encode()
    model = build_model(OpenAISettings(name="m", base_url=serve(lambda _: Response(raw=raw)).base_url), None)
    *pieces, reply = streamed(model, REQUEST)
    assert (pieces, reply.text) == (["", "", "4"], "4")
