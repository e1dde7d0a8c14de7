"""Builds a tiny copy of a model's architecture, with random weights, on which its ways of running can be tested."""

import re
from typing import Any

import torch

VOCABULARY = 64
# A window or a chunk this short is crossed by the test's prompts.
_WINDOW = 8
_MOST_WEIGHTS = 150_000_000
_HEADS = ("num_attention_heads", "n_head", "n_heads", "num_heads", "decoder_attention_heads", "attention_heads")
# These shrink together, so that a head keeps its size, and with it the settings that depend on that.
_WIDTHS = re.compile(
    r"hidden_size|n_embd|d_model|embed_dim|word_embed_proj_dim|out_hidden_size|lru_width|mamba_d_ssm|block_dim|conv_dim"
    r"|(?!index).*(_heads|n_head)"
)
_SET_TO = {
    re.compile(r".*(intermediate_size|ffn_dim|ffn_hidden_size|ff_dim).*|n_inner|d_ff|dff"): 32,
    re.compile(r".*vocab_size.*"): VOCABULARY,
    re.compile(r".*(experts_per_tok(en)?|top_?k_experts|moe_top_?k|moe_k)|top_k"): 2,
    re.compile(r"(moe_)?(n|num)_(local_|routed_)?experts"): 4,
    re.compile(r"n_groups?|topk_group|mamba_n_groups|depth"): 1,
    re.compile(
        r".*(window|chunk)(_size)?|sliding_window_len|index_topk|floor_scale|original_max_position_embeddings"
    ): _WINDOW,
}


def tiny_twin(architecture: Any, config: Any) -> Any:
    """Raises whatever the architecture does if it cannot be made this small."""
    values = {key: value for key, value in config.to_dict().items() if key != "quantization_config"}
    small = type(config).from_dict(_shrunk(values))
    with torch.device("meta"):
        if architecture._from_config(small, dtype=torch.float32).num_parameters() > _MOST_WEIGHTS:
            raise ValueError(type(config).__name__)
    with torch.device("cpu"), torch.random.fork_rng(devices=()), torch.no_grad():
        torch.default_generator.manual_seed(0)
        twin = architecture._from_config(small, dtype=torch.float32).eval()
        for weights in twin.parameters():
            # The usual first weights are so small that attention, and so a fault in it, would hardly show.
            if weights.dim() > 1:
                weights.normal_(0, max(weights.shape[1:]) ** -0.5)
    twin.generation_config = type(twin.generation_config)()
    return twin


def _shrunk(values: dict[str, Any], ratio: int = 1) -> dict[str, Any]:
    heads = next((values[key] for key in _HEADS if isinstance(values.get(key), int)), None)
    ratio = ratio if heads is None else next(each for each in range(max(heads // 2, 1), 0, -1) if heads % each == 0)
    small = {key: _value(str(key), value, ratio) for key, value in values.items()}
    if small.get("num_key_value_heads") and small.get("num_attention_heads", 0) % small["num_key_value_heads"]:
        small["num_key_value_heads"] = 1
    if small.get("head_dim") and small.get("hidden_size"):
        # The experts' kernel wants whole multiples of 16 bytes.
        small["hidden_size"] += -small["hidden_size"] % 4
    return small


def _value(key: str, value: Any, ratio: int) -> Any:
    if isinstance(value, dict):
        sees_or_hears = re.match("vision|audio|visual|vq", key) and "num_hidden_layers" in value
        return _shrunk(value | {"num_hidden_layers": 1} if sees_or_hears else value, ratio)
    if isinstance(value, list):
        return [_value(key, each, ratio) for each in value]
    if type(value) is not int or value < 1:
        return value
    if re.fullmatch("(pad|bos|eos)_token_id|(pad|bos|eos|unk|mask)_index", key):
        return 0
    if fixed := next((to for name, to in _SET_TO.items() if name.fullmatch(key)), None):
        return min(value, fixed)
    return max(value // ratio, 1) if _WIDTHS.fullmatch(key) else value
