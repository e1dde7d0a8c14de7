"""Chooses every row's next token at once, with a number of tensor operations that does not grow with the rows."""

from collections.abc import Sequence
from typing import Any

import torch

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.models.backends.hf.rows import Row

_NO_NUMBER = -1


def require_numbers(logits: torch.Tensor) -> None:
    if not logits.amax(-1).isfinite().all():
        raise InputError(worded("output_not_a_number"))


@torch.inference_mode()
def next_tokens(logits: torch.Tensor, rows: Sequence[Row]) -> list[int]:
    """Chooses each row's next token from its logits, waiting for the device only once."""
    scores = _without_repeats(_penalised(logits, rows), rows)
    tokens = scores.argmax(-1)
    if sampled := [number for number, row in enumerate(rows) if row.request.sampling.temperature > 0]:
        places = _on_same_device(scores, sampled)
        tokens[places] = _drawn(scores[places], [rows[number] for number in sampled])
    chosen: list[int] = tokens.masked_fill(~logits.amax(-1).isfinite(), _NO_NUMBER).tolist()
    if _NO_NUMBER in chosen:
        raise InputError(worded("output_not_a_number"))
    return chosen


def _on_same_device(scores: torch.Tensor, values: Sequence[Any]) -> torch.Tensor:
    return torch.tensor(values, device=scores.device)


def _penalised(scores: torch.Tensor, rows: Sequence[Row]) -> torch.Tensor:
    penalties = [[float(row.request.sampling.repetition_penalty)] for row in rows]
    if all(penalty == [1] for penalty in penalties):
        return scores
    seen = [list({*row.prompt, *row.reply}) for row in rows]
    # Repeating a token pads a row without changing it.
    width = max(map(len, seen))
    history, penalty = (
        _on_same_device(scores, [seen_scores + seen_scores[:1] * (width - len(seen_scores)) for seen_scores in seen]),
        _on_same_device(scores, penalties),
    )
    tokens = scores.gather(1, history)
    return scores.scatter(1, history, torch.where(tokens < 0, tokens * penalty, tokens / penalty))


def _without_repeats(scores: torch.Tensor, rows: Sequence[Row]) -> torch.Tensor:
    banned = []
    for number, row in enumerate(rows):
        if size := row.request.sampling.no_repeat_ngram_size:
            tokens = row.tokens()
            start = tokens[len(tokens) - size + 1 :]
            ngrams = (tokens[at : at + size] for at in range(len(tokens) - size + 1))
            banned += [number * scores.shape[1] + ngram[-1] for ngram in ngrams if ngram[:-1] == start]
    return (
        scores.flatten().index_fill(0, _on_same_device(scores, banned), -torch.inf).view_as(scores)
        if banned
        else scores
    )


def _drawn(scores: torch.Tensor, rows: Sequence[Row]) -> torch.Tensor:
    """Samples a token for each row from one uniform draw, so that a seed means the same on every device."""
    settings = [(row.request.sampling.temperature, 1 - row.request.sampling.top_p, 1 - row.draw()) for row in rows]
    temperature, tail, draw = _on_same_device(scores, settings).T[..., None]
    scores = (scores - scores.amax(-1, keepdim=True)) / temperature
    if any(row.request.sampling.top_p < 1 for row in rows):
        ascending, order = scores.sort(-1)
        unlikely = (ascending.softmax(-1).cumsum(-1) <= tail) & (tail > 0)
        unlikely[:, -1] = False
        scores = scores.masked_fill(unlikely.scatter(1, order, unlikely), -torch.inf)
    cumulative = scores.exp().cumsum(-1)
    return torch.searchsorted(cumulative, cumulative[:, -1:] * draw)[:, 0]
