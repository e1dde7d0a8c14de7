"""Writes replies with transformers' `generate`, for beams and for the architectures that our loop cannot run."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from threading import Event
from typing import Any

import torch
import transformers

from judgebench.models.backends.hf.hardware import input_device
from judgebench.models.backends.hf.prompts import Prompter
from judgebench.models.backends.hf.rows import Row
from judgebench.models.backends.hf.sampling import next_tokens


def left_padded(prompts: Sequence[list[int]], device: torch.device) -> dict[str, torch.Tensor]:
    width = max(map(len, prompts))
    return {
        "input_ids": torch.tensor([[0] * (width - len(prompt)) + prompt for prompt in prompts], device=device),
        "attention_mask": torch.tensor(
            [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts], device=device
        ),
    }


def generate_rows(model: Any, prompter: Prompter, rows: Sequence[Row]) -> Iterator[Row]:
    """Yields a row after each of its tokens. `generate` runs in a thread, so that a row can leave before the last."""
    ahead, dropped = {Row(row.request, row.prompt, row.limit): row for row in rows}, Event()
    steps: SimpleQueue[tuple[Row, int, bool] | None] = SimpleQueue()

    def on_token(row: Row) -> None:
        steps.put((ahead[row], row.reply[-1], row.stopped))

    with ThreadPoolExecutor(1) as thread:
        work = thread.submit(_generate, model, prompter, list(ahead), on_token, dropped)
        work.add_done_callback(lambda _: steps.put(None))
        try:
            for row, token, stopped in iter(steps.get, None):
                row.reply.append(token)
                row.stopped = stopped
                yield row
        finally:
            dropped.set()
        work.result()


def _generate(model: Any, prompter: Prompter, rows: list[Row], on_token: Callable[[Row], None], dropped: Event) -> None:
    def choose(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        """Draws as our loop does, so that a seed means the same on every path."""
        tokens = [0] * len(rows)
        # On some devices generate looks at the stopping criteria a step late.
        if places := [place for place, row in enumerate(rows) if not row.finished]:
            for place, token in zip(places, next_tokens(scores[places], [rows[p] for p in places]), strict=True):
                row, tokens[place] = rows[place], token
                row.reply.append(token)
                row.stopped = prompter.has_stopped(row.reply)
                on_token(row)
        only = torch.full_like(scores, -torch.inf)
        only[range(len(rows)), tokens] = 0
        return only

    def done(sequences: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
        return torch.tensor([row.finished or dropped.is_set() for row in rows], device=sequences.device)

    model.generate(
        **left_padded([row.prompt for row in rows], input_device(model)),
        max_new_tokens=max(row.limit for row in rows),
        do_sample=False,
        logits_processor=transformers.LogitsProcessorList([choose]),
        stopping_criteria=transformers.StoppingCriteriaList([done]),
    )


def search_beams(model: Any, prompter: Prompter, row: Row) -> Row:
    sampling = row.request.sampling
    ends = sorted(prompter.end_tokens)
    drawn = {"temperature": sampling.temperature, "top_p": sampling.top_p, "top_k": 0} if sampling.temperature else {}
    prompt = torch.tensor([row.prompt], device=input_device(model))

    def stopped(sequences: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
        replies = sequences[:, len(row.prompt) :].tolist()
        return torch.tensor([prompter.has_stopped(reply) for reply in replies], device=sequences.device)

    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(row.random.getrandbits(63))
        output = model.generate(
            input_ids=prompt,
            attention_mask=torch.ones_like(prompt),
            max_new_tokens=row.limit,
            num_beams=sampling.num_beams,
            repetition_penalty=float(sampling.repetition_penalty),
            no_repeat_ngram_size=sampling.no_repeat_ngram_size,
            eos_token_id=ends or None,
            pad_token_id=ends[0] if ends else 0,
            stopping_criteria=transformers.StoppingCriteriaList([stopped]),
            do_sample=bool(drawn),
            **drawn,
        )
    row.reply = output[0, len(row.prompt) :].tolist()
    row.stopped = prompter.has_stopped(row.reply)
    return row
