"""Keeps the attention cache in pages of a few tokens, so that its memory goes by the tokens in use."""

import heapq
from collections.abc import Sequence

import torch

from judgebench.models.backends.hf.rows import Row

PAGE = 64
# As shares of the pages in use: the spare pages held for growth, and the gaps allowed before compacting.
_SPARE, _MOST_GAPS = 0.25, 0.125

# By layer: keys and values, each by page, head, token and feature.
Layers = dict[int, tuple[torch.Tensor, torch.Tensor]]


def pages_for(tokens: int) -> int:
    return -(-tokens // PAGE)


class Pages:
    """Hands out pages of the attention cache to rows, and takes them back."""

    def __init__(self) -> None:
        self._layers: Layers = {}
        self._free: list[int] = []
        self._held = 0
        # Every page in use lies below this.
        self.top = 0

    def extend(self, row: Row, tokens: int) -> None:
        while len(row.pages) < pages_for(tokens):
            self.top += not self._free
            row.pages.append(heapq.heappop(self._free) if self._free else self.top - 1)
        if self.top > self._held:
            self._held = self.top + int(self.top * _SPARE)

    def release(self, row: Row) -> None:
        for page in row.pages:
            heapq.heappush(self._free, page)
        row.pages, row.cached = [], 0

    def layer(self, number: int, like: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Gives a layer's keys and values, resized to the pages that are held.

        `like` has the heads second and the features last. Layers grow one by one, which needs little more memory.
        """
        held = self._layers.get(number)
        if held is None or len(held[0]) != self._held:
            # Zeros, since a token that is masked is still multiplied.
            values = like.new_zeros(self._held, like.shape[1], PAGE, like.shape[-1])
            # In memory a page of keys lies feature by feature, as `BagProducts` reads it.
            keys = like.new_zeros(self._held, like.shape[1], like.shape[-1], PAGE).transpose(2, 3)
            for new, old in zip((keys, values), held or (), strict=False):
                new[: len(old)] = old[: self._held]
            held = self._layers[number] = keys, values
        return held

    def copied(self, row: Row, tokens: int) -> Layers:
        """Copies the pages that hold a row's first tokens."""
        pages = row.pages[: pages_for(tokens)]
        return {number: (keys[pages], values[pages]) for number, (keys, values) in self._layers.items()}

    def fill(self, row: Row, layers: Layers, tokens: int) -> None:
        """Starts a row with what was computed for another that began with the same tokens."""
        self.extend(row, tokens)
        for number, parts in layers.items():
            for store, part in zip(self.layer(number, parts[0]), parts, strict=True):
                store[row.pages] = part[: len(row.pages)]
        row.cached = tokens

    def compact(self, rows: Sequence[Row], *, tightly: bool = False) -> None:
        """Moves the last pages into the gaps, because gaps take memory and `MatrixProducts` reads them."""
        if len(self._free) <= (0 if tightly else self.top * _MOST_GAPS):
            return
        top = self.top - len(self._free)
        gaps = [page for page in self._free if page < top]
        moves = dict(zip((page for row in rows for page in row.pages if page >= top), gaps, strict=True))
        for parts in self._layers.values():
            # Pages that were promised in a step that failed may not exist yet, and hold nothing.
            real = {old: new for old, new in moves.items() if old < len(parts[0])}
            for store in parts if real else ():
                store[list(real.values())] = store[list(real)]
        for row in rows:
            row.pages = [moves.get(page, page) for page in row.pages]
        self._free, self.top = [], top
        if tightly or self._held > 2 * top:
            self._held = top + int(top * _SPARE * (not tightly))
        if not top:
            self._layers = {}
