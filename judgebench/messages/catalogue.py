"""Reads the phrase files. The section `report` is `report.yaml` with every `report.*.yaml`."""

from functools import cache
from pathlib import Path

import yaml

from judgebench.records import HUMAN, Estimate

FOLDER = Path(__file__).parent
_FALLBACK = "en"


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted({file.parent.name for file in FOLDER.glob("*/*.yaml")}))


@cache
def section(language: str, name: str) -> dict[str, str]:
    """A phrase that a language lacks is given in English."""
    phrases = {} if language == _FALLBACK else dict(section(_FALLBACK, name))
    for file in (FOLDER / language).glob(f"{name}.*"):
        phrases |= yaml.safe_load(file.read_text(encoding="utf-8"))
    return phrases


class Phrases:
    def __init__(self, language: str, of: str = "report") -> None:
        self.language, self._phrases = language, section(language, of)

    def __call__(self, key: str, /, **values: object) -> str:
        return self._phrases[key].format(**values)

    def term(self, name: object) -> str:
        """A figure, a mode or a variant. One with no translation is shown as summary.json spells it."""
        return section(self.language, "terms").get(str(name), str(name))

    def named(self, name: object) -> str:
        """For the terminal. In English a name reads well as summary.json spells it, and is then easy to find there."""
        return str(name) if self.language == _FALLBACK else self("people") if name == HUMAN else self.term(name)

    def rater(self, rater: object, mode: object = None) -> str:
        name = self("people") if rater == HUMAN else str(rater)
        qualified = section(self.language, "page")["qualified"]
        return name if mode is None else qualified.format(name=name, detail=self.term(mode))

    def rater_of(self, estimate: Estimate) -> str:
        rater = estimate.by["rater"]
        return self.rater(rater, None if rater == HUMAN else estimate.by["mode"])
