"""Scores conversations with a loaded reward model, in batches of like length."""

import math
from collections.abc import Iterator, Sequence

import torch

from judgebench.errors import InputError
from judgebench.messages import some_of, worded
from judgebench.models.backends.hf.hardware import (
    input_device,
    is_out_of_memory,
    release_memory,
    without_cudnn_attention,
)
from judgebench.models.backends.hf.loading import load_classifier
from judgebench.models.backends.reward.encoding import Encoded, Encoder
from judgebench.models.backends.reward.options import RewardOptions
from judgebench.models.backlog import RequestQueue
from judgebench.models.interface import Reply, Request

# Tokens in a batch. A CPU is fastest while a batch's activations fit its cache.
_CPU_TOKENS, _GPU_TOKENS = 1024, 32_768

_Row = tuple[Request, Encoded]


class Scorer:
    def __init__(self, settings: RewardOptions, one_text: bool) -> None:
        self._settings = settings
        tokenizer, model, missing = load_classifier(settings)
        if missing:
            raise InputError(worded("no_score_head", path=settings.path, missing=missing[0]))
        self._model, self._encoder = model.eval(), Encoder(tokenizer, model.config, settings, one_text)
        model.config.get_text_config().use_cache = False
        self._output = self._chosen_output(model.config.id2label)
        self._device = input_device(model)
        self._most_tokens = settings.batch_tokens or (_CPU_TOKENS if self._device.type == "cpu" else _GPU_TOKENS)

    def _chosen_output(self, labels: dict[int, str]) -> int | None:
        named = next((number for number, label in labels.items() if label == self._settings.output), None)
        if (len(labels) > 1) != (named is not None) or (self._settings.output and named is None):
            raise InputError(worded("reward_output_unclear", path=self._settings.path, labels=some_of(labels.values())))
        return named

    def work_through(self, queue: RequestQueue) -> Iterator[Reply]:
        rows = []
        for request in queue.take_all():
            encoded = self._encoder.encode(request.messages)
            if encoded.was_cut and not self._settings.cut:
                cause = worded("too_long_for_reward_model", tokens=encoded.length, limit=self._encoder.limit)
                yield Reply(id=request.id, error=cause)
            else:
                rows.append((request, encoded))
        # Longest first, so that a shortage of memory shows early.
        rows.sort(key=lambda row: -len(row[1].tokens))
        start = 0
        while start < len(rows):
            size = min(max(self._most_tokens // len(rows[start][1].tokens), 1), self._settings.batch_size or len(rows))
            yield from self._scored(rows[start : start + size])
            start += size

    def _scored(self, rows: Sequence[_Row]) -> Iterator[Reply]:
        if (rewards := self._rewards([encoded for _, encoded in rows])) is None:
            release_memory()
            if len(rows) == 1:
                yield Reply(id=rows[0][0].id, error=worded("reward_out_of_memory", tokens=len(rows[0][1].tokens)))
            else:
                yield from self._scored(rows[: len(rows) // 2])
                yield from self._scored(rows[len(rows) // 2 :])
            return
        for (request, encoded), reward in zip(rows, rewards, strict=True):
            if math.isfinite(reward):
                tokens = len(encoded.tokens)
                yield Reply(
                    id=request.id, reward=reward, truncated=encoded.was_cut, prompt_tokens=tokens, completion_tokens=0
                )
            else:
                yield Reply(id=request.id, error=worded("reward_not_finite"))

    @torch.inference_mode()
    def _rewards(self, rows: Sequence[Encoded]) -> list[float] | None:
        """Gives each row's reward, or None if memory ran out."""
        try:
            inputs = {name: tensor.to(self._device) for name, tensor in self._encoder.batch(rows).items()}
            with without_cudnn_attention():
                logits = self._model(**inputs).logits.float()
        except RuntimeError as error:
            if is_out_of_memory(error):
                return None
            raise
        if self._output is None:
            return logits[:, 0].tolist()
        others = torch.cat([logits[:, : self._output], logits[:, self._output + 1 :]], dim=1)
        return (logits[:, self._output] - others.logsumexp(dim=1)).tolist()
