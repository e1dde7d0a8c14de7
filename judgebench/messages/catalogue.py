"""Reads the phrase files. The section `report` is `report.yaml` with every `report.*.yaml`."""

import re
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

import yaml

from judgebench.records import CASCADE, CHECKLIST, CHECKS, HUMAN, JURY, Estimate

FOLDER = Path(__file__).parent
_FALLBACK = "en"
_NAME_SLOTS = {"rater", "judge", "other", "by", "name", "names", "criterion"}
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted({file.parent.name for file in FOLDER.glob("*/*.yaml")}))


@cache
def section(language: str, name: str) -> dict[str, str]:
    """Loads a section's phrases by key. A phrase that the language lacks is given in English."""
    phrases = {} if language == _FALLBACK else dict(section(_FALLBACK, name))
    for file in (FOLDER / language).glob(f"{name}.*"):
        phrases |= yaml.load(file.read_bytes(), _LOADER)
    return phrases


def spoken_name(language: str, name: object) -> object:
    """Translates a name that judgebench gave to a rater or a criterion. Such names are stored in English."""
    if language == _FALLBACK or not isinstance(name, str):
        return name
    words = section(language, "terms")
    for key, start in (("jury_of", JURY), ("cascade_of", CASCADE)):
        if name.startswith(start):
            return words[key].format(members=name.removeprefix(start))
    if point := re.fullmatch(rf"{CHECKLIST}( \d+)?", name):
        return words[CHECKLIST] + (point[1] or "")
    return words[name] if name in (HUMAN, CHECKS) else name


def for_readers(wording: str | None) -> str | None:
    """Rewords a criterion for a report. A fault is stored as the judge read it, after an instruction to the judge."""
    for language in languages():
        instruction = section(language, "prompts")["fault"].format(text="")
        wording = wording and wording.replace(instruction, section(language, "report")["fault"].format(text=""))
    return wording


class _Plurals(Formatter):
    """Fills slots as `str.format` does, and also chooses a plural: `{count:# row is|# rows are}`.

    The count is a number, or one that is already written as text.
    """

    def format_field(self, value: Any, format_spec: str) -> str:
        one, is_plural, other = format_spec.partition("|")
        if not is_plural:
            return format(value, format_spec)
        count = value if isinstance(value, str) else f"{value:,}"
        return (one if value in (1, "1") else other).replace("#", count)


class Phrases:
    def __init__(self, language: str, of: str = "report") -> None:
        self.language, self._phrases = language, section(language, of)

    def __call__(self, key: str, /, **values: object) -> str:
        names = {slot: spoken_name(self.language, values[slot]) for slot in _NAME_SLOTS & values.keys()}
        return _Plurals().vformat(self._phrases[key], (), values | names)

    def name(self, name: object) -> str:
        return str(spoken_name(self.language, name))

    def term(self, name: object) -> str:
        """Translates the name of a figure, a mode or a variant. One with no translation is returned unchanged."""
        return section(self.language, "terms").get(str(name), str(name))

    def named(self, name: object) -> str:
        """Gives a name for the terminal. English keeps summary.json's spelling, so that it is easy to find there."""
        return str(name) if self.language == _FALLBACK else self.term(self.name(name))

    def rater(self, rater: object, mode: object = None) -> str:
        name = self("people") if rater == HUMAN else self.name(rater)
        qualified = section(self.language, "page")["qualified"]
        return name if mode is None else qualified.format(name=name, detail=self.term(mode))

    def rater_of(self, estimate: Estimate) -> str:
        rater = estimate.by["rater"]
        return self.rater(rater, None if rater == HUMAN else estimate.by["mode"])
