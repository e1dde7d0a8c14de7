"""What the fast loop would cost on a GPU, counted without one."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from judgebench.models.backends.hf import decoding, engine, pages
from judgebench.models.backlog import RequestQueue
from tests.models.asking import ask, replies
from tests.models.test_local import generated, local, text_of

# What a GPU can answer only once it has caught up.
WAITS = {"tolist", "item", "__bool__", "__int__", "__float__", "__index__", "cpu", "numpy", "nonzero", "equal"}
MPS_ERROR = RuntimeError("MPS backend out of memory (MPS allocated: 9 GB)")


class Operations(TorchDispatchMode):
    count = 0

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        self.count += 1
        return function(*arguments, **options or {})


class Waits(TorchFunctionMode):
    count = 0

    def __torch_function__(self, function, types, arguments=(), options=None):
        self.count += function.__name__ in WAITS
        return function(*arguments, **options or {})


@pytest.fixture
def steps(monkeypatch):
    """Each step's rows, as (id, tokens read), and the pages below the cache's top."""
    seen, read = [], decoding.read

    def recorded(model, cache, work):
        seen.append(([(row.request.id, tokens) for row, tokens in work], cache.top))
        return read(model, cache, work)

    monkeypatch.setattr(decoding, "read", recorded)
    return seen


@pytest.fixture
def endless(tiny):
    """A model that runs to its limit, and has loaded."""

    def make(**settings):
        model = local(tiny(max_position_embeddings=2048)[0], **settings)
        replies(model, [ask(max_new_tokens=1)])
        model.backend._engine._prompter.end_tokens.clear()
        return model

    return make


@pytest.mark.parametrize(
    "sampling", [{}, {"temperature": 0.7}, {"temperature": 0.7, "top_p": 0.9, "repetition_penalty": 1.2}], ids=str
)
@pytest.mark.parametrize("products", ["MatrixProducts"], indirect=True)
def test_a_token_takes_the_same_operations_for_any_number_of_rows_and_one_wait(endless, products, sampling):
    model = endless(batch_size=256)

    def for_one_more_token(rows, kind):
        counts = []
        for limit in (3, 4):
            with kind() as counted:
                replies(model, [ask(f"{n:03}", n, max_new_tokens=limit, **sampling) for n in range(rows)])
            counts.append(counted.count)
        return counts[1] - counts[0]

    assert 0 < for_one_more_token(2, Operations) == for_one_more_token(256, Operations) < 500
    assert for_one_more_token(8, Waits) == 1


def test_a_waiting_request_takes_a_free_place_at_once(endless, steps):
    model = endless(batch_size=2)
    steps.clear()
    replies(model, [ask(f"q{n}", n, max_new_tokens=limit) for n, limit in enumerate([30, 10, 10, 10])])
    assert len(steps) == 30 and all(len(rows) == 2 for rows, _ in steps)


def test_a_later_request_joins_a_batch_that_is_running(endless, steps):
    model, order = endless(), []
    steps.clear()
    queue = RequestQueue(ask(f"q{number}", number, max_new_tokens=limit) for number, limit in enumerate([20, 3]))
    for reply in model.backend.work_through(queue):
        order.append(reply.id)
        if reply.id == 1:
            queue.put(ask("q2", 2, max_new_tokens=3))
    assert order == [1, 2, 0] and len(steps) == 20


def test_memory_goes_by_the_tokens_in_use(endless, products, steps):
    requests = [ask(f"q{n}", n, temperature=1, max_new_tokens=200) for n in range(6)]
    expected = replies(endless(), requests)
    model = endless(batch_tokens=12 * pages.PAGE)
    steps.clear()
    assert replies(model, requests) == expected
    # Reserving each row's limit would let in three.
    assert max(len(rows) for rows, _ in steps) == 6 and max(top for _, top in steps) <= 12


@pytest.mark.parametrize("error", [torch.OutOfMemoryError(), MPS_ERROR], ids=["CUDA", "MPS"])
def test_after_running_out_of_memory_the_batch_adapts_and_recovers(endless, products, steps, monkeypatch, error):
    model = endless()
    requests = [ask(f"q{n}", n, temperature=1, max_new_tokens=40) for n in range(40)]
    expected, read, failures = replies(model, requests), decoding.read, Counter()

    def cramped(weights, cache, work):
        too_long = any(row.length > 900 for row, _ in work)
        if too_long or (len(work) > 20 and failures["crowded"] < 2):
            failures["long" if too_long else "crowded"] += 1
            raise error
        return read(weights, cache, work)

    monkeypatch.setattr(decoding, "read", cramped)
    steps.clear()
    *fitting, failed = sorted(replies(model, [ask("x" * 1000, 99), *requests]), key=lambda reply: reply.id)
    assert fitting == expected and "memory" in failed.error and failures["crowded"] == 2
    assert len(steps) < 4 * 40
    steps.clear()
    replies(model, requests)
    assert len(steps) == 40


def test_a_sliding_window_is_read_in_chunks(tiny, products, byte_tokenizer, steps, monkeypatch):
    monkeypatch.setitem(decoding._CHUNK_TOKENS, "cpu", 16)
    folder, weights = tiny("mistral", sliding_window=8)
    text = "A prompt that is a good deal longer than the window, and longer than one page of the cache."
    [reply] = replies(local(folder), [ask(text, max_new_tokens=8)])
    assert reply.text == text_of(byte_tokenizer, generated(weights, byte_tokenizer, text, max_new_tokens=8))
    assert max(tokens for rows, _ in steps for _, tokens in rows) == 16


MIXED = [
    ask("The same long start, and greedy", 0, max_new_tokens=70),
    ask("The same long start, and drawn", 1, max_new_tokens=5, temperature=1, top_p=0.8, repetition_penalty=1.3),
    ask("No repeats, no repeats", 2, max_new_tokens=9, no_repeat_ngram_size=2),
    ask("Weighed", 3, symbols=("1", "10")),
]


def test_every_tensor_is_made_on_the_models_device(tiny, products):
    model = local(tiny()[0])
    expected = replies(model, MIXED)
    # A tensor that is given no device now lands on "meta", and fails where a GPU's would.
    with torch.device("meta"):
        assert replies(model, MIXED) == expected


def test_offloaded_embeddings_give_the_same_replies(tiny, tmp_path, monkeypatch):
    from accelerate import cpu_offload

    folder, load = tiny()[0], engine.load_weights
    requests = [*MIXED[:3], ask("Beams", 4, max_new_tokens=3, num_beams=2)]
    expected = replies(local(folder), requests)
    monkeypatch.setattr(engine, "load_weights", lambda settings: cpu_offload(load(settings), torch.device("cpu")))
    model = local(folder)
    assert replies(model, requests) == expected and model.backend._engine._model.device.type == "meta"
    assert replies(model, MIXED[3:])[0].error is None


def test_no_tensor_of_the_first_gpu_indexes_the_last_ones_output(tiny):
    from accelerate.hooks import AlignDevicesHook, add_hook_to_module

    model, indices = local(tiny()[0]), []
    expected = replies(model, MIXED)
    weights = model.backend._engine._model
    weights.register_forward_pre_hook(lambda _, __, keys: indices.append(keys["logits_to_keep"]), with_kwargs=True)
    # As device_map="auto" does, which moves every tensor among the arguments to the first device.
    add_hook_to_module(weights, AlignDevicesHook(torch.device("cpu"), io_same_device=True))
    assert replies(model, MIXED) == expected
    assert indices and not any(map(torch.is_tensor, indices))


def test_cudnns_attention_is_off_while_the_model_runs_and_only_then(tiny):
    model, seen = local(tiny()[0]), set()
    replies(model, MIXED[:1])
    model.backend._engine._model.register_forward_pre_hook(lambda *_: seen.add(torch.backends.cuda.cudnn_sdp_enabled()))
    replies(model, [*MIXED, ask("Beams", 4, max_new_tokens=3, num_beams=2)])
    assert seen == {False} and torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.slow
def test_the_gpu_script_passes_its_checks_at_a_toy_size():
    script = Path(__file__).parents[2] / "scripts/benchmarks/gpu.py"
    done = subprocess.run([sys.executable, script, "--toy"], capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout.count("\nok: "), done.stdout.count("tokens a second")) == (0, 3, 4), done
