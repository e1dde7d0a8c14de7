"""MT-Bench's two turns, greedy: judgebench against the usual ways of calling transformers.

All use the same weights, dtype, threads and token limit, and loading is not timed. Needs neither Hydra nor MLflow.
Ollama, if asked for, converts the weights to 16 bits and picks its own threads and chat template.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from timing import MT_BENCH, client, print_machine, timed

from judgebench.answering.player import GenerationSettings, Player
from judgebench.data.downloads import DataFolder
from judgebench.data.questions.question_files import spread_subset
from judgebench.models.backends.hf.loading import load_tokenizer, load_weights
from judgebench.models.backends.hf.settings import HfSettings
from judgebench.models.backends.ollama import OllamaSettings
from judgebench.models.caller import Caller
from judgebench.models.loop import together
from judgebench.models.serving.process import Server
from judgebench.records import Answer, Question

Tokens = list[list[int]]
_SMALL = {"hidden_size": 384, "intermediate_size": 1024, "num_hidden_layers": 8, "initializer_range": 0.1}
_HEADS = {"num_attention_heads": 6, "num_key_value_heads": 2}
_OF_TYPE: dict[str, dict[str, Any]] = {
    "qwen3_moe": {"num_experts": 16, "num_experts_per_tok": 2, "moe_intermediate_size": 256},
    # At its default of 1, random attention is so sharp that rounding changes tokens.
    "granite": {"attention_multiplier": 0.125},
}


class Baselines:
    def __init__(self, settings: HfSettings, limit: int) -> None:
        self.tokenizer, self.model = load_tokenizer(settings), load_weights(settings)
        self.end = self.tokenizer.eos_token_id
        self.config = transformers.GenerationConfig(
            max_new_tokens=limit, do_sample=False, eos_token_id=self.end, pad_token_id=self.end or 0
        )

    def padded(self, size: int, prompts: Tokens) -> Tokens:
        """Fixed-size batches of prompts sorted by length, which is the kind way to do it."""
        order, replies = sorted(range(len(prompts)), key=lambda index: len(prompts[index])), {}
        for start in range(0, len(order), size):
            batch = [prompts[index] for index in order[start : start + size]]
            width = max(map(len, batch))
            tokens = torch.tensor([[0] * (width - len(row)) + row for row in batch], device=self.model.device)
            mask = torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in batch], device=self.model.device)
            output = self.model.generate(input_ids=tokens, attention_mask=mask, generation_config=self.config)
            replies |= dict(zip(order[start:], output[:, width:].tolist(), strict=False))
        return [replies[index] for index in range(len(prompts))]

    def continuous(self, prompts: Tokens) -> Tokens:
        # Its defaults suit a GPU. On a CPU they spend a minute filling all memory, and attend across too many rows.
        options = {"max_memory_percent": 0.08, "max_batch_tokens": 512, "max_requests_per_batch": 16}
        batching = transformers.ContinuousBatchingConfig(**options if self.model.device.type == "cpu" else {})
        outputs = self.model.generate_batch(prompts, generation_config=self.config, continuous_batching_config=batching)
        replies = {tuple(output.prompt_ids): output.generated_tokens for output in outputs.values()}
        return [replies[tuple(prompt)] for prompt in prompts]

    def answer(self, questions: list[Question], generate: Callable[[Tokens], Tokens]) -> list[str]:
        chats: list[list[dict[str, str]]] = [[] for _ in questions]
        for turn in range(2):
            for chat, question in zip(chats, questions, strict=True):
                chat.append({"role": "user", "content": question.turns[turn]})
            prompts = [
                self.tokenizer.apply_chat_template(c, add_generation_prompt=True, return_dict=False) for c in chats
            ]
            for chat, reply in zip(chats, generate(prompts), strict=True):
                chat.append(
                    {"role": "assistant", "content": self.tokenizer.decode(reply, skip_special_tokens=True).strip()}
                )
        return [message["content"] for chat in chats for message in chat[1::2]]


@contextmanager
def ollama_serving(path: str, slots: int = 16) -> Iterator[OllamaSettings]:
    from huggingface_hub import snapshot_download

    with tempfile.TemporaryDirectory() as home:
        folder = (
            path
            if Path(path).is_dir()
            else snapshot_download(path, local_files_only=True, allow_patterns=["model*.safetensors", "config.json"])
        )
        shutil.copytree(folder, Path(home, "weights"))
        Path(home, "Modelfile").write_text("FROM ./weights\n")
        own = {"HOME": home, "OLLAMA_MODELS": f"{home}/models", "OLLAMA_NUM_PARALLEL": str(slots)}
        server = Server(["env", "OLLAMA_HOST=127.0.0.1:{port}", "ollama", "serve"], own)
        try:
            server.wait_until_ready(60)
            address = f"http://127.0.0.1:{server.port}"
            client = {**os.environ, **own, "OLLAMA_HOST": address}
            subprocess.run(["ollama", "create", "timed"], cwd=home, env=client, check=True, capture_output=True)
            yield OllamaSettings(name="timed", base_url=address, concurrency=slots, context_length=2048)
        finally:
            server.stop()


def save_random_model(model_type: str, tokenizer_of: str, folder: str) -> str:
    tokenizer = transformers.AutoTokenizer.from_pretrained(tokenizer_of)
    tokens = {f"{name}_token_id": tokenizer.eos_token_id for name in ("pad", "bos", "eos")}
    shape = _SMALL | _HEADS | _OF_TYPE.get(model_type, {})
    config = transformers.AutoConfig.for_model(model_type, vocab_size=len(tokenizer), **shape, **tokens)
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def as_in_a_run(player: Player, questions: list[Question]) -> list[Answer]:
    """Each second turn starts when its first has ended."""
    caller = Caller(show_progress=False)
    conversations = caller.wait(together(player.answer(question, caller) for question in questions))
    return [answer for answers in conversations for answer in answers]


def compare(settings: HfSettings, options: Any) -> None:
    questions = spread_subset(MT_BENCH.load_questions(DataFolder()), options.questions, 0)
    warm_up = [Question(id="0", turns=("Hello", "Again"))]
    model = client(settings)
    as_in_a_run(Player("", {}, model, GenerationSettings(temperature=0, max_new_tokens=2), 0), warm_up)
    player = Player("", {}, model, GenerationSettings(temperature=0, max_new_tokens=options.tokens), 0)
    ours, answers = timed("judgebench", partial(as_in_a_run, player, questions))
    written = sum(answer.completion_tokens or 0 for answer in answers)
    print(f"  {written} tokens in {answers[0].sent['dtype']}: {written / ours:.1f} a second")
    model.close()

    if "ollama" in options.baselines:
        with ollama_serving(settings.path) as served:
            model = client(served)
            as_in_a_run(Player("", {}, model, GenerationSettings(temperature=0, max_new_tokens=2), 0), warm_up)
            rival = Player("", {}, model, GenerationSettings(temperature=0, max_new_tokens=options.tokens), 0)
            seconds, theirs = timed("Ollama, 16 slots", partial(as_in_a_run, rival, questions))
        tokens, failed = sum(a.completion_tokens or 0 for a in theirs), sum(a.text is None for a in theirs)
        print(f"  {tokens} tokens: {tokens / seconds:.1f} a second; {failed} of {len(theirs)} answers failed")
        print(f"  ours is {written / ours / (tokens / seconds):.2f} times as fast")
    if "vllm" in options.baselines:
        model = client(settings.model_copy(update={"engine": "vllm"}))
        as_in_a_run(Player("", {}, model, GenerationSettings(temperature=0, max_new_tokens=2), 0), warm_up)
        rival = Player("", {}, model, GenerationSettings(temperature=0, max_new_tokens=options.tokens), 0)
        seconds, theirs = timed("vLLM", partial(as_in_a_run, rival, questions))
        model.close()
        tokens = sum(answer.completion_tokens or 0 for answer in theirs)
        print(f"  {tokens} tokens: {tokens / seconds:.1f} a second")
    if not (ways := [way for way in options.baselines if way not in ("ollama", "vllm")]):
        return
    baselines = Baselines(settings, options.tokens)
    baselines.answer(warm_up, partial(baselines.padded, 1))
    for way in ways:
        generate = baselines.continuous if way == "continuous" else partial(baselines.padded, int(way))
        name = "generate_batch" if way == "continuous" else f"generate, {way} at a time"
        seconds, texts = timed(name, partial(baselines.answer, questions, generate))
        same = sum(text == answer.text for text, answer in zip(texts, answers, strict=True))
        tokens = sum(len(baselines.tokenizer.encode(text)) for text in texts)
        print(f"  about {tokens} tokens: {tokens / seconds:.1f} a second; {same} of {len(texts)} answers identical")
        print(f"  ours takes 1/{seconds / ours:.2f} of the time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="an id or a folder")
    parser.add_argument("--random", metavar="MODEL_TYPE", help="a small model of random weights, on --model's tokens")
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--questions", type=int, default=24)
    parser.add_argument("--tokens", type=int, default=512)
    parser.add_argument("--batch-size", type=int, help="judgebench's; by default it chooses")
    parser.add_argument(
        "--baselines",
        nargs="*",
        default=["8", "12", "24"],
        help="batch sizes, continuous, ollama or vllm",
    )
    parser.add_argument("--release", type=Path, help="a checkout of an earlier release, to time too")
    options = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        path = save_random_model(options.random, options.model, folder) if options.random else options.model
        compare(HfSettings(path=path, dtype=options.dtype, batch_size=options.batch_size), options)
    if release := options.release and options.release.resolve():
        print("the release's own script says:", flush=True)
        same = [f"--{name}={getattr(options, name)}" for name in ("model", "dtype", "questions", "tokens")]
        command = [sys.executable, release / "scripts/benchmarks/generation.py", *same, "--baselines"]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(release)}, check=True)


if __name__ == "__main__":
    main()
