"""Chooses the device, the dtype and the batch that suit this machine."""

import gc
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.models.backends.hf.options import HfOptions

# For the attention cache on a CPU or MPS, where free memory is shared with everything else.
_SHARED_MEMORY_BUDGET = 3 * 2**30
# The cache's share of a GPU's free memory. The rest is for activations, and for the copy made as the cache grows.
_CACHE_SHARE = 0.5
# A model fits on one GPU if its weights take at most this much of the free memory.
_WEIGHTS_SHARE = 0.75


def placement(settings: HfOptions, count_weights: Callable[[], int]) -> Any:
    """Gives the `device_map` to load with."""
    if settings.device_map is not None:
        return settings.device_map
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if settings.device == "auto" and torch.cuda.device_count() > 1:
        free = [torch.cuda.mem_get_info(gpu)[0] for gpu in range(torch.cuda.device_count())]
        # Spread over several, a model is no faster, as they work one after the other.
        if count_weights() * best_dtype(settings).itemsize <= _WEIGHTS_SHARE * max(free):
            return {"": free.index(max(free))}
    if settings.device == "auto":
        return "auto" if available["cuda"] else {"": "mps" if available["mps"] else "cpu"}
    if not available.get(settings.device.partition(":")[0]):
        choices = ", ".join(name for name, present in available.items() if present)
        raise InputError(worded("no_such_device", device=settings.device, choices=choices))
    return {"": settings.device}


def best_dtype(settings: HfOptions) -> torch.dtype:
    if settings.dtype != "auto":
        return getattr(torch, settings.dtype)
    device = settings.device_map if settings.device_map == "cpu" else settings.device
    if device != "cpu" and torch.cuda.is_available():
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device != "cpu" and torch.backends.mps.is_available():
        return torch.bfloat16 if torch.backends.mps.is_macos_or_newer(14, 0) else torch.float16
    # Without these instructions bfloat16 is emulated, and far slower than float32.
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
    # bfloat16 keeps under three digits of a reward, so close answers would tie.
    return torch.bfloat16 if native and not settings.gives_rewards else torch.float32


def token_budget(model: Any) -> int:
    """Gives how many tokens' keys and values one batch may hold."""
    config = model.config.get_text_config()
    # Layers may differ in shape, as Gemma 4's do.
    layers = getattr(config, "per_layer_config", None) or [config] * config.num_hidden_layers
    token_bytes = 2 * sum(map(_cache_width, layers)) * model.dtype.itemsize
    gpus = {parameter.device for parameter in model.parameters() if parameter.device.type == "cuda"}
    if not gpus:
        return _SHARED_MEMORY_BUDGET // token_bytes
    torch.cuda.empty_cache()
    free = min(torch.cuda.mem_get_info(gpu)[0] for gpu in gpus) * len(gpus)
    return int(free * _CACHE_SHARE) // token_bytes


def _cache_width(layer: Any) -> int:
    heads = getattr(layer, "num_attention_heads", None) or 1
    head_size = getattr(layer, "head_dim", None) or layer.hidden_size // heads
    return (getattr(layer, "num_key_value_heads", None) or heads) * head_size


def input_device(model: Any) -> torch.device:
    """Gives the device that inputs must be on.

    With offloaded embeddings the model's own device is "meta", and accelerate knows where they run.
    """
    if model.device.type != "meta":
        return model.device
    hook = getattr(model.get_input_embeddings(), "_hf_hook", None)
    device = getattr(hook, "execution_device", None)
    return torch.device("cpu" if device is None else device)


def without_cudnn_attention() -> AbstractContextManager[None]:
    """Turns off cuDNN's attention, which builds a plan for each new length, and so at every step of decoding."""
    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])


def is_out_of_memory(error: RuntimeError) -> bool:
    """Whether an error means that memory ran out. Apple's MPS raises a plain RuntimeError for that."""
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)


def release_memory() -> None:
    gc.collect()
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()
