"""Names for a sweep's jobs that differ before MLflow's pages cut them."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

_WORD = re.compile(r"[^-_/ ]+[-_/ ]*|[-_/ ]+")
_SAYS_NOTHING_ALONE = re.compile(r"[-+\d.e]+|true|false|null|", re.IGNORECASE)


def job_name(number: int | str, varied: Mapping[str, str], others: Sequence[Mapping[str, str]] = ()) -> str:
    """Its number, and its swept values without the words that the other jobs' share."""
    parts = [
        f"{key.rpartition('.')[2]}={value}"
        if _SAYS_NOTHING_ALONE.fullmatch(value)
        else _own_words(value, [other[key] for other in others if key in other])
        for key, value in varied.items()
    ]
    return " ".join([f"#{number}", *parts])


def _own_words(value: str, others: Sequence[str]) -> str:
    split = [_WORD.findall(text) for text in (value, *others)]
    if len({value, *others}) == 1:
        return value
    # The shortest value keeps a word too.
    spare = max(min(map(len, split)) - 1, 0)
    head = min(_shared(split), spare)
    tail = min(_shared([words[::-1] for words in split]), spare - head)
    return "".join(split[0][head : len(split[0]) - tail]).rstrip("-_/ ")


def _shared(split: Sequence[Sequence[str]]) -> int:
    """How many words they all begin with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*split, strict=False))))
