"""One forward pass, for any architecture."""

import inspect
from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from transformers.cache_utils import DynamicLayer

from judgebench.models.backends.hf.cpu_kernels import ATTENTION


@cache
def _arguments(architecture: Any) -> frozenset[str]:
    return frozenset(inspect.signature(architecture.forward).parameters)


def accepts(model: Any, argument: str) -> bool:
    # Remembered by class, as a cache of models would keep their weights alive.
    return argument in _arguments(model.__class__)


def has_plain_attention(model: Any, past: Any) -> bool:
    """Sliding windows, recurrent layers and ALiBi can be neither rewound nor given gaps in their mask."""
    return (
        all(type(layer) is DynamicLayer and layer.keys is not None for layer in past.layers)
        and model.config._attn_implementation in ("sdpa", ATTENTION)
        and accepts(model, "position_ids")
        and not getattr(model.config, "alibi", False)
    )


def shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


@torch.inference_mode()
def forward(
    model: Any, tokens: torch.Tensor, past: Any, *, keep: int = 1, mask: Any = None, positions: Any = None
) -> tuple[torch.Tensor, Any]:
    """The logits of the last `keep` positions, and the attention cache, which is changed in place."""
    optional = {"position_ids": positions, "logits_to_keep": keep}
    arguments = {name: value for name, value in optional.items() if accepts(model, name)}
    # Code that ships with a checkpoint may still use the old name, and Mamba has its own.
    name = next((name for name in ("past_key_values", "cache_params") if accepts(model, name)), "cache")
    output = model(input_ids=tokens, attention_mask=mask, use_cache=True, **arguments, **{name: past})
    return output.logits[:, -keep:].float(), output[name]
