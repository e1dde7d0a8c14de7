"""Reads a grade or a choice from a judge's reply. The last verdict counts, and None means unreadable."""

import re
import unicodedata
from typing import Literal

from judgebench.records import GRADE_SCALE, without_thinking

Choice = Literal["A", "B", "tie"]
CHOICES: dict[str, Choice] = {"A": "A", "B": "B", "C": "tie", "TIE": "tie"}

_GRADE = r"[-+]?\d+(?:[.,]\d+)?(?:\s*(?:/|out of|-|~)\s*\d+)?\s*点?"
_CHOICE = r"(?:assistant|アシスタント)?\s*(?:[a-z]|tie)"
# Single brackets are everywhere in code, so they count only after a word that announces a verdict.
_ANNOUNCED = r"(?:rating|score|grade|verdict|評価|評点|点数|スコア|判断|判定)(?: is|は)?[\s:*\"「]*"


def _last_verdict(reply: str, verdict: str) -> str | None:
    text = unicodedata.normalize("NFKC", without_thinking(reply))
    text = re.sub(r"<think>.*?</think>", "", text, flags=re.DOTALL)
    inside = rf"[\s*]*+({verdict})[\s*]*+"
    found = re.findall(rf"\[\[{inside}\]\]|{_ANNOUNCED}\[{inside}\]", text, re.IGNORECASE)
    return "".join(found[-1]) if found else None


def read_grade(reply: str, scale: tuple[float, float] = GRADE_SCALE) -> float | None:
    written = _last_verdict(reply, _GRADE) or ""
    number = re.fullmatch(rf"(\d+(?:\.\d+)?)(?:\s*(?:/|out of)\s*{scale[1]:g})?\s*点?\s*", written)
    return float(number[1]) if number and scale[0] <= float(number[1]) <= scale[1] else None


def read_choice(reply: str) -> Choice | None:
    written = (_last_verdict(reply, _CHOICE) or "").upper()
    return CHOICES.get(re.sub(r"ASSISTANT|アシスタント|\s", "", written))


def read_yes_or_no(reply: str) -> bool | None:
    written = _last_verdict(reply, r"yes|no|はい|いいえ")
    return None if written is None else written.lower() in ("yes", "はい")


def false_statements(reply: str) -> list[str]:
    return re.findall(r"^[-*\d. ]*FALSE\**[:：][* ]*(\S.*)", without_thinking(reply), re.MULTILINE | re.IGNORECASE)
