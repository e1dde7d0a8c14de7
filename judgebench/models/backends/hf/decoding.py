"""The fast loop.

`generate` takes one temperature and one random stream for a whole batch, and holds every row until the last is done.
So greedy and sampled decoding have their own loop, for the architectures in `tested.py`.
"""

from collections.abc import Iterator
from typing import Any

import torch
import transformers

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.models.backends.hf.batching import Row
from judgebench.models.backends.hf.earlier_turns import EarlierTurns
from judgebench.models.backends.hf.forward import forward
from judgebench.models.backends.hf.prefill import prefill
from judgebench.models.backends.hf.prompts import Prompter
from judgebench.models.progress import Report


def decode_batch(
    model: Any, prompter: Prompter, rows: list[Row], earlier: EarlierTurns, report: Report = lambda done, total: None
) -> Iterator[Row]:
    """Yields each row as it finishes, and carries on without it. A streamed row is also yielded after each token."""
    device = model.device
    rows = sorted(rows, key=lambda row: -len(row.prompt))
    start = prefill(model, [row.prompt for row in rows], [earlier.recall(row) for row in rows])
    logits, past, mask = start.logits, start.past, start.mask
    positions = mask.sum(-1, keepdim=True) - 1
    while True:
        going = []
        for index, (row, token) in enumerate(zip(rows, next_tokens(logits[:, 0], rows), strict=True)):
            row.reply.append(token)
            row.stopped = prompter.has_stopped(row.reply)
            if row.finished:
                if start.separable:
                    earlier.keep(row, past, index, mask[index])
                yield row
            else:
                going.append(index)
                if row.request.streamed:
                    yield row
        report(len(rows[0].reply), max(row.limit for row in rows))
        if not going:
            return
        if len(going) < len(rows):
            going = _with_gaps_filled(going)
            kept = torch.tensor(going, device=device)
            with torch.inference_mode():
                past.reorder_cache(kept)
            rows, mask, positions = [rows[index] for index in going], mask[kept], positions[kept]
        tokens = torch.tensor([row.reply[-1:] for row in rows], device=device)
        mask = torch.nn.functional.pad(mask, (0, 1), value=1)
        positions = positions + 1
        logits, past = forward(model, tokens, past, mask=mask, positions=positions)


def _with_gaps_filled(kept: list[int]) -> list[int]:
    """The last rows take the places of those that left, so that the others need not move."""
    staying, last = set(kept), iter([index for index in kept if index >= len(kept)])
    return [place if place in staying else next(last) for place in range(len(kept))]


def require_numbers(logits: torch.Tensor) -> None:
    if not logits.amax(-1).isfinite().all():
        raise InputError(worded("output_not_a_number"))


@torch.inference_mode()
def next_tokens(logits: torch.Tensor, rows: list[Row]) -> list[int]:
    require_numbers(logits)
    return torch.stack([_choose(scores, row) for scores, row in zip(logits, rows, strict=True)]).tolist()


def _choose(scores: torch.Tensor, row: Row) -> torch.Tensor:
    sampling = row.request.sampling
    scores = scores[None]
    if sampling.repetition_penalty != 1 or sampling.no_repeat_ngram_size:
        history = torch.tensor([row.prompt + row.reply], device=scores.device)
        scores = transformers.RepetitionPenaltyLogitsProcessor(float(sampling.repetition_penalty))(history, scores)
        if sampling.no_repeat_ngram_size:
            scores = transformers.NoRepeatNGramLogitsProcessor(sampling.no_repeat_ngram_size)(history, scores)
    if sampling.temperature == 0:
        return scores.argmax()
    scores = (scores - scores.max()) / sampling.temperature
    if sampling.top_p < 1:
        scores = transformers.TopPLogitsWarper(sampling.top_p)(None, scores)
    # One uniform draw for each token, so that a seed means the same on every device.
    cumulative = scores[0].exp().cumsum(0)
    return torch.searchsorted(cumulative, cumulative[-1] * (1 - row.random.random()))
