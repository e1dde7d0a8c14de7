"""Decides who gave a row's verdict: a named person, an anonymous one, or a model."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from judgebench.data.questions.turns import listed
from judgebench.data.tables.rows import Row, as_id
from judgebench.errors import InputError
from judgebench.messages import some_of, worded
from judgebench.records import HUMAN, Judgment

RATER = ("judge", "rater", "annotator", "voter", "評価者")

_MODEL = re.compile(
    r"""(?<![a-z])(gpt|chatgpt|llama|qwen|mixtral|deepseek|
      vicuna|judgelm|smollm|chatglm|nemotron|llm[-_ ]?judge)(?![a-z])
    # These are people's names too, so they need a version.
    | (?<![a-z])(claude|gemini|gemma|mistral|phi|grok|palm|prometheus
      |glm|kimi[-_ ]?k|minimax[-_ ]?m)[-_ ]?
      (v?\d(?!\d)|(opus|sonnet|haiku|instant|pro|flash|large|medium|small)(?![a-z]))
    | ^o\d(-(mini|preview|pro)|$) | ^llm$ | -\d+(\.\d+)?b(-|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_PERSON = re.compile(r"(expert|author|arena_user)_.+", re.IGNORECASE)
_ONE_PERSON = re.compile(r"(expert|author|arena_user)_\d+", re.IGNORECASE)
_ANONYMOUS = re.compile(r"humans?|anonymous", re.IGNORECASE)
_PEOPLES_FILE = re.compile(r"(?<![a-z])humans?(?![a-z])", re.IGNORECASE)
# gpt-4_vs_llama.csv is named after its players, not its rater.
_MATCH_FILE = re.compile(r"(?<![a-z])(vs|versus)(?![a-z])", re.IGNORECASE)


class Rater(NamedTuple):
    name: str
    person: bool


ANONYMOUS = Rater(HUMAN, True)


def rater_of(row: Row, file_name: str, as_votes: bool) -> Rater:
    """Finds a row's rater, from its own column or else from the file's name.

    `as_votes` makes it a person only where the name does not tell.
    """
    value = row.get(*RATER)
    if isinstance(value, list) or (isinstance(value, str) and value.startswith("[")):
        # FastChat's [model, prompt], which may have been saved in a sheet's cell.
        names = listed(row, *RATER)
        if names and names != [value]:
            return Rater(as_id(names[0]) or file_name, False)
        value = value if names else None
    if name := as_id(value):
        return _named(name, as_votes)
    return _unnamed(row.path.stem, file_name, as_votes)


@lru_cache(maxsize=4096)
def _named(name: str, as_votes: bool) -> Rater:
    if _ANONYMOUS.fullmatch(name):
        return ANONYMOUS
    if _MODEL.search(name):
        return Rater(name, False)
    return Rater(name, as_votes or bool(_PERSON.fullmatch(name)))


@lru_cache(maxsize=256)
def _unnamed(stem: str, name: str, as_votes: bool) -> Rater:
    if _PEOPLES_FILE.search(stem):
        return ANONYMOUS
    if _MODEL.search(stem) and not _MATCH_FILE.search(stem):
        return Rater(name, False)
    if _ONE_PERSON.fullmatch(stem):
        return Rater(stem, True)
    return ANONYMOUS if as_votes or _PERSON.fullmatch(stem) else Rater(name, False)


@dataclass(frozen=True)
class KnownRaters:
    """Corrects the guess at who is a person, by the user's globs first and then by the runs' own records."""

    models: Sequence[str] = ()
    people: Sequence[str] = ()
    judges: frozenset[str] = frozenset()
    players: frozenset[str] = frozenset()

    def with_models_from(self, judgments: Sequence[Judgment]) -> "KnownRaters":
        """Adds the judges and players that these judgments show to be models.

        Only our own judges have traits. A player called `A` or `1` is not added, as a person may have that name too.
        """
        judges = {name for j in judgments if j.rater_traits for name in (j.rater, j.rater_traits.get("weights", ""))}
        names = {j.model for j in judgments} | {j.opponent or "" for j in judgments}
        players = {name for name in names if re.search(r"[^\W\d].*\d", name) and not _PERSON.fullmatch(name)}
        players |= {j.model for j in judgments if "weights" in j.model_traits}
        return replace(self, judges=self.judges | judges, players=self.players | players)

    def applied(self, judgments: Sequence[Judgment], file_name: str) -> list[Judgment]:
        """Corrects who is a person in one file's judgments. Rows that name no rater go by the file's name."""

        def settled(rater: str, person: bool) -> tuple[str, bool]:
            name = file_name.rpartition("/")[2] if rater == HUMAN else rater
            if _matches(name, self.people):
                return rater, True
            if _matches(name, self.models) or name in self.judges or (rater != HUMAN and name in self.players):
                return file_name if rater == HUMAN else rater, False
            return rater, person

        corrected = {who: settled(*who) for who in {(j.rater, j.person) for j in judgments if not j.rater_traits}}
        corrected = {was: who for was, who in corrected.items() if who != was}
        return [
            j.by(rater=who[0], person=who[1]) if (who := corrected.get((j.rater, j.person))) else j for j in judgments
        ]

    def unmatched(self, names: Collection[str]) -> list[str]:
        """Gives the user's globs that match none of these names."""
        return [glob for glob in (*self.models, *self.people) if not any(_matches(name, [glob]) for name in names)]


def _matches(name: str, globs: Sequence[str]) -> bool:
    return any(name == glob or fnmatchcase(name, glob) for glob in globs)


def keep_people(judgments: Sequence[Judgment], pattern: str) -> list[Judgment]:
    """Keeps the judgments of every judge, and of the people whose names match the glob."""
    people = {judgment.rater for judgment in judgments if judgment.person}
    kept = {name for name in people if _matches(name, [pattern])}
    if not kept:
        who = worded("the_people_are", people=some_of(sorted(people))) if people else worded("there_are_no_people")
        raise InputError(worded("raters_match_nobody", pattern=pattern, found=who))
    return [judgment for judgment in judgments if not judgment.person or judgment.rater in kept]
