"""Keeps what the model computed for one turn, so that the next need not read the conversation again."""

from collections.abc import Sequence
from typing import Any

import torch

from judgebench.models.backends.hf.batching import Row
from judgebench.models.backends.hf.forward import shared_length
from judgebench.records import Message

# Each layer's keys and values for the start of one prompt.
Known = list[tuple[torch.Tensor, torch.Tensor]]


class EarlierTurns:
    def __init__(self, most_tokens: int) -> None:
        self._most_tokens = self._room = most_tokens
        self._kept: dict[tuple[Message, ...], tuple[list[int], Known]] = {}
        self._recalled: dict[Row, Known] = {}

    def begin(self, rows: Sequence[Row]) -> None:
        """Forgets every conversation that these rows do not continue."""
        kept, self._kept, self._recalled, self._room = self._kept, {}, {}, self._most_tokens
        for row in rows:
            tokens, layers = kept.get(row.request.messages[:-2], ([], []))
            # A reply may be tokenized differently the second time, or be rewritten by the template.
            if size := shared_length(tokens, row.prompt[:-1]):
                self._recalled[row] = [(keys[:, :, :size], values[:, :, :size]) for keys, values in layers]

    def recall(self, row: Row) -> Known | None:
        return self._recalled.pop(row, None)

    @torch.inference_mode()
    def keep(self, row: Row, past: Any, index: int, mask: torch.Tensor) -> None:
        """`index` is the row's place in the batch, and `mask` its tokens' places in the cache."""
        tokens = row.prompt + row.reply[:-1]
        if len(tokens) <= self._room:
            self._room -= len(tokens)
            own = (slice(index, index + 1), slice(None), mask.bool())
            self._kept[row.request.messages] = tokens, [(layer.keys[own], layer.values[own]) for layer in past.layers]
