from dataclasses import replace

import pytest
import torch

from judgebench.models.backends.hf import cpu_kernels, engine
from judgebench.models.backends.hf.hardware import token_budget
from judgebench.models.backends.hf.paths import paths_for
from tests.models.architectures import ARCHITECTURES, FAST, save
from tests.models.asking import ask, replies, streamed
from tests.models.test_local import generated, local, text_of

pytestmark = pytest.mark.slow

# Under, across and beyond the 32 tokens at which LongRoPE changes.
PROMPTS = ["Hi", "Hi, a prompt of 27 tokens.", "Something else, which is longer than the others"]
SYMBOLS = ("1", "2", "10")


@pytest.mark.usefixtures("products")
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_an_architecture_equals_generate_and_a_plain_pass_by_its_path(byte_tokenizer, tmp_path, monkeypatch, name):
    weights, model = save(name, tmp_path, byte_tokenizer), local(tmp_path)
    assert token_budget(weights) > 0
    assert paths_for(weights).writing == ARCHITECTURES[name][0]
    if ARCHITECTURES[name][0] == FAST:
        monkeypatch.delattr(engine, "generate_rows")
    else:
        monkeypatch.delattr(engine.Batch, "step")
    for reply in replies(model, [ask(text, i, max_new_tokens=12 - i) for i, text in enumerate(PROMPTS)]):
        expected = generated(weights, byte_tokenizer, PROMPTS[reply.id], max_new_tokens=12 - reply.id)
        assert reply.text == text_of(byte_tokenizer, expected)
        assert len(set(expected)) > 1
    for reply in replies(model, [ask(text, i, symbols=SYMBOLS) for i, text in enumerate(PROMPTS)]):
        totals = []
        for symbol in SYMBOLS:
            tokens = byte_tokenizer(f"{PROMPTS[reply.id]}>[[{symbol}]]", return_tensors="pt").input_ids
            with torch.no_grad():
                chances = weights(tokens).logits[0, :-1].log_softmax(-1).gather(1, tokens[0, 1:, None])
            totals.append(chances[-len(symbol) - 2 :].sum())
        expected = torch.stack(totals).softmax(0).tolist()
        assert list(reply.symbol_probabilities.values()) == pytest.approx(expected, rel=2e-3)


def test_switched_off_seeds_temperatures_stops_and_streams_are_the_same(tiny, monkeypatch):
    folder, _ = tiny()
    requests = [ask(id=i, seed=i, temperature=i / 2, top_p=0.9, max_new_tokens=30) for i in range(5)]
    expected = replies(local(folder, stop=list("aeiou")), requests)
    assert not all(reply.truncated for reply in expected)
    monkeypatch.delattr(engine.Batch, "step")
    monkeypatch.delattr(engine, "speed_up")
    plain = local(folder, stop=list("aeiou"), fast_loop=False, cpu_kernels=False)
    assert replies(plain, requests) == expected
    for request, whole in zip(requests, expected, strict=True):
        *pieces, reply = streamed(plain, replace(request, streamed=True))
        assert "".join(pieces) == reply.text == whole.text


@pytest.mark.parametrize("kernel", ["_reorder_linear_weight", "_linear_pointwise"])
@pytest.mark.parametrize("fault", [AttributeError, RuntimeError])
def test_a_private_kernel_that_is_missing_or_fails_changes_nothing(tiny, monkeypatch, kernel, fault):
    def broken(*_):
        raise fault

    folder, _ = tiny()
    expected = replies(local(folder, cpu_kernels=False), [ask(max_new_tokens=8)])
    monkeypatch.setattr(cpu_kernels, "_suits", lambda _: True)
    monkeypatch.setattr(torch.ops.mkldnn, kernel, broken, raising=False)
    assert replies(local(folder), [ask(max_new_tokens=8)]) == expected
