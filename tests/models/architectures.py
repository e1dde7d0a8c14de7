"""Tiny random models of each architecture that is tested against `generate`."""

import copy

import torch
import transformers

SHAPE = {
    "vocab_size": 259,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 16,
    "max_position_embeddings": 128,
    "initializer_range": 0.3,
    "tie_word_embeddings": False,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
WINDOW = {"sliding_window": 8, "layer_types": ["sliding_attention", "full_attention"]}
LONGROPE = {"rope_type": "longrope", "short_factor": [1.0] * 8, "long_factor": [4.0] * 8}
LLAMA3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
FIRST_32 = {"original_max_position_embeddings": 32}
EYES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
QWEN_EYES = {"hidden_size": 16, "intermediate_size": 16, "depth": 1, "num_heads": 2, "out_hidden_size": 32}
GEMMA4 = WINDOW | {"global_head_dim": 32, "vocab_size_per_layer_input": 259, "hidden_size_per_layer_input": 8}
# With larger weights, a random Gemma repeats one token.
LIVELY = {"initializer_range": 0.05}
EXPERTS = {"num_local_experts": 4, "num_experts_per_tok": 2}
MAMBA = {"state_size": 4, "intermediate_size": 64}
FAST, PADDED, ALONE = "loop", "padded", "alone"


def seeing(text, eyes):
    return {"text_config": SHAPE | text, "vision_config": eyes, "tie_word_embeddings": False}


# For each: the path that it must be given, its model type and its config.
ARCHITECTURES = {
    "Llama": (FAST, "llama", {}),
    "Llama with Llama 3's RoPE": (FAST, "llama", {"rope_parameters": LLAMA3 | FIRST_32}),
    "Llama with linear RoPE": (FAST, "llama", {"rope_parameters": {"rope_type": "linear", "factor": 2.0}}),
    "Llama with dynamic RoPE": (ALONE, "llama", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0}}),
    "Llama with a stray sliding window": (PADDED, "llama", {"sliding_window": 8}),
    "SmolLM3": (FAST, "smollm3", {"no_rope_layers": [1, 0]}),
    "Granite": (FAST, "granite", {"attention_multiplier": 0.1, "residual_multiplier": 0.5}),
    "Qwen3 MoE": (FAST, "qwen3_moe", {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}),
    "Mistral": (FAST, "mistral", {"sliding_window": None}),
    "Mistral with a sliding window": (FAST, "mistral", {"sliding_window": 8}),
    "Qwen2": (FAST, "qwen2", {}),
    "Qwen3": (FAST, "qwen3", {}),
    "Qwen3 with YaRN": (FAST, "qwen3", {"rope_parameters": {"rope_type": "yarn", "factor": 4.0} | FIRST_32}),
    "GPT-2": (FAST, "gpt2", {"num_key_value_heads": 2}),
    "GPT-NeoX": (FAST, "gpt_neox", {"num_key_value_heads": 2}),
    "Gemma 2": (FAST, "gemma2", WINDOW | LIVELY),
    "Gemma 3": (FAST, "gemma3_text", WINDOW | LIVELY),
    "Gemma 3 with vision": (FAST, "gemma3", seeing(WINDOW, EYES)),
    "Gemma 4": (FAST, "gemma4_text", GEMMA4),
    "Phi-3": (FAST, "phi3", {}),
    "Phi-3 with LongRoPE": (ALONE, "phi3", {"rope_parameters": LONGROPE} | FIRST_32),
    "gpt-oss": (FAST, "gpt_oss", WINDOW | EXPERTS),
    "Mamba": (PADDED, "mamba", MAMBA),
    "FalconMamba": (PADDED, "falcon_mamba", MAMBA),
    "Mistral 3": (FAST, "mistral3", seeing({"model_type": "mistral"}, EYES | {"head_dim": 8})),
    "Qwen3-VL": (
        FAST,
        "qwen3_vl",
        seeing(
            {"rope_parameters": {"rope_type": "default", "mrope_section": [4, 2, 2]}},
            QWEN_EYES | {"deepstack_visual_indexes": [0]},
        ),
    ),
}


def save(name, folder, tokenizer):
    _, model_type, changes = ARCHITECTURES[name]
    sees = "vision_config" in changes
    config = transformers.AutoConfig.for_model(model_type, **copy.deepcopy(changes if sees else SHAPE | changes))
    torch.manual_seed(0)
    kind = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
    model = kind.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model
