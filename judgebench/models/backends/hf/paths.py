"""Decides how a model may be run, by testing each faster way against `generate` on a tiny twin of it."""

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
from judgebench.models.backends.hf.twin import tiny_twin
from judgebench.models.interface import Request

# The others change with the length of the input, so a row would depend on its batch mates and on what is cached.
_FIXED_ROPES = frozenset({"default", "linear", "llama3", "yarn", "proportional"})
# Of different lengths, with a common start, and longer than the twin's windows.
_PROMPTS = [[*range(3, 8), *range(40, 9, -2)], [*range(3, 8), 50, 21, 33]]
_ENDINGS: list[tuple[int, ...]] = [(11, 12, 13), (11, 14), (15, 13)]
_NEW_TOKENS = 3
_NO_REQUEST = Request(id=0, messages=())


@dataclass(frozen=True)
class Paths:
    # Our own loop, `generate` on padded batches, or `generate` on one row at a time.
    writing: Literal["loop", "padded", "alone"] = "alone"
    # Whether a verdict's prompt is read once, and not again for each symbol.
    scores_from_cache: bool = False


_tested: dict[tuple[type, str], Paths] = {}


def paths_for(model: Any) -> Paths:
    if (key := (type(model), model.config.to_json_string())) not in _tested:
        # A model that cannot be made small is tested itself, on the ways that need no exact arithmetic to tell.
        _tested[key] = paths_of_twin(type(model), model.config) or _paths_of(model, is_twin=False)
    return _tested[key]


def paths_of_twin(architecture: Any, config: Any) -> Paths | None:
    """None if no twin can be built and run."""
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
    """Gives the same from our loop, which reads the first prompt in two chunks."""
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
