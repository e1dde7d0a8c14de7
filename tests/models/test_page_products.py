"""Attention over pages equals attention over each row's tokens laid end to end."""

import pytest
import torch

from judgebench.models.backends.hf.paged_attention import BagProducts, MatrixProducts, PageTable
from judgebench.models.backends.hf.pages import PAGE, Pages
from judgebench.models.backends.hf.rows import Row
from tests.models.asking import ask

# Out of order, and of uneven length. Page 0 pads the table and is no row's here.
OWNED = [[4, 1, 6], [2], [5, 3]]


def page_table():
    pages = torch.tensor([own + [0] * (3 - len(own)) for own in OWNED])
    cell = torch.tensor([0, 1, 3, 7, 0, 6, 2])
    return PageTable(pages, pages == 0, cell)


@pytest.mark.parametrize("kind", [MatrixProducts, BagProducts])
@pytest.mark.parametrize("heads, groups, size", [(2, 2, 16), (6, 2, 80), (4, 1, 64)])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16], ids=str)
def test_both_products_equal_plain_ones_whatever_other_pages_hold(kind, heads, groups, size, dtype):
    torch.manual_seed(0)
    cache = Pages()
    cache.extend(Row(ask(), [1], 1), 7 * PAGE)
    keys, values = cache.layer(0, torch.empty(1, groups, 1, size, dtype=dtype))
    for store in (keys, values):
        store.normal_()[0] = torch.nan
    table = page_table()
    queries = (torch.randn(3, heads, size) / size**0.5).to(dtype)
    padding = table.padding.repeat_interleave(PAGE, 1)[:, None]
    weights = torch.randn(3, heads, 3 * PAGE).masked_fill(padding, -torch.inf).softmax(-1).to(dtype)

    products = kind(table, heads, groups, size)
    scores, weighted = products.scores(queries, keys), products.weighted(weights, values)

    close = {"atol": max(torch.finfo(dtype).eps, 1e-5), "rtol": torch.finfo(dtype).eps}
    for row, own in enumerate(OWNED):
        key, value = (
            store[own].transpose(0, 1).flatten(1, 2).repeat_interleave(heads // groups, 0).double()
            for store in (keys, values)
        )
        tokens = len(own) * PAGE
        expected = torch.einsum("hf,htf->ht", queries[row].double(), key)
        torch.testing.assert_close(scores[row, :, :tokens].double(), expected, **close)
        expected = torch.einsum("ht,htf->hf", weights[row, :, :tokens].double(), value)
        torch.testing.assert_close(weighted[row].double(), expected, **close)
