"""`engine=vllm`, against a stand-in that speaks vLLM's completions route."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from judgebench.errors import CallsFailedError, InputError
from judgebench.models.backends.hf.settings import HfSettings
from judgebench.models.backends.hf.vllm import vllm_command
from tests.harness import read_jsonl
from tests.models.asking import ask, replies
from tests.models.test_local import local

FAKE = Path(__file__).parent / "serving" / "fake_vllm.py"


@pytest.fixture
def log(tmp_path, monkeypatch):
    program = tmp_path / "vllm"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{FAKE}" "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("FAKE_VLLM_LOG", str(tmp_path / "log.jsonl"))
    return tmp_path / "log.jsonl"


@pytest.fixture
def adapter(tiny, tmp_path):
    import peft
    import transformers

    base = transformers.AutoModelForCausalLM.from_pretrained(tiny()[0])
    lora = peft.LoraConfig(r=12, target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    peft.get_peft_model(base, lora).save_pretrained(tmp_path / "adapter")
    return tmp_path / "adapter"


@pytest.mark.slow
def test_both_engines_get_the_same_prompts_and_give_the_same_replies(adapter, log):
    requests = [ask(f"Hi {'x' * number}", number, max_new_tokens=20) for number in range(3)]
    requests += [replace(ask("Which?", 3), symbols=("A", "B", "10")), ask("x" * 200, 4)]
    keys = {"chat_template": "vicuna", "system_prompt": "Be brief.", "device": "auto"}
    keys["stop"] = [replies(local(adapter, **keys), requests[:1])[0].text.replace("\ufffd", " ").split()[1][0]]
    ours, theirs = local(adapter, **keys), local(adapter, engine="vllm", **keys)
    expected, given = replies(ours, requests), replies(theirs, requests)

    for one, other in zip(expected, given, strict=True):
        assert other.symbol_probabilities == pytest.approx(one.symbol_probabilities, abs=1e-4)
        assert replace(other, sent={}, symbol_probabilities=None) == replace(one, sent={}, symbol_probabilities=None)
    assert not expected[0].truncated and "128" in given[4].error
    written = [body for body in read_jsonl(log) if "stop" in body]
    prompts = [ours.backend._engine._prompter.encode(request.messages) for request in requests[:3]]
    assert sorted(body["prompt"] for body in written) == sorted(prompts)
    assert all(body["model"] == "tuned" and keys["stop"][0] in body["stop"] for body in written)
    assert ours.fingerprint() != theirs.fingerprint()

    with pytest.raises(CallsFailedError, match="illegal memory access"):
        replies(theirs, [ask(max_new_tokens=13)])
    theirs.close()


def test_the_command_serves_the_base_with_the_adapter_on_loopback(adapter):
    settings = HfSettings(path=adapter, engine="vllm", context_length=99, vllm_args="--tensor-parallel-size 2")
    command = " ".join(vllm_command(settings))
    assert f"--lora-modules tuned={adapter} --max-lora-rank 16 --enable-lora --tensor-parallel-size 2" in command
    assert "--host 127.0.0.1" in command and "--generation-config vllm" in command and "--max-model-len 99" in command
    assert str(adapter) not in command.split()


def test_what_vllm_cannot_do_is_refused_before_it_starts(tiny, log, monkeypatch):
    model = local(tiny()[0], engine="vllm", device="auto")
    with pytest.raises(InputError, match="num_beams"):
        model.check(ask(num_beams=2))
    with pytest.raises(ValueError, match="CUDA_VISIBLE_DEVICES"):
        HfSettings(path="a/b", engine="vllm", device="cuda:1")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="not on PATH"):
        model.check(ask())
