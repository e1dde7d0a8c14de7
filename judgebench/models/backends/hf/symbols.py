"""Scores each of several endings to one prompt, on any architecture."""

import copy
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
from transformers.cache_utils import DynamicLayer

from judgebench.models.backends.hf.cpu_kernels import ATTENTION
from judgebench.models.backends.hf.hardware import input_device
from judgebench.models.backends.hf.prompts import Prompter
from judgebench.models.backends.hf.sampling import require_numbers
from judgebench.models.interface import Reply, Request

# The start of an ending, mapped to the log-probabilities of the token after it.
NextTokens = dict[tuple[int, ...], torch.Tensor]


@cache
def _arguments(architecture: Any) -> frozenset[str]:
    return frozenset(inspect.signature(architecture.forward).parameters)


def accepts(model: Any, argument: str) -> bool:
    """Whether the model's `forward` takes this argument."""
    # Remembered by class, as a cache of models would keep their weights alive.
    return argument in _arguments(model.__class__)


def has_plain_attention(model: Any, past: Any) -> bool:
    """Whether the model's attention cache can be rewound and masked freely.

    Sliding windows, recurrent layers and ALiBi can be neither rewound nor given gaps in their mask.
    """
    return (
        all(type(layer) is DynamicLayer and layer.keys is not None for layer in past.layers)
        and model.config._attn_implementation in ("sdpa", ATTENTION)
        and accepts(model, "position_ids")
        and not getattr(model.config, "alibi", False)
    )


def shared_length(one: Sequence[int], other: Sequence[int]) -> int:
    """Counts the tokens at the start that two sequences share."""
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


@torch.inference_mode()
def forward(
    model: Any, tokens: torch.Tensor, past: Any, *, keep: int = 1, mask: Any = None, positions: Any = None
) -> tuple[torch.Tensor, Any]:
    """Runs the model, and gives the logits of the last `keep` positions with the cache, which is changed in place."""
    optional = {"position_ids": positions, "logits_to_keep": keep}
    arguments = {name: value for name, value in optional.items() if accepts(model, name)}
    # Code that ships with a checkpoint may still use the old name, and Mamba has its own.
    name = next((name for name in ("past_key_values", "cache_params") if accepts(model, name)), "cache")
    output = model(input_ids=tokens, attention_mask=mask, use_cache=True, **arguments, **{name: past})
    return output.logits[:, -keep:].float(), output[name]


@dataclass(frozen=True)
class Choice:
    """Holds a prompt, and the tokens with which each symbol would end it."""

    request: Request
    prompt: list[int]
    endings: list[tuple[int, ...]]

    @classmethod
    def of(cls, request: Request, prompter: Prompter) -> "Choice":
        texts = [prompter.encode(request.messages, request.reply_with(symbol)) for symbol in request.symbols]
        shared = min(shared_length(texts[0][:-1], text[:-1]) for text in texts)
        return cls(request, texts[0][:shared], [tuple(text[shared:]) for text in texts])

    def reply(self, chances: Sequence[float], sent: dict[str, Any]) -> Reply:
        probabilities = dict(zip(self.request.symbols, chances, strict=True))
        return Reply(
            id=self.request.id,
            text=self.request.reply_with(max(probabilities, key=probabilities.__getitem__)),
            symbol_probabilities=probabilities,
            prompt_tokens=len(self.prompt),
            completion_tokens=0,
            sent=sent | {"logprobs": True},
        )


def _shares(totals: list[Any]) -> list[float]:
    return torch.stack(totals).cpu().double().softmax(0).tolist()


class SymbolScorer:
    """Gives the probability of each symbol. It reads a prompt once, less what that shares with the one before."""

    def __init__(self, model: Any, from_cache: bool) -> None:
        self._model, self._from_cache = model, from_cache
        self._previous: tuple[list[int], Any] | None = None

    @torch.inference_mode()
    def probabilities(self, choice: Choice) -> list[float]:
        if not self._from_cache:
            return _shares([self._plain_pass(choice.prompt, ending) for ending in choice.endings])
        past, known = self._reusable(choice.prompt)
        if known and has_plain_attention(self._model, past):
            following = self._all_at_once(choice, past, known)
            self._previous = (choice.prompt, past)
        else:
            following = self._one_by_one(choice)
        require_numbers(torch.stack(list(following.values())))
        totals = [sum(following[ending[:at]][token] for at, token in enumerate(ending)) for ending in choice.endings]
        return _shares(totals)

    def _plain_pass(self, prompt: list[int], ending: tuple[int, ...]) -> torch.Tensor:
        """Gives an ending's log-probability with no cache, which any architecture can give."""
        options = {"logits_to_keep": len(ending) + 1} if accepts(self._model, "logits_to_keep") else {}
        output = self._model(input_ids=self._tensor([[*prompt, *ending]]), use_cache=False, **options)
        logits = output.logits[0, -len(ending) - 1 : -1].float()
        require_numbers(logits)
        return logits.log_softmax(-1)[range(len(ending)), list(ending)].sum()

    def _reusable(self, prompt: list[int]) -> tuple[Any, int]:
        previous, self._previous = self._previous, None
        known = shared_length(previous[0], prompt[:-1]) if previous else 0
        if previous is None or known == 0:
            # One token is enough to show which kind of cache the model has.
            return forward(self._model, self._tensor([prompt[:1]]), None)[1], min(1, len(prompt) - 1)
        past = previous[1]
        past.crop(known - past.get_seq_length())
        return past, known

    def _all_at_once(self, choice: Choice, past: Any, known: int) -> NextTokens:
        """Makes one pass over the rest of the prompt and the tree of endings, in which a token sees only its own
        branch.
        """
        nodes = sorted({ending[:size] for ending in choice.endings for size in range(1, len(ending))})
        length = len(choice.prompt)
        tokens = self._tensor([[*choice.prompt[known:], *(node[-1] for node in nodes)]])
        positions = self._tensor([[*range(known, length), *(length + len(node) - 1 for node in nodes)]])
        mask = tokens.new_ones(tokens.shape[1], length + len(nodes), dtype=torch.bool).tril(known)
        if nodes:
            branches = [[node[: len(other)] == other for other in nodes] for node in nodes]
            mask[length - known :, length:] = self._tensor(branches)
        logits, _ = forward(self._model, tokens, past, keep=1 + len(nodes), mask=mask[None, None], positions=positions)
        return dict(zip([(), *nodes], logits[0].log_softmax(-1), strict=True))

    def _one_by_one(self, choice: Choice) -> NextTokens:
        logits, past = forward(self._model, self._tensor([choice.prompt]), None)
        following: NextTokens = {(): logits[0, 0].log_softmax(-1)}
        for ending in choice.endings:
            branch = copy.deepcopy(past)
            for size in range(1, len(ending)):
                logits, branch = forward(self._model, self._tensor([[ending[size - 1]]]), branch)
                following[ending[:size]] = logits[0, 0].log_softmax(-1)
        return following

    def _tensor(self, values: list[Any]) -> torch.Tensor:
        return torch.tensor(values, device=input_device(self._model))
