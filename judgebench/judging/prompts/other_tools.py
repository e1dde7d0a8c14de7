"""Reads prompts in the formats of FastChat and AlpacaEval, and sends them exactly as those tools do."""

import re
from pathlib import Path
from string import Formatter

from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.errors import InputError
from judgebench.judging.cases import Case
from judgebench.judging.prompts.templates import Quote
from judgebench.messages import note, some_of, worded
from judgebench.records import Message

START = "<|im_start|>"
_MESSAGE = re.compile(rf"{re.escape(START)}(system|user|assistant)[ \t]*\n(.*?)<\|im_end\|>", re.DOTALL)
_SLOT = re.compile(r"\{(instruction|output_1|output_2)\}")
# The names in the markers around the answers.
_NAME = re.compile(r"(?:(?<=of Assistant )|(?<=### Assistant )|(?<=アシスタント))[AB](?=['’:の])")
_SLOTS = {
    f"{slot}{turn}"
    for slot in ("question", "answer", "answer_a", "answer_b", "ref_answer")
    for turn in ("", "_1", "_2")
}


class ChatMlTemplate:
    """AlpacaEval's prompt, written as ChatML messages."""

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
        """Whether a text repeats one of the prompt's own headings, and so must be quoted.

        Any other text goes in untouched, as the official tool sends it, a recipe's "### Instructions" included.
        """
        imitates = not self._headings.isdisjoint(map(str.strip, text.splitlines()))
        if imitates and not self._noted:
            self._noted = True
            note("prompt_imitated")
        return imitates


class FastChatTemplate:
    """One of FastChat's prompts. Its slots tell which mode and turn it serves."""

    def __init__(self, system_prompt: str, template: str, renamed: bool = False) -> None:
        self.can_rename = _NAME.search(template) is not None
        if renamed:
            template = _NAME.sub(lambda name: "B" if name[0] == "A" else "A", template)
        self.source = f"{system_prompt}\n{template}"
        self._system_prompt, self._template = system_prompt, template
        slots = {slot for _, slot, _, _ in Formatter().parse(template) if slot is not None}
        if unknown := slots - _SLOTS:
            raise ValueError(worded("slots_unknown", unknown=some_of(sorted(unknown))))
        if not any(slot.startswith("answer") for slot in slots):
            raise ValueError(worded("no_answer_slot"))
        self._pair = any(slot.startswith("answer_a") for slot in slots)
        self._turn = 2 if any(slot.endswith("_2") for slot in slots) else 1
        self._reference = any(slot.startswith("ref_answer") for slot in slots)

    def fits(self, *, pair: bool, turn: int, reference: bool) -> bool:
        return (pair, turn, reference) == (self._pair, self._turn, self._reference)

    def render(self, case: Case, quote: Quote) -> tuple[Message, ...]:
        slots = {}
        for turn in range(1, case.turn + 1):
            texts = {
                "question": case.sides[0][turn - 1].question,
                "ref_answer": case.question.reference(turn) or "",
                "answer": case.sides[0][turn - 1].transcript,
                "answer_a": case.sides[0][turn - 1].transcript,
                "answer_b": case.sides[-1][turn - 1].transcript,
            }
            for name, text in texts.items():
                slots[name] = slots[f"{name}_{turn}"] = quote(text)
        system = (Message("system", self._system_prompt),) if self._system_prompt else ()
        return (*system, Message("user", self._template.format_map(slots)))


def read_fastchat_prompts(path: Path, renamed: bool = False) -> list[FastChatTemplate]:
    templates = []
    for row in read_rows(path, FileSettings()):
        try:
            # Not trimmed: some of the paper's prompts end in blank lines.
            system, template = (str(row.get(key) or "") for key in ("system_prompt", "prompt_template"))
            templates.append(FastChatTemplate(system, template, renamed))
        except ValueError as error:
            raise InputError(worded("prompt_template_unusable", place=row.place, error=error)) from error
    return templates
