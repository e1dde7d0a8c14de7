"""Encodes a conversation as a reward model's tokens, in the same way for training and for judging."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from jinja2 import TemplateError

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.models.backends.reward.options import RewardOptions
from judgebench.models.interface import with_system_prompt
from judgebench.records import Message

# Where neither the model nor its tokenizer states a limit, they give a huge number or none.
_NO_LIMIT = 10**7


class Encoded(NamedTuple):
    tokens: list[int]
    # For an encoder: which of its two texts each token belongs to.
    segments: list[int] | None
    # Before any cut.
    length: int

    @property
    def was_cut(self) -> bool:
        return len(self.tokens) < self.length


class Encoder:
    def __init__(self, tokenizer: Any, config: Any, settings: RewardOptions, one_text: bool = False) -> None:
        """Sets up the encoding.

        With no chat template, a conversation is a pair of texts, or with `one_text` a single text, as TRL trains a
        decoder.
        """
        self._one_text = one_text
        self._tokenizer, self._settings, self._system = tokenizer, settings, settings.system_text()
        self._config = config.get_text_config()
        limits = (
            settings.context_length,
            tokenizer.model_max_length,
            getattr(self._config, "max_position_embeddings", 0),
        )
        self.limit: int = min(filter(None, [*limits, _NO_LIMIT]))

    def encode(self, messages: tuple[Message, ...]) -> Encoded:
        """Encodes a conversation, cut to the limit. In a message, the spelling of a control token stays text."""
        messages = with_system_prompt(messages, self._system)
        if self._tokenizer.chat_template:
            return self._as_chat(messages)
        return self._as_one_text(messages) if self._one_text else self._as_pair(messages)

    def _as_one_text(self, messages: tuple[Message, ...]) -> Encoded:
        *earlier, answer = (message.content for message in messages)
        tokens = self._tokenizer("\n\n".join(earlier) + answer, split_special_tokens=True)["input_ids"]
        if (end := self._tokenizer.eos_token_id) is not None and tokens[-1:] != [end]:
            tokens.append(end)
        return Encoded(tokens[-self.limit :], None, len(tokens))

    def _as_chat(self, messages: tuple[Message, ...]) -> Encoded:
        try:
            tokens = self._tokenizer.apply_chat_template(
                [{"role": message.role, "content": message.content} for message in messages],
                sanitize_control_tokens=True,
                return_dict=False,
                **self._settings.template_options,
            )
        except TemplateError as error:
            raise InputError(worded("chat_template_failed", model=self._settings.display_name, error=error)) from error
        # The score is read at the last token, so a cut keeps the end.
        return Encoded(tokens[-self.limit :], None, len(tokens))

    def _as_pair(self, messages: tuple[Message, ...]) -> Encoded:
        *earlier, answer = (message.content for message in messages)
        asked = "\n\n".join(earlier)
        whole = self._pair(asked, answer)
        length = len(whole["input_ids"][0])
        if length > self.limit:
            whole = self._pair(self._end_of(asked, length), answer, truncation="longest_first", max_length=self.limit)
        return Encoded(whole["input_ids"][0], whole.get("token_type_ids", [None])[0], length)

    def _end_of(self, asked: str, length: int) -> str:
        """Cuts the conversation from its start, since the latest question matters most.

        It keeps half the room, or more if the answer is short.
        """
        spans = self._tokenizer(asked, add_special_tokens=False, return_offsets_mapping=True).get("offset_mapping", ())
        kept = max(self.limit // 2, len(spans) - (length - self.limit))
        return asked[spans[-kept][0] :] if len(spans) > kept else asked

    def _pair(self, asked: str, answer: str, **options: Any) -> Any:
        # As a batch of one, since alone an empty answer would be taken for no second text.
        return self._tokenizer([asked], [answer], split_special_tokens=True, **options)

    def batch(self, rows: Sequence[Encoded]) -> dict[str, torch.Tensor]:
        """Pads rows into a batch, on the right, where padding changes no position."""
        width = max(len(row.tokens) for row in rows)

        def padded(lists: Sequence[Sequence[int]], filler: int) -> torch.Tensor:
            return torch.tensor([[*tokens, *[filler] * (width - len(tokens))] for tokens in lists], device="cpu")

        inputs = {
            "input_ids": padded([row.tokens for row in rows], self._padding()),
            "attention_mask": padded([[1] * len(row.tokens) for row in rows], 0),
        }
        if rows[0].segments is not None:
            inputs["token_type_ids"] = padded([row.segments or [] for row in rows], 0)
        return inputs

    def _padding(self) -> int:
        """Gives the padding token, choosing an unused one if the config names none.

        A decoder is read at its last token that is not this one, and reads a batch only if its config names one.
        """
        if getattr(self._config, "pad_token_id", None) is None:
            trials = [self.encode((Message("user", "?"), Message("assistant", text))) for text in ("", "a.")]
            used = {self._tokenizer.eos_token_id, *(token for trial in trials for token in trial.tokens)}
            spare = (*self._tokenizer.added_tokens_decoder, *reversed(range(self._config.vocab_size)))
            self._config.pad_token_id = next(t for t in spare if t not in used and t < self._config.vocab_size)
        return int(self._config.pad_token_id)
