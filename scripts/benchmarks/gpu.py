"""Checks and times the in-process engine on a GPU, with a model of random weights. It downloads nothing.

It exits with 1 if a check fails. Without a GPU, `--toy` runs the same steps on a tiny model.
"""

import argparse
import logging
import random
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
import transformers
from timing import ask_all, client, print_machine, timed
from tokenizers import Tokenizer, models, pre_tokenizers

from judgebench.messages import collected_notes
from judgebench.models.backends.hf.hardware import release_memory
from judgebench.models.backends.hf.settings import HfSettings
from judgebench.models.interface import Request, Sampling
from judgebench.records import Message

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SYMBOLS = ("w1", "w2", "w3")


@dataclass(frozen=True)
class Size:
    vocabulary: int
    width: int
    layers: int
    requests: int
    # The most tokens in a prompt, and in a reply.
    tokens: int


# The first has 1.1 billion weights.
FULL, TOY = Size(32000, 2048, 16, 256, 512), Size(100, 64, 2, 12, 24)


def save_random_model(folder: str, size: Size) -> None:
    """It has no end token, so every engine writes exactly the tokens that it is asked for."""
    words = Tokenizer(models.WordLevel({f"w{number}": number for number in range(size.vocabulary)}, unk_token="w0"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    template = "{% for message in messages %}{{ message.content }} {% endfor %}"
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, chat_template=template).save_pretrained(folder)
    config = transformers.LlamaConfig(
        vocab_size=size.vocabulary,
        hidden_size=size.width,
        intermediate_size=4 * size.width,
        num_hidden_layers=size.layers,
        num_attention_heads=size.width // min(64, size.width // 4),
        num_key_value_heads=max(size.width // 256, 2),
        eos_token_id=None,
    )
    torch.manual_seed(0)
    with torch.device(DEVICE):
        transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)


def uneven_requests(size: Size, count: int, most_tokens: int) -> list[Request]:
    rng, requests = random.Random(count), []
    for number in range(count):
        text = " ".join(f"w{rng.randrange(size.vocabulary)}" for _ in range(rng.randint(4, size.tokens)))
        sampling = Sampling(max_new_tokens=rng.randint(max(most_tokens // 8, 1), most_tokens))
        requests.append(Request(id=number, messages=(Message("user", text),), sampling=sampling))
    return requests


def tokens_in(text: str) -> list[int]:
    return [int(word.removeprefix("w")) for word in text.split()]


def prompt_of(request: Request) -> list[int]:
    return tokens_in(request.messages[0].content)


@contextmanager
def ours(folder: str, warm_up: Sequence[Request], **settings: Any) -> Iterator[Any]:
    with closing(client(HfSettings(path=folder, **settings), None)) as model:
        ask_all(model, warm_up)
        yield model


def theirs(folder: str, dtype: str) -> Any:
    return transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=dtype, device_map=DEVICE).eval()


def generate(model: Any, batch_size: int, requests: Sequence[Request]) -> list[list[int]]:
    """Padded batches. Replies of like length go together, which is kinder than any real caller could be."""
    order, replies = sorted(requests, key=lambda request: request.sampling.max_new_tokens), {}
    for start in range(0, len(order), batch_size):
        batch = order[start : start + batch_size]
        prompts = [prompt_of(request) for request in batch]
        width = max(map(len, prompts))
        tokens = torch.tensor([[0] * (width - len(row)) + row for row in prompts], device=DEVICE)
        mask = torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in prompts], device=DEVICE)
        limit = batch[-1].sampling.max_new_tokens
        output = model.generate(tokens, attention_mask=mask, max_new_tokens=limit, do_sample=False, pad_token_id=0)
        for request, reply in zip(batch, output[:, width:].tolist(), strict=True):
            replies[request.id] = reply[: request.sampling.max_new_tokens]
    return [replies[request.id] for request in requests]


def generate_batch(model: Any, requests: Sequence[Request]) -> None:
    """Through its manager, as `generate_batch` itself takes one limit for all."""
    on_a_cpu = {"max_memory_percent": 0.01, "max_batch_tokens": 512, "max_requests_per_batch": 16}
    batching = transformers.ContinuousBatchingConfig(**on_a_cpu if DEVICE == "cpu" else {})
    config = transformers.GenerationConfig(do_sample=False)
    with model.continuous_batching_context_manager(config, continuous_batching_config=batching) as manager:
        for request in requests:
            manager.add_request(prompt_of(request), str(request.id), max_new_tokens=request.sampling.max_new_tokens)
        unfinished = len(requests)
        while unfinished:
            result = manager.get_result(timeout=1)
            if (result and result.error) or not manager.is_running():
                raise RuntimeError(result and result.error)
            unfinished -= bool(result and result.is_finished())


def report(name: str, passed: bool, detail: str) -> bool:
    print(f"{'ok' if passed else 'FAILED'}: {name}: {detail}", flush=True)
    return passed


@torch.inference_mode()
def check_against_transformers(folder: str, size: Size) -> Iterator[bool]:
    """In float32, where rounding hardly depends on the batch."""
    requests, reference = uneven_requests(size, 8, 24), theirs(folder, "float32")
    expected = generate(reference, 1, requests)
    with ours(folder, (), dtype="float32") as model:
        replies = ask_all(model, requests)
        same = sum(tokens_in(reply.text) == tokens for reply, tokens in zip(replies, expected, strict=True))
        yield report("greedy replies", same == len(requests), f"{same} of {len(requests)} equal")
        choices = [Request(id=r.id, messages=r.messages, symbols=SYMBOLS, symbol_lead="") for r in requests]
        verdicts = ask_all(model, choices)
    gaps = []
    for request, verdict in zip(requests, verdicts, strict=True):
        logits = reference(torch.tensor([prompt_of(request)], device=DEVICE)).logits[0, -1]
        chances = logits[tokens_in(" ".join(SYMBOLS))].softmax(0).tolist()
        gaps += [abs(a - b) for a, b in zip(chances, (verdict.symbol_probabilities or {}).values(), strict=True)]
    yield report("verdicts' probabilities", max(gaps) < 1e-3, f"they differ by at most {max(gaps):.1e}")


@contextmanager
def short_of_memory(size: Size) -> Iterator[Callable[[], int]]:
    """Gives the number of times that memory has run out. On a CPU it only pretends to, whenever a step is large."""
    if DEVICE == "cuda":
        before, whole = torch.cuda.memory_stats()["num_ooms"], torch.cuda.get_device_properties(0).total_memory
        release_memory()
        torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + 600e6) / whole)
        yield lambda: torch.cuda.memory_stats()["num_ooms"] - before
        torch.cuda.set_per_process_memory_fraction(1.0)
        return
    failures = []

    def refuse_large_steps(module: torch.nn.Module, inputs: tuple[Any, ...]) -> None:
        if isinstance(module, torch.nn.Embedding) and inputs[0].numel() > 4 * size.tokens:
            failures.append(module)
            raise torch.OutOfMemoryError

    with torch.nn.modules.module.register_module_forward_pre_hook(refuse_large_steps):
        yield lambda: len(failures)


def check_recovery(folder: str, size: Size) -> bool:
    requests = uneven_requests(size, size.requests, 24)
    with ours(folder, requests[:1], engine="loop", batch_tokens=10**7) as model, short_of_memory(size) as failures:
        failed, times = sum(reply.error is not None for reply in ask_all(model, requests)), failures()
    return report("recovery", times > 0 and not failed, f"memory ran out {times} times, and {failed} replies failed")


def time_engines(folder: str, size: Size) -> None:
    requests, warm_up = uneven_requests(size, size.requests, size.tokens), uneven_requests(size, 4, 8)
    tokens, speeds = sum(request.sampling.max_new_tokens for request in requests), {}

    def measure(name: str, work: Callable[[Sequence[Request]], object]) -> None:
        work(warm_up)
        speeds[name] = tokens / timed(name, partial(work, requests))[0]

    dtype = "bfloat16" if DEVICE == "cuda" else "float32"
    for engine in ("loop", *["vllm"] * bool(DEVICE == "cuda" and shutil.which("vllm"))):
        with ours(folder, (), engine=engine, dtype=dtype) as model:
            measure(f"engine={engine}", partial(ask_all, model))
    reference = theirs(folder, dtype)
    for batch_size in (size.requests // 4, size.requests):
        measure(f"generate, {batch_size} at a time", partial(generate, reference, batch_size))
    measure("generate_batch", partial(generate_batch, reference))
    best = max(speed for name, speed in speeds.items() if name.startswith("generate"))
    for name, speed in speeds.items():
        print(f"{name}: {speed:,.0f} tokens a second, {speed / best:.2f} times the faster of transformers' two")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--toy", action="store_true", help="a tiny model, whose speeds mean nothing")
    size = TOY if parser.parse_args().toy else FULL
    if size is FULL and DEVICE == "cpu":
        parser.error("there is no CUDA GPU here; add --toy")
    print_machine()
    print(torch.cuda.get_device_name() if DEVICE == "cuda" else "no GPU", f"torch {torch.__version__}", sep=", ")
    transformers.logging.disable_progress_bar()
    # The made-up tokenizer and the lack of an end token would be warned of again and again.
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder, collected_notes() as notes:
        save_random_model(folder, size)
        passed = [*check_against_transformers(folder, size), check_recovery(folder, size)]
        time_engines(folder, size)
    passed += [report("engine", False, str(note)) for note in notes if note.key != "tokenizer_loses_text"]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
