"""Makes users' and models' text fit for a file, a label or one cell."""

import re
from collections.abc import Iterable
from unicodedata import east_asian_width

from judgebench.messages import Phrases
from judgebench.records import Answer

# What XML and UTF-8 cannot hold, and what a terminal that shows the file would obey.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _CONTROL.sub("�", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def width_of(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def clipped(text: str, columns: int) -> str:
    """Shortens a label to one line. It cuts the middle, since the names of related models differ at either end."""
    text = one_line(text)
    if width_of(text) <= columns:
        return text
    half = max(len(text) * (columns - 1) // width_of(text) // 2, 1)
    return f"{text[:half]}…{text[-half:]}"


def whole_conversation(answers: Iterable[Answer], say: Phrases) -> str:
    return "\n\n".join(say("exchange", asked=a.question, answer=a.error or a.transcript) for a in answers)
