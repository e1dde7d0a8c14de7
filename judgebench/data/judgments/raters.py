"""Who gave a row's verdict: a named person, an anonymous one, or a model."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from judgebench.data.questions.turns import listed
from judgebench.data.tables.rows import Row, as_id
from judgebench.errors import InputError
from judgebench.messages import some_of
from judgebench.records import HUMAN, Judgment

RATER = ("judge", "rater", "annotator", "voter", "評価者")

_MODEL = re.compile(
    r"""(?<![a-z])(gpt|chatgpt|llama|qwen|mixtral|deepseek|vicuna|judgelm|smollm|llm[-_ ]?judge)(?![a-z])
    # These are people's names too, so they need a version.
    | (?<![a-z])(claude|gemini|gemma|mistral|phi|grok|palm|prometheus)[-_ ]?
      (v?\d(?!\d)|(opus|sonnet|haiku|instant|pro|flash|large|medium|small)(?![a-z]))
    | ^o\d-(mini|preview|pro) | ^llm$ | -\d+(\.\d+)?b(-|$)""",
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


def rater_of(row: Row, file_name: str, as_votes: bool, known_models: Collection[str]) -> Rater:
    """The option that the file was given under decides only where the name does not."""
    value = row.get(*RATER)
    if isinstance(value, list) or (isinstance(value, str) and value.startswith("[")):
        # FastChat's [model, prompt], which may have been saved in a sheet's cell.
        names = listed(row, *RATER)
        if names and names != [value]:
            return Rater(as_id(names[0]) or file_name, False)
        value = value if names else None
    if name := as_id(value):
        return _named(name, as_votes, name in known_models)
    return _unnamed(row.path.stem, file_name, as_votes, file_name.rpartition("/")[2] in known_models)


@lru_cache(maxsize=4096)
def _named(name: str, as_votes: bool, known_model: bool) -> Rater:
    if _ANONYMOUS.fullmatch(name):
        return ANONYMOUS
    if known_model or _MODEL.search(name):
        return Rater(name, False)
    return Rater(name, as_votes or bool(_PERSON.fullmatch(name)))


@lru_cache(maxsize=256)
def _unnamed(stem: str, name: str, as_votes: bool, known_model: bool) -> Rater:
    if _PEOPLES_FILE.search(stem):
        return ANONYMOUS
    if known_model or (_MODEL.search(stem) and not _MATCH_FILE.search(stem)):
        return Rater(name, False)
    if _ONE_PERSON.fullmatch(stem):
        return Rater(stem, True)
    return ANONYMOUS if as_votes or _PERSON.fullmatch(stem) else Rater(name, False)


def keep_people(judgments: Sequence[Judgment], pattern: str) -> list[Judgment]:
    """Every judge, and the people whose names match the glob."""
    people = {judgment.rater for judgment in judgments if judgment.person}
    kept = {name for name in people if name == pattern or fnmatchcase(name, pattern)}
    if not kept:
        found = f"The people are {some_of(sorted(people))}." if people else "There are no people's votes."
        raise InputError(f"raters={pattern} matches nobody. {found}")
    return [judgment for judgment in judgments if not judgment.person or judgment.rater in kept]
