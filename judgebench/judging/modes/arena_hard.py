"""A five-level comparison that uses Arena-Hard's own prompt file, and reads the reply by its rules."""

import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from judgebench.data.judgments.other_tools import Labels, read_label
from judgebench.data.tables.reading import read_text
from judgebench.errors import InputError
from judgebench.judging.cases import Case
from judgebench.judging.modes.five_level import FiveLevel
from judgebench.judging.prompts.other_tools import FastChatTemplate
from judgebench.judging.prompts.templates import Template
from judgebench.messages import worded
from judgebench.records import Preference
from judgebench.settings import Settings

# Its slots, and FastChat's for the same text.
_SLOTS = {"question_1": "question", "answer_1": "answer_a", "answer_2": "answer_b"}


class ArenaHard(FiveLevel):
    takes_rewards = True

    class Options(Settings):
        labels: Labels = "sole"

    def templates(self, file: Path) -> Sequence[Template] | None:
        """Reads the system prompt and the template from Arena-Hard's YAML config.

        The config's own regex for the verdict is never compiled. Gives None if the file is not YAML.
        """
        if file.suffix.lower() not in (".yaml", ".yml"):
            return None
        try:
            match yaml.safe_load(read_text(file)):
                case {"system_prompt": str(system), "prompt_template": [str(template)] | str(template)}:
                    template = re.sub(r"(?<=\{)\w+(?=\})", lambda slot: _SLOTS.get(slot[0], slot[0]), template)
                    if not all(f"{{{slot}}}" in template for slot in _SLOTS.values()):
                        raise ValueError(worded("arena_hard_slots", slots=", ".join(_SLOTS)))
                    return [FastChatTemplate(system, template, self.settings.rename_assistants)]
            raise ValueError(worded("arena_hard_prompts"))
        except (yaml.YAMLError, ValueError) as error:
            raise InputError(
                worded("not_an_arena_hard_config", file=file, split=" ".join(str(error).split()))
            ) from None

    def read(self, reply: str, case: Case) -> Preference | None:
        return read_label(reply, self.options.labels)
