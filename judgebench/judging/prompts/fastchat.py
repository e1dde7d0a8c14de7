"""Prompts in FastChat's judge_prompts.jsonl format, sent exactly as FastChat sends them."""

import re
from pathlib import Path
from string import Formatter

from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.errors import InputError
from judgebench.judging.cases import Case
from judgebench.judging.prompts.templates import Quote
from judgebench.messages import some_of, worded
from judgebench.records import Message

# The names in the markers around the answers.
_NAME = re.compile(r"(?:(?<=of Assistant )|(?<=### Assistant )|(?<=アシスタント))[AB](?=['’:の])")
_SLOTS = {
    f"{slot}{turn}"
    for slot in ("question", "answer", "answer_a", "answer_b", "ref_answer")
    for turn in ("", "_1", "_2")
}


class FastChatTemplate:
    """Its slots tell which mode and turn it serves."""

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
