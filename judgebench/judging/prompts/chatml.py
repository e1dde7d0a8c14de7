"""A prompt in AlpacaEval's layout: ChatML messages with {instruction}, {output_1} and {output_2}."""

import re

from judgebench.errors import InputError
from judgebench.judging.cases import Case
from judgebench.judging.prompts.templates import Quote
from judgebench.messages import note, worded
from judgebench.records import Message

START = "<|im_start|>"
_MESSAGE = re.compile(rf"{re.escape(START)}(system|user|assistant)[ \t]*\n(.*?)<\|im_end\|>", re.DOTALL)
_SLOT = re.compile(r"\{(instruction|output_1|output_2)\}")


class ChatMlTemplate:
    can_rename = False

    def __init__(self, source: str, name: str) -> None:
        self.source = source = source.replace("\r\n", "\n")
        self._messages = _MESSAGE.findall(source)
        if len(self._messages) != source.count(START) or self._messages[-1][0] != "user":
            raise InputError(worded("chatml_incomplete", name=name, start=START))
        if sorted(_SLOT.findall(source)) != ["instruction", "output_1", "output_2"]:
            raise InputError(worded("chatml_slots", name=name))
        self._headings = set(re.findall(r"^#+ .*\w", source, re.MULTILINE))
        self._noted = False

    def fits(self, *, pair: bool, turn: int, reference: bool) -> bool:
        return pair and turn == 1 and not reference

    def render(self, case: Case, quote: Quote) -> tuple[Message, ...]:
        first, second = (side[0] for side in case.sides)
        texts = {"instruction": first.question, "output_1": first.transcript, "output_2": second.transcript}
        slots = {name: quote(text) if self._imitates(text) else text for name, text in texts.items()}
        return tuple(
            Message(role, _SLOT.sub(lambda slot: slots[slot[1]], content.strip())) for role, content in self._messages
        )

    def _imitates(self, text: str) -> bool:
        """Any other text goes in untouched, as the official tool sends it, a recipe's "### Instructions" included."""
        imitates = not self._headings.isdisjoint(map(str.strip, text.splitlines()))
        if imitates and not self._noted:
            self._noted = True
            note("prompt_imitated")
        return imitates
