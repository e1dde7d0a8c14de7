"""Runs one forward pass over many rows' new tokens, laid end to end, with attention over their pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn.functional import embedding_bag, scaled_dot_product_attention
from transformers import AttentionInterface

from judgebench.models.backends.hf.hardware import input_device, without_cudnn_attention
from judgebench.models.backends.hf.pages import PAGE, Pages, pages_for
from judgebench.models.backends.hf.rows import Row

_NAME = "judgebench_paged"
# A row, and how many of its tokens to read.
Work = tuple[Row, int]


@dataclass(frozen=True)
class PageTable:
    # By row and place: the page, and whether it only pads the row to the table's width.
    pages: torch.Tensor
    padding: torch.Tensor
    # By page: its cell in the flattened table.
    cell: torch.Tensor


class MatrixProducts:
    """Computes attention with one small matrix product for each page, which an accelerator does all at once."""

    def __init__(self, table: PageTable, heads: int, groups: int, size: int) -> None:
        self._table, self._heads, self._groups = table, heads, groups
        self._owner = table.cell // table.pages.shape[1]

    def scores(self, queries: torch.Tensor, keys: torch.Tensor) -> torch.Tensor:
        """Gives attention scores by row, head and token, from queries by row, head and feature.

        Scores of padding mean nothing.
        """
        grouped = queries.unflatten(1, (self._groups, -1)).index_select(0, self._owner)
        by_page = grouped @ keys[: len(grouped)].transpose(2, 3)
        return self._by_row(by_page).transpose(1, 2).flatten(2)

    def weighted(self, weights: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
        """Gives the weighted sums of values by row, head and feature, from weights by row, head and token."""
        table = self._table
        by_cell = weights.unflatten(2, (-1, PAGE)).transpose(1, 2).reshape(table.pages.numel(), self._groups, -1, PAGE)
        by_page = by_cell.index_select(0, table.cell) @ values[: len(table.cell)]
        # The table is padded with a page that is another row's.
        return self._by_row(by_page).masked_fill_(table.padding[:, :, None, None], 0).sum(1)

    def _by_row(self, by_page: torch.Tensor) -> torch.Tensor:
        pages = self._table.pages
        return by_page.index_select(0, pages.flatten()).view(*pages.shape, self._heads, -1)


class BagProducts:
    """Computes the same products as weighted sums of the cache's lines, since a CPU is slow at many small matrix
    products.
    """

    def __init__(self, table: PageTable, heads: int, groups: int, size: int) -> None:
        device, width = table.pages.device, table.pages.shape[1]
        # A cell is one page, as one head of one row sees it.
        used = ~table.padding[:, None].expand(-1, heads, -1).flatten()
        self._cells = used.nonzero()[:, 0]
        self._queries = self._cells // width
        group = torch.arange(heads, device=device) // (heads // groups)
        blocks = (table.pages[:, None] * groups + group[:, None]).flatten()[self._cells, None].int()
        self._key_lines, self._value_lines = (
            (blocks * lines + torch.arange(lines, dtype=torch.int32, device=device)).flatten() for lines in (size, PAGE)
        )
        earlier = (used.cumsum(0) - used.int()).int()
        # There is a sum of keys for each cell, empty for padding, and a sum of values for each head.
        self._key_starts, self._value_starts = earlier * size, earlier[::width] * PAGE

    def scores(self, queries: torch.Tensor, keys: torch.Tensor) -> torch.Tensor:
        factors = queries.flatten(0, 1).index_select(0, self._queries).flatten()
        lines = keys.transpose(2, 3).view(-1, PAGE)
        sums = embedding_bag(self._key_lines, lines, self._key_starts, mode="sum", per_sample_weights=factors)
        return sums.view(*queries.shape[:2], -1)

    def weighted(self, weights: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
        factors = weights.view(-1, PAGE).index_select(0, self._cells).flatten()
        lines = values.flatten(0, 2)
        sums = embedding_bag(self._value_lines, lines, self._value_starts, mode="sum", per_sample_weights=factors)
        return sums.view(*weights.shape[:2], -1)


Products = MatrixProducts | BagProducts


def products_for(device: torch.device) -> type[Products]:
    return BagProducts if device.type == "cpu" else MatrixProducts


@dataclass(frozen=True)
class _Chunk:
    """Locates several tokens of one row."""

    start: int
    tokens: int
    known: int


class _Step:
    """Works out where each token of a pass goes and what it may see. The rows that read one token come first."""

    def __init__(self, pages: Pages, work: Sequence[Work]) -> None:
        self.pages = pages
        single = [row for row, tokens in work if tokens == 1]
        self.rows, self.width = len(single), max((len(row.pages) for row in single), default=0)
        places = [(row, at) for row, tokens in work for at in range(row.cached, row.cached + tokens)]
        cell = [0] * pages.top
        for number, row in enumerate(single):
            for order, page in enumerate(row.pages):
                cell[page] = number * self.width + order
        self._lists = {
            "tokens": [token for row, tokens in work for token in row.tokens(row.cached, row.cached + tokens)],
            "positions": [at for _, at in places],
            "page": [row.pages[at // PAGE] for row, at in places],
            "offset": [at % PAGE for _, at in places],
            "table": [page for row in single for page in row.pages + [0] * (self.width - len(row.pages))],
            "cell": cell,
        }
        # A list and not a tensor: it indexes the last layer's output, which may be on another GPU than the input.
        self.last: list[int] = []
        self.chunks: list[_Chunk] = []
        start = 0
        for row, tokens in work:
            if tokens > 1:
                self._lists[f"chunk {len(self.chunks)}"] = row.pages[: pages_for(row.cached + tokens)]
                self.chunks.append(_Chunk(start, tokens, row.cached))
            start += tokens
            if row.cached + tokens == row.length:
                self.last.append(start - 1)
        self._on: dict[torch.device, dict[str, torch.Tensor]] = {}
        self._masks: dict[tuple[object, ...], torch.Tensor] = {}
        self._products: dict[tuple[object, ...], Products] = {}

    def on(self, device: torch.device) -> dict[str, torch.Tensor]:
        """Gives the step's index tensors on a device, copying them there once and all together."""
        if device not in self._on:
            joined = torch.tensor([number for numbers in self._lists.values() for number in numbers], device=device)
            self._on[device] = dict(zip(self._lists, joined.split([*map(len, self._lists.values())]), strict=True))
        return self._on[device]

    def unseen(self, start: int, tokens: int, keys: int, window: int | None, device: torch.device) -> torch.Tensor:
        """Gives the mask, by token and key, of the future and of what lies beyond a sliding window."""
        if (name := (start, tokens, window, device)) not in self._masks:
            back = self.on(device)["positions"][start : start + tokens, None] - torch.arange(keys, device=device)
            self._masks[name] = back < 0 if window is None else (back < 0) | (back >= window)
        return self._masks[name]

    def products(self, heads: int, keys: torch.Tensor) -> Products:
        """Gives the object that computes attention's products, which layers of one shape and device share."""
        device, shape = keys.device, (heads, keys.shape[1], keys.shape[3])
        if (name := (device, shape)) not in self._products:
            at, padding = self.on(device), self.unseen(0, self.rows, self.width * PAGE, None, device)[:, ::PAGE]
            table = PageTable(at["table"].view(self.rows, self.width), padding, at["cell"])
            self._products[name] = products_for(device)(table, *shape)
        return self._products[name]


def _attention(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, _: None, *, step: _Step, **options: Any
) -> tuple[torch.Tensor, None]:
    at, (keys, values) = step.on(query.device), step.pages.layer(module.layer_idx, key)
    for store, new in ((keys, key), (values, value)):
        store[at["page"], :, at["offset"]] = new[0].transpose(0, 1)
    how = (
        options.get("scaling") or query.shape[-1] ** -0.5,
        options.get("sliding_window"),
        options.get("softcap"),
        options.get("s_aux"),
    )
    outputs = [_of_single_tokens(query, keys, values, step, *how)] if step.rows else []
    outputs += [_of_chunk(number, query, keys, values, step, *how) for number in range(len(step.chunks))]
    return (torch.cat(outputs) if len(outputs) > 1 else outputs[0])[None], None


def _weights(scores: torch.Tensor, unseen: torch.Tensor, cap: float | None, sinks: torch.Tensor | None) -> torch.Tensor:
    """Turns scores into attention weights.

    `scores` have the heads second. A head's sink, as in gpt-oss, takes some attention and gives nothing.
    """
    seen = (scores if cap is None else (scores / cap).tanh() * cap).masked_fill_(unseen, -torch.inf)
    weights = seen.softmax(-1, dtype=torch.float32)
    if sinks is not None:
        weights *= (seen.float().logsumexp(-1, keepdim=True) - sinks.view(-1, *[1] * (seen.dim() - 2))).sigmoid()
    return weights.to(scores.dtype)


def _of_single_tokens(
    query: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    step: _Step,
    scale: float,
    window: int | None,
    cap: float | None,
    sinks: torch.Tensor | None,
) -> torch.Tensor:
    products = step.products(query.shape[1], keys)
    scores = products.scores(query[0, :, : step.rows].transpose(0, 1) * scale, keys)
    unseen = step.unseen(0, step.rows, step.width * PAGE, window, query.device)
    return products.weighted(_weights(scores, unseen[:, None], cap, sinks), values)


def _of_chunk(
    number: int,
    query: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    step: _Step,
    scale: float,
    window: int | None,
    cap: float | None,
    sinks: torch.Tensor | None,
) -> torch.Tensor:
    chunk, chunk_pages = step.chunks[number], step.on(query.device)[f"chunk {number}"]
    length, query = chunk.known + chunk.tokens, query[:, :, chunk.start : chunk.start + chunk.tokens]
    key, value = (
        store[chunk_pages].transpose(0, 1).contiguous().flatten(1, 2)[None, :, :length] for store in (keys, values)
    )
    if cap is None and sinks is None and not chunk.known and length <= (window or length):
        output = scaled_dot_product_attention(query, key, value, is_causal=True, scale=scale, enable_gqa=True)
        return output[0].transpose(0, 1)
    unseen = step.unseen(chunk.start, chunk.tokens, length, window, query.device)
    # With a mask, CUDA's fast kernels take only as many keys' heads as queries'.
    key, value = (part.repeat_interleave(query.shape[1] // part.shape[1], 1) for part in (key, value))
    if cap is None and sinks is None:
        return scaled_dot_product_attention(query, key, value, ~unseen, scale=scale)[0].transpose(0, 1)
    return (_weights(query @ key.transpose(2, 3) * scale, unseen, cap, sinks) @ value)[0].transpose(0, 1)


AttentionInterface.register(_NAME, _attention)


@torch.inference_mode()
def read(model: Any, pages: Pages, work: Sequence[Work]) -> torch.Tensor:
    """Runs one forward pass, and gives the logits after each row that is read to its end.

    `work` must have the rows that read one token first.
    """
    step = _Step(pages, work)
    at, config = step.on(input_device(model)), model.config.get_text_config()
    # transformers builds no mask for an attention that has no mask function.
    usual, config._attn_implementation_internal = config._attn_implementation_internal, _NAME
    try:
        with without_cudnn_attention():
            inputs = {"input_ids": at["tokens"][None], "position_ids": at["positions"][None]}
            return model(**inputs, use_cache=False, logits_to_keep=step.last, step=step).logits[0].float()
    finally:
        config._attn_implementation_internal = usual
