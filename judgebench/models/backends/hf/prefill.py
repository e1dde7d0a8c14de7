"""Reads a batch of prompts into an attention cache that decoding can extend cheaply."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import torch
from torch.nn.functional import pad
from transformers.cache_utils import DynamicLayer

from judgebench.models.backends.hf.earlier_turns import Known
from judgebench.models.backends.hf.forward import forward, has_plain_attention, shared_length

# Prompts are read a few at a time, so that little is padding and, on a CPU, the activations stay in its cache.
_CHUNK_TOKENS = {"cpu": 1024}
_LARGEST_CHUNK = 8192
# The cache grows by this many tokens at a time.
_ROOM = 32


class _RoomyLayer(DynamicLayer):
    """Writes each token in place. A plain layer copies all that it holds at every step."""

    def __init__(self, like: DynamicLayer, rows: int, filled: int) -> None:
        super().__init__()
        self.device, self.dtype, self.is_initialized = like.keys.device, like.keys.dtype, True
        parts = (like.keys, like.values)
        self._stores = [part.new_zeros(rows, part.shape[1], filled + _ROOM, part.shape[3]) for part in parts]
        self._show(filled)

    def _show(self, filled: int) -> None:
        if filled > self._stores[0].shape[2]:
            self._stores = [pad(store, (0, 0, 0, filled + _ROOM - store.shape[2])) for store in self._stores]
        self.keys, self.values = (store[:, :, :filled] for store in self._stores)
        # For the CPU's attention, which is faster on a whole store than on a part of one.
        self.keys.whole, self.values.whole = self._stores

    def put(self, rows: slice, layer: DynamicLayer) -> None:
        """Right-aligned, as the rows are padded on the left."""
        for own, given in ((self.keys, layer.keys), (self.values, layer.values)):
            own[rows, :, -given.shape[2] :] = given

    def update(self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any) -> tuple[torch.Tensor, torch.Tensor]:
        start = self.keys.shape[2]
        self._show(start + keys.shape[2])
        self.keys[:, :, start:], self.values[:, :, start:] = keys, values
        return self.keys, self.values

    def reorder_cache(self, kept: torch.Tensor) -> None:
        """Copies only the rows that change place."""
        kept = kept.to(self.device)
        moved = (kept != torch.arange(len(kept), device=self.device)).nonzero()[:, 0]
        for own in (self.keys, self.values):
            own[moved] = own[kept[moved]]
        self._stores = [store[: len(kept)] for store in self._stores]
        self._show(self.keys.shape[2])


@dataclass
class Prefilled:
    logits: torch.Tensor
    past: Any
    mask: torch.Tensor
    # Whether the cache holds every token's keys and values, so that a row can be cut out of it.
    separable: bool = False


@torch.inference_mode()
def prefill(model: Any, prompts: list[list[int]], known: Sequence[Known | None] = ()) -> Prefilled:
    """The prompts come longest first, and `known` has what an earlier turn computed of each."""
    known = known or [None] * len(prompts)
    new = [prompt for prompt, earlier in zip(prompts, known, strict=True) if not earlier]
    shared = min((shared_length(new[0][:-1], prompt[:-1]) for prompt in new), default=0)
    # What the new prompts start with is read once. One token is enough to show which kind of cache the model has.
    start = _read(model, [(new or prompts)[0][: max(shared, 1)]])
    if not has_plain_attention(model, start.past):
        return _read(model, prompts)
    width = len(prompts[0])
    layers = [_RoomyLayer(layer, len(prompts), width) for layer in start.past.layers]
    logits, masks, done = [], [], 0
    while done < len(prompts):
        if earlier := known[done]:
            chunk = _read(model, [prompts[done][earlier[0][0].shape[2] :]], _cache_of(earlier, start.past))
        else:
            most = max(1, _CHUNK_TOKENS.get(model.device.type, _LARGEST_CHUNK) // (len(prompts[done]) - shared))
            unread = takewhile(lambda index: not known[index], range(done, min(done + most, len(prompts))))
            chunk = _read(model, [prompts[index][shared:] for index in unread], start.past if shared else None)
        size = len(chunk.mask)
        for layer, own in zip(layers, chunk.past.layers, strict=True):
            layer.put(slice(done, done + size), own)
        logits.append(chunk.logits)
        masks.append(pad(chunk.mask, (width - chunk.mask.shape[1], 0)))
        done += size
    start.past.layers = layers
    return Prefilled(torch.cat(logits), start.past, torch.cat(masks), separable=True)


def _cache_of(known: Known, like: Any) -> Any:
    past = copy.copy(like)
    past.layers = [DynamicLayer() for _ in known]
    for layer, (keys, values) in zip(past.layers, known, strict=True):
        layer.update(keys, values)
    return past


def _read(model: Any, prompts: list[list[int]], start: Any = None) -> Prefilled:
    """After a shared start, the padding lies between it and each prompt's own part."""
    width = max(map(len, prompts))
    tokens = torch.tensor([[0] * (width - len(prompt)) + prompt for prompt in prompts], device=model.device)
    mask = torch.tensor([[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts], device=model.device)
    past = None
    if start is not None:
        past = copy.deepcopy(start)
        past.batch_repeat_interleave(len(prompts))
        mask = pad(mask, (start.get_seq_length(), 0), value=1)
    positions = (mask.cumsum(-1) - 1).clamp(min=0)[:, -width:]
    logits, past = forward(model, tokens, past, mask=mask, positions=positions)
    return Prefilled(logits, past, mask)
