"""Decides how a model may be run, by testing each faster way against `generate` on a tiny twin of it."""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import torch

from judgebench.models.backends.hf.cpu_kernels import speed_up
from judgebench.models.backends.hf.generating import left_padded
from judgebench.models.backends.hf.hardware import input_device
from judgebench.models.backends.hf.paged_attention import read
from judgebench.models.backends.hf.pages import Pages
from judgebench.models.backends.hf.rows import Row
from judgebench.models.backends.hf.symbols import Choice, SymbolScorer
from judgebench.models.interface import Request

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
# The others change with the length of the input, so a row would depend on its batch mates and on what is cached.
_FIXED_ROPES = frozenset({"default", "linear", "llama3", "yarn", "proportional"})
# Of different lengths, with a common start, and longer than the twin's windows.
_PROMPTS = [[*range(3, 8), *range(40, 9, -2)], [*range(3, 8), 50, 21, 33]]
_ENDINGS: list[tuple[int, ...]] = [(11, 12, 13), (11, 14), (15, 13)]
_NEW_TOKENS = 3
_NO_REQUEST = Request(id=0, messages=())


def tiny_twin(architecture: Any, config: Any) -> Any:
    """Builds a tiny model of the same architecture, with random weights.

    Raises whatever the architecture does if it cannot be made this small.
    """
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
    ratio = (
        ratio
        if heads is None
        else next(divisor for divisor in range(max(heads // 2, 1), 0, -1) if heads % divisor == 0)
    )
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
        return [_value(key, item, ratio) for item in value]
    if type(value) is not int or value < 1:
        return value
    if re.fullmatch("(pad|bos|eos)_token_id|(pad|bos|eos|unk|mask)_index", key):
        return 0
    if fixed := next((to for name, to in _SET_TO.items() if name.fullmatch(key)), None):
        return fixed if fixed == VOCABULARY else min(value, fixed)
    return max(value // ratio, 1) if _WIDTHS.fullmatch(key) else value


@dataclass(frozen=True)
class Paths:
    """Says which of the faster ways to run a model give the right results."""

    # Our own loop, `generate` on padded batches, or `generate` on one row at a time.
    writing: Literal["loop", "padded", "alone"] = "alone"
    # Whether a verdict's prompt is read once, and not again for each symbol.
    scores_from_cache: bool = False


_tested: dict[tuple[type, str], Paths] = {}


def paths_for(model: Any) -> Paths:
    """Finds the ways in which a model may be run, testing each class and config only once."""
    if (key := (type(model), model.config.to_json_string())) not in _tested:
        # A model that cannot be made small is tested itself, on the ways that need no exact arithmetic to tell.
        _tested[key] = paths_of_twin(type(model), model.config) or _paths_of(model, is_twin=False)
    return _tested[key]


def paths_of_twin(architecture: Any, config: Any) -> Paths | None:
    """Tests the ways of running on a tiny twin. Gives None if no twin can be built and run."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"), torch.device("cpu"):
        twin = tiny_twin(architecture, config)
        _logits_of_generate(twin, _PROMPTS[1:])
        return _paths_of(twin, is_twin=True)
    return None


@torch.inference_mode()
def _paths_of(model: Any, *, is_twin: bool) -> Paths:
    if not _has_fixed_positions(model.config.get_text_config()):
        return Paths()
    tolerance = 1e-3 if model.dtype == torch.float32 else 5e-2
    written = torch.cat([_logits_of_generate(model, [prompt]) for prompt in _PROMPTS])

    def agrees(expected: torch.Tensor, compute: Callable[[], torch.Tensor]) -> bool:
        with suppress(Exception):  # An architecture may refuse a way of running in any manner.
            return bool((compute() - expected).abs().max() <= tolerance * expected.std())
        return False

    pads = agrees(written, lambda: _logits_of_generate(model, _PROMPTS))
    if not is_twin:
        return Paths("padded" if pads else "alone")
    scored = _scores(model, from_cache=False)
    if loops := agrees(written, lambda: _logits_of_loop(model, written.argmax(-1).tolist())):
        speed_up(model)
    return Paths("loop" if loops else "padded" if pads else "alone", agrees(scored, lambda: _scores(model, True)))


def _has_fixed_positions(config: Any) -> bool:
    rope = getattr(config, "rope_parameters", None) or {}
    by_layer = [part for part in rope.values() if isinstance(part, dict)] or [rope]
    return all(part.get("rope_type", "default") in _FIXED_ROPES for part in by_layer)


def _logits_of_generate(model: Any, prompts: list[list[int]]) -> torch.Tensor:
    """Gives the logits of each greedy token, by prompt and step."""
    options = {"max_new_tokens": _NEW_TOKENS, "do_sample": False, "eos_token_id": None, "pad_token_id": 0}
    output = model.generate(
        **left_padded(prompts, input_device(model)), **options, output_logits=True, return_dict_in_generate=True
    )
    return torch.stack(output.logits, 1).float()


def _logits_of_loop(model: Any, replies: list[list[int]]) -> torch.Tensor:
    """Gives the logits of each reply's tokens from our loop, which reads the first prompt in two chunks."""
    pages, rows = Pages(), [Row(_NO_REQUEST, prompt, _NEW_TOKENS) for prompt in _PROMPTS]

    def step(work: list[tuple[Row, int]]) -> torch.Tensor:
        for row, tokens in work:
            pages.extend(row, row.cached + tokens)
        logits = read(model, pages, work)
        for row, tokens in work:
            row.cached += tokens
        return logits

    step([(rows[0], len(rows[0].prompt) // 2)])
    logits = []
    for tokens in zip(*replies, strict=True):
        logits.append(step([(row, row.length - row.cached) for row in rows]))
        for row, token in zip(rows, tokens, strict=True):
            row.reply.append(token)
    return torch.stack(logits, 1)


def _scores(model: Any, from_cache: bool) -> torch.Tensor:
    scorer = SymbolScorer(model, from_cache)
    return torch.tensor([scorer.probabilities(Choice(_NO_REQUEST, prompt, _ENDINGS)) for prompt in _PROMPTS]).log()
