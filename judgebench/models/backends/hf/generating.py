"""Replies through transformers' `generate`, one row at a time, since not every architecture can be padded."""

from collections.abc import Callable, Iterator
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


def generate_row(model: Any, prompter: Prompter, row: Row) -> Iterator[Row]:
    """Yields the row when it finishes. A streamed row is also yielded after each token."""
    if not row.request.streamed:
        _generate(model, prompter, row, lambda: None, Event())
        yield row
        return
    ahead, dropped = Row(row.request, row.prompt, row.limit), Event()
    steps: SimpleQueue[tuple[int, bool] | None] = SimpleQueue()
    with ThreadPoolExecutor(1) as thread:
        work = thread.submit(
            _generate, model, prompter, ahead, lambda: steps.put((ahead.reply[-1], ahead.stopped)), dropped
        )
        work.add_done_callback(lambda _: steps.put(None))
        try:
            for token, row.stopped in iter(steps.get, None):
                row.reply.append(token)
                yield row
        finally:
            dropped.set()
        work.result()


def _generate(model: Any, prompter: Prompter, row: Row, on_token: Callable[[], None], dropped: Event) -> None:
    def choose(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        """Draws as the fast loop does, so that a seed means the same on both paths."""
        [token] = next_tokens(scores, [row])
        # On some devices generate looks at the stopping criteria a step late.
        if not row.finished:
            row.reply.append(token)
            row.stopped = prompter.has_stopped(row.reply)
            on_token()
        only = torch.full_like(scores, -torch.inf)
        only[0, token] = 0
        return only

    def done(sequences: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
        return torch.tensor([row.finished or dropped.is_set()], device=sequences.device)

    prompt = torch.tensor([row.prompt], device=input_device(model))
    model.generate(
        input_ids=prompt,
        attention_mask=torch.ones_like(prompt),
        max_new_tokens=row.limit,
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
