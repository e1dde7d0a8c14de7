"""Speeds up attention and linear layers on an x86 CPU, where torch's usual kernels leave much unused."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import torch
from torch.nn.functional import linear, scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

ATTENTION = "judgebench_sdpa"

_KERNEL_FAULTS = (AttributeError, RuntimeError, TypeError)
_QUERY_BLOCK = 192
_FLOAT32_ROUNDING = 2**-24
# Packed weights are a second copy, which a large model cannot afford.
_MOST_PACKED_BYTES = 5_000_000_000


def speed_up(model: Any) -> None:
    """Swaps faster kernels into a model, if its device and dtype suit them."""
    # The kernels are private to torch. Where one is missing or fails, a layer keeps its usual one.
    with suppress(*_KERNEL_FAULTS):
        if _suits(model):
            _replace_kernels(model)


def _replace_kernels(model: Any) -> None:
    if model.config._attn_implementation == "sdpa" and model.is_backend_compatible():
        AttentionInterface.register(ATTENTION, attention)
        AttentionMaskInterface.register(ATTENTION, sdpa_mask)
        model.set_attn_implementation(ATTENTION)
    if model.num_parameters() * model.dtype.itemsize <= _MOST_PACKED_BYTES:
        for layer in model.modules():
            if type(layer) is torch.nn.Linear:
                layer.forward = partial(_packed_linear, _packed(layer), layer.weight, layer.bias)


def _packed(layer: torch.nn.Linear) -> Callable[[torch.Tensor], torch.Tensor]:
    weight, bias = layer.weight.detach(), None if layer.bias is None else layer.bias.detach()
    # Reading the weights takes most of a step. Those of a 16-bit checkpoint fit in half the bytes with no loss, and
    # FBGEMM still computes with them in float32.
    if weight.dtype == torch.float32 and (weight.half() - weight).norm() <= _FLOAT32_ROUNDING * weight.norm():
        with suppress(*_KERNEL_FAULTS):
            halved = torch.ops.quantized.linear_prepack_fp16(weight, bias)
            return lambda inputs: torch.ops.quantized.linear_dynamic_fp16(inputs, halved)
    # Otherwise oneDNN rearranges the weights at every call.
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 64)
    return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, "none", [], "")


def _suits(model: Any) -> bool:
    if not (torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")):
        return False
    kinds = {(parameter.device.type, parameter.dtype) for parameter in model.parameters()}
    return kinds == {("cpu", torch.float32)} or (
        kinds == {("cpu", torch.bfloat16)} and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )


def _packed_linear(
    kernel: Callable[[torch.Tensor], torch.Tensor],
    weight: torch.Tensor,
    bias: torch.Tensor | None,
    inputs: torch.Tensor,
) -> torch.Tensor:
    try:
        return kernel(inputs) if inputs.numel() else linear(inputs, weight, bias)
    except _KERNEL_FAULTS:
        return linear(inputs, weight, bias)


def attention(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor | None, **options: Any
) -> tuple[torch.Tensor, None]:
    """Computes attention as transformers' SDPA does, but in blocks where a causal mask lets it skip keys."""
    plain = getattr(module, "is_causal", False) and all(
        options.get(name) is None for name in ("softcap", "position_bias")
    )
    if plain and (mask is None or (mask.dtype == torch.bool and mask.shape[1] == 1)):
        scale = options.get("scaling") or query.shape[-1] ** -0.5
        if mask is not None and query.shape[2] > 1:
            return _in_blocks(query, key, value, mask, scale), None
    return sdpa_attention_forward(module, query, key, value, mask, **options)


def _in_blocks(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor, scale: float
) -> torch.Tensor:
    """Computes attention a block of queries at a time, skipping the future keys that SDPA with a mask works through."""
    known, blocks = key.shape[2] - query.shape[2], []
    for start in range(0, query.shape[2], _QUERY_BLOCK):
        rows, end = slice(start, start + _QUERY_BLOCK), known + start + _QUERY_BLOCK
        parts = query[:, :, rows], key[:, :, :end], value[:, :, :end], mask[:, :, rows, :end]
        blocks.append(scaled_dot_product_attention(*parts, scale=scale, enable_gqa=True).transpose(1, 2))
    return torch.cat(blocks, dim=1)
