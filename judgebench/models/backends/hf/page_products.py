"""Attention's two products for rows that read one token each. Pages are read where they lie, and none is copied."""

from dataclasses import dataclass

import torch
from torch.nn.functional import embedding_bag

from judgebench.models.backends.hf.pages import PAGE


@dataclass(frozen=True)
class PageTable:
    # By row and place: the page, and whether it only pads the row to the table's width.
    pages: torch.Tensor
    padding: torch.Tensor
    # By page: its cell in the flattened table.
    cell: torch.Tensor


class MatrixProducts:
    """One small matrix product for each page, which an accelerator does all at once."""

    def __init__(self, table: PageTable, heads: int, groups: int, size: int) -> None:
        self._table, self._heads, self._groups = table, heads, groups
        self._owner = table.cell // table.pages.shape[1]

    def scores(self, queries: torch.Tensor, keys: torch.Tensor) -> torch.Tensor:
        """By row, head and token, from queries by row, head and feature. Scores of padding mean nothing."""
        grouped = queries.unflatten(1, (self._groups, -1)).index_select(0, self._owner)
        by_page = grouped @ keys[: len(grouped)].transpose(2, 3)
        return self._by_row(by_page).transpose(1, 2).flatten(2)

    def weighted(self, weights: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
        """By row, head and feature, from weights by row, head and token."""
        table = self._table
        by_cell = weights.unflatten(2, (-1, PAGE)).transpose(1, 2).reshape(table.pages.numel(), self._groups, -1, PAGE)
        by_page = by_cell.index_select(0, table.cell) @ values[: len(table.cell)]
        # The table is padded with a page that is another row's.
        return self._by_row(by_page).masked_fill_(table.padding[:, :, None, None], 0).sum(1)

    def _by_row(self, by_page: torch.Tensor) -> torch.Tensor:
        pages = self._table.pages
        return by_page.index_select(0, pages.flatten()).view(*pages.shape, self._heads, -1)


class BagProducts:
    """The same products as weighted sums of the cache's lines, since a CPU is slow at many small matrix products."""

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
