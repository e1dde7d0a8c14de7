"""Plain SentencePiece, for checkpoints whose text the converted Hugging Face tokenizer damages."""

import re
from collections.abc import Sequence
from typing import Any

import sentencepiece
from transformers.utils.chat_template_utils import render_jinja_template

from judgebench.messages import worded

# Noncharacters stand for the template's own control tokens. SentencePiece never makes those from text.
_BOS, _EOS = "\ufdd0", "\ufdd1"


class PlainSentencePiece:
    """The part of a Hugging Face tokenizer's interface that prompts use."""

    chat_template = None

    def __init__(self, file: str, space_after_end: bool = True) -> None:
        try:
            self._pieces = sentencepiece.SentencePieceProcessor(model_file=file)
        except RuntimeError as error:
            raise ValueError(worded("not_sentencepiece", file=file)) from error
        self._space_after_end = space_after_end
        self.added_tokens_decoder: dict[int, Any] = {}
        self.bos_token_id = self._pieces.bos_id() if self._pieces.bos_id() >= 0 else None
        self.eos_token_id = self._pieces.eos_id() if self._pieces.eos_id() >= 0 else None

    def get_added_vocab(self) -> dict[str, int]:
        return {}

    def encode(self, text: str, **_: Any) -> list[int]:
        return self._pieces.encode(text)

    def decode(self, tokens: Sequence[int], **_: Any) -> str:
        # The embedding table may be padded beyond the vocabulary.
        return self._pieces.decode([token for token in tokens if token < len(self._pieces)])

    def apply_chat_template(
        self, conversation: list[dict[str, str]], *, return_dict: bool, sanitize_control_tokens: bool, **options: Any
    ) -> list[int]:
        plain = [turn | {"content": re.sub(f"[{_BOS}{_EOS}]", "", turn["content"])} for turn in conversation]
        rendered, _ = render_jinja_template([plain], bos_token=_BOS, eos_token=_EOS, **options)
        controls = {_BOS: self.bos_token_id, _EOS: self.eos_token_id}
        parts = re.split(f"([{_BOS}{_EOS}])", rendered[0])
        tokens = [
            [controls[part]] if part in controls else self._encode_after(before, part)
            for before, part in zip(["", *parts], parts, strict=False)
        ]
        return [token for part in tokens for token in part if token is not None]

    def _encode_after(self, before: str, text: str) -> list[int]:
        if before != _EOS or self._space_after_end:
            return self.encode(text)
        # A checkpoint with `legacy: false` was trained with no space added here. The noncharacter takes it away.
        return self.encode(_EOS + text)[len(self.encode(_EOS)) :]
