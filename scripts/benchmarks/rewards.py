"""A reward model in judgebench against transformers' pipeline, on MT-Bench's answers. Needs $JUDGEBENCH_DATA."""

import json
import time
from collections.abc import Callable
from functools import partial

import transformers
from timing import ask_all, client, print_machine

from judgebench.api import RewardSettings
from judgebench.data.downloads import DataFolder
from judgebench.models.interface import Request
from judgebench.records import Message

MODEL, TEXTS = "cross-encoder/ms-marco-MiniLM-L6-v2", 160


def first_turns() -> list[tuple[str, str]]:
    folder = DataFolder().root / "mt_bench"
    asked = {row["question_id"]: row["turns"][0] for row in map(json.loads, (folder / "question.jsonl").open())}
    rows = [json.loads(line) for file in sorted(folder.glob("model_answer/*.jsonl")) for line in file.open()]
    return [(asked[row["question_id"]], row["choices"][0]["turns"][0]) for row in rows[:TEXTS]]


def best_of_two(score: Callable[[], list[float]]) -> tuple[float, list[float]]:
    seconds = []
    for _ in range(2):
        started, scores = time.perf_counter(), score()
        seconds.append(time.perf_counter() - started)
    return min(seconds), scores


if __name__ == "__main__":
    print_machine()
    texts = first_turns()
    model = client(RewardSettings(path=MODEL, cut=True), None)
    requests = [Request(id=n, messages=(Message("user", q), Message("assistant", a))) for n, (q, a) in enumerate(texts)]
    whole = [not reply.truncated for reply in ask_all(model, requests)]
    seconds, ours = best_of_two(lambda: [r.reward for r in ask_all(model, requests)])
    print(f"judgebench: {TEXTS / seconds:.1f} texts a second")

    pipeline = transformers.pipeline("text-classification", MODEL, function_to_apply="none", truncation=True)
    pairs = [{"text": question, "text_pair": answer} for question, answer in texts]

    def piped(size: int) -> list[float]:
        return [row["score"] for row in pipeline(pairs, batch_size=size)]

    for size in (1, 2, 8, 32):
        seconds, theirs = best_of_two(partial(piped, size))
        gap = max(abs(one - other) for one, other, uncut in zip(ours, theirs, whole, strict=True) if uncut)
        print(f"pipeline, batches of {size}: {TEXTS / seconds:.1f} texts a second; scores differ by {gap:.0e} at most")
