"""The models for which a test shows our own decoding, scoring and kernels equal to transformers'."""

from typing import Any

FAST_TYPES = frozenset({"llama", "mistral", "qwen2", "qwen3", "gpt2", "gpt_neox", "gemma2", "gemma3_text", "phi3"})
# The others change with the length of the input, so a row would depend on its batch mates and on what is cached.
FIXED_ROPES = frozenset({"default", "linear", "llama3", "yarn"})


def is_tested(model: Any) -> bool:
    # A checkpoint's own code may do anything under a familiar name.
    if model.config.model_type not in FAST_TYPES or not type(model).__module__.startswith("transformers.models."):
        return False
    rope = getattr(model.config, "rope_parameters", None) or {}
    by_layer = [part for part in rope.values() if isinstance(part, dict)] or [rope]
    return all(part.get("rope_type", "default") in FIXED_ROPES for part in by_layer)
