"""Converts conversations to tokens, and a reply's tokens to text."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from jinja2 import TemplateError

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.formats import ChatFormat, no_template_error
from judgebench.models.interface import with_system_prompt
from judgebench.records import REASONING_MARKERS, Message, open_reasoning

# gpt-oss writes its answer in this channel. Other models use the tokens that frame it for other things.
_CHANNEL, _FINAL, _FRAME = "<|channel|>", "<|channel|>final<|message|>", ("<|start|>", "<|message|>", "<|end|>")
# A template that prints the real date would change a seeded run from day to day.
_TODAY = datetime(2026, 1, 1)
# It is a macro, as the tokenizer turns a function that is passed to a template into text.
_FIXED_DATE = (
    "{% macro strftime_now(form) %}{{ form|replace('%-d', '1')"
    + "".join(f"|replace('%{code}', '{_TODAY.strftime(f'%{code}')}')" for code in "aAbBdFHImMpSTyY")
    + " }}{% endmacro %}"
)


class Prompter:
    """Applies a model's chat template, and decides where its replies end."""

    def __init__(self, tokenizer: Any, settings: HfOptions, chat_format: ChatFormat, system: str | None) -> None:
        self._tokenizer = tokenizer
        self._settings = settings
        self._format = chat_format
        self._system = system
        if chat_format.template is None and not tokenizer.chat_template:
            raise no_template_error(settings.path)
        template = _FIXED_DATE + (chat_format.template or tokenizer.get_chat_template())
        # The start of the reply is tokenized with the prompt, since tokens can span the join.
        self._template = template.removesuffix("\n") + "{{ reply_start }}"
        self._system_role = chat_format.system_role and self._shows_system_messages()
        # A broken template fails here, before any weights load.
        prompt = tokenizer.decode(self.encode((Message("user", "Hello"),)), clean_up_tokenization_spaces=False)
        self._opening, closing = "", _FINAL if prompt.endswith("<|start|>assistant") else ""
        if block := open_reasoning(prompt):
            # A reply starts with the block that the template opened, and a forced verdict comes after its end.
            self._opening = prompt[prompt.rindex(block[0]) :]
            closing = block[1] + ("\n\n" if self._opening.endswith("\n") else "")
        closed = "{% if reply_start %}{{ " + json.dumps(closing, ensure_ascii=False) + " }}{% endif %}"
        self._template = template.removesuffix("\n") + closed + "{{ reply_start }}"

        stops = (*chat_format.stop, *settings.stop)
        added = tokenizer.get_added_vocab()
        markers = set(REASONING_MARKERS).difference(() if _CHANNEL in added else _FRAME)
        special = {token: entry.content for token, entry in tokenizer.added_tokens_decoder.items() if entry.special}
        self._hidden = {token for token, text in special.items() if text not in markers}
        self.end_tokens = {tokenizer.eos_token_id, *(added.get(stop) for stop in stops)} - {None}
        self._stops = [stop.replace("\n", chat_format.newline) for stop in stops]
        # A token holds at least one byte, and the first of a window may decode differently.
        self._stop_window = max((len(stop.encode()) for stop in self._stops), default=0) + 1

    @property
    def stops(self) -> list[str]:
        """Gives the stop strings as the model writes them."""
        return self._stops

    def ends_also_at(self, tokens: int | list[int] | None) -> None:
        """Adds a config's `eos_token_id` to the tokens that end a reply."""
        self.end_tokens.update([tokens] if isinstance(tokens, int) else tokens or ())

    def encode(self, messages: tuple[Message, ...], reply_start: str = "") -> list[int]:
        """Gives the prompt's tokens. Only the template can write control tokens: in a message they stay text."""
        messages = with_system_prompt(messages, self._system)
        if messages[0].role != "system":
            messages = with_system_prompt(messages, self._format.default_system)
        if messages[0].role == "system" and not self._system_role and len(messages) > 1:
            system, first, *rest = messages
            messages = (Message(first.role, f"{system.content}\n\n{first.content}"), *rest)
        try:
            tokens = self._render(messages, reply_start and self._format.reply_gap + reply_start)
        except TemplateError as error:
            raise InputError(worded("chat_template_failed", model=self._settings.display_name, error=error)) from error
        bos = self._tokenizer.bos_token_id
        return [bos, *tokens] if self._format.add_bos and bos is not None else tokens

    def has_stopped(self, reply: Sequence[int]) -> bool:
        if reply[-1] in self.end_tokens:
            return True
        if not self._stops:
            return False
        tail = self._text(reply[-self._stop_window :])
        return any(stop in tail for stop in self._stops)

    def decode(self, reply: Sequence[int]) -> str:
        text = self._text([token for token in reply if token not in self.end_tokens])
        for stop in self._stops:
            text = text.partition(stop)[0]
        return (self._opening + text).replace(self._format.newline, "\n").strip()

    def settled(self, reply: Sequence[int]) -> str:
        """Gives the text so far, less what the next tokens could change: half a character, or the start of a stop
        string.
        """
        text = self.decode(reply).rstrip("\ufffd")
        marks = [*(stop.replace(self._format.newline, "\n").strip() for stop in self._stops), self._format.newline]
        held = max(
            (size for mark in marks for size in range(1, len(mark) + 1) if text.endswith(mark[:size])), default=0
        )
        return text[: len(text) - held].rstrip()

    def _text(self, tokens: Sequence[int]) -> str:
        """Decodes tokens, leaving out the special ones except those that tell reasoning from the answer."""
        shown = [token for token in tokens if token not in self._hidden]
        return self._tokenizer.decode(shown, skip_special_tokens=False, clean_up_tokenization_spaces=False)

    def _render(self, messages: tuple[Message, ...], reply_start: str) -> list[int]:
        newline = self._format.newline
        return self._tokenizer.apply_chat_template(
            [{"role": message.role, "content": message.content.replace("\n", newline)} for message in messages],
            chat_template=self._template,
            add_generation_prompt=True,
            sanitize_control_tokens=True,
            return_dict=False,
            reply_start=reply_start.replace("\n", newline),
            **self._settings.template_options,
        )

    def _shows_system_messages(self) -> bool:
        """Whether the template renders a system message.

        Some templates refuse a system message, and some drop it silently.
        """
        try:
            one, other = (self._render((Message("system", text), Message("user", "Hi")), "") for text in ("a", "b c"))
        except TemplateError:
            return False
        return one != other
