"""Reads a grade or a choice from a judge's reply. The last verdict counts, and None means unreadable."""

import re
import unicodedata
from functools import cache
from typing import Literal

import regex

from judgebench.records import GRADE_SCALE, blank_reasoning, without_thinking

Choice = Literal["A", "B", "tie"]
CHOICES: dict[str, Choice] = {"A": "A", "B": "B", "C": "tie", "TIE": "tie"}

_SLOT, _SECONDS_FOR_A_PATTERN = "{verdict}", 1.0
_INVISIBLE = re.compile("[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]")
_ESCAPE = re.compile(r"\\+(?=[\[\]*_<>=./])")
_BRACKETS = re.compile(r"\[\[([^\[\]]{0,200})\]\]|(?<!\[)\[([^\[\]\n]{1,24})\](?![\](])")
_WORD = r"(?:(?<![a-z_.])(?:rating|score|grade|verdict)|評価|評点|点数|スコア|判断|判定)\**"
_ANNOUNCED = re.compile(rf"{_WORD}(?:\s*(?P<colon>:)| is|は|(?=\s)|(?<![a-z]))[\s:*\"「`]*\Z", re.IGNORECASE)
_NAMED = re.compile(rf"{_WORD}[\s:*\"「`]*\Z", re.IGNORECASE)
# Small judges leave the brackets out, as in "Rating: 7" or "**Verdict: B**".
_BARE = rf"{_WORD}:[ *]*(\d+(?:\.\d+)?(?:/\d+)?|[A-Za-z]{{1,3}})[*.。 \r]*"
_BARE_AT_THE_END = re.compile(rf"{_BARE}\s*\Z", re.IGNORECASE)
_BARE_LINE = re.compile(rf"^[ *]*{_BARE}$", re.IGNORECASE | re.MULTILINE)
_INDEXES = re.compile(r"[\w)]\Z", re.ASCII)
_LINE_END = re.compile(r"[ \t*.。`\"」]*(?:\r?\n|\Z)")
_COMPARISON = re.compile(r"([AB])(>+|<+|≫|≪|=+)([AB])")


def last_verdict(reply: str) -> str | None:
    """Gives the text of the reply's last verdict, whether or not it is a valid one."""
    text = _ESCAPE.sub("", _INVISIBLE.sub("", unicodedata.normalize("NFKC", blank_reasoning(reply))))
    last, doubled = None, False
    for match in _BRACKETS.finditer(text):
        before = text[max(0, match.start() - 40) : match.start()]
        announced = _ANNOUNCED.search(before)
        if match[1] is not None:
            # x[[1]] and [[1, 2]] are code.
            if announced or _NAMED.search(before) or not (_INDEXES.search(before) or re.search("[,\"']", match[1])):
                last, doubled = match[1], True
        # Single brackets are everywhere in prose, so after a real verdict only a line that reads as one counts.
        elif announced and (not doubled or (announced["colon"] and _LINE_END.match(text, match.end()))):
            last = match[2]
    if last is None:
        bare = {*_BARE_AT_THE_END.findall(text[-80:]), *_BARE_LINE.findall(text)}
        return bare.pop() if len(bare) == 1 else None
    return last.strip(" \t\r\n*_`\"'")


@cache
def verdict_regex(pattern: str) -> "regex.Pattern[str]":
    """Compiles `judge.verdict_pattern`, or raises ValueError.

    The pattern is plain text around `{verdict}`, or a regular expression with one group.
    """
    if _SLOT in pattern:
        before, after = (r"\s*".join(map(regex.escape, part.split())) for part in pattern.split(_SLOT, 1))
        pattern = rf"{before}[\s*]*(\d+(?:\.\d+)?|[^\W_]+(?:[<>=]+[AB])?)[\s*]*{after}"
    try:
        compiled = regex.compile(pattern)
    except regex.error as error:
        raise ValueError(error) from None
    if compiled.groups != 1:
        raise ValueError(pattern)
    return compiled


def matched_verdict(pattern: str, reply: str, *, at_end: bool = False) -> str | None:
    """Finds the last verdict in a judge's own format.

    With `at_end`, for a reply that was cut off, a verdict counts only at the very end.
    """
    try:
        matches = list(verdict_regex(pattern).finditer(reply, timeout=_SECONDS_FOR_A_PATTERN))
    except TimeoutError:
        return None
    return matches[-1][1] if matches and not (at_end and reply[matches[-1].end() :].strip()) else None


def read_grade(reply: str, scale: tuple[float, float] = GRADE_SCALE) -> float | None:
    written = last_verdict(reply) or ""
    number = re.fullmatch(rf"(\d+(?:\.\d+)?)(?:\s*(?:/|out of)\s*{scale[1]:g})?\s*点?", written)
    return float(number[1]) if number and scale[0] <= float(number[1]) <= scale[1] else None


def read_choice(reply: str) -> Choice | None:
    written = re.sub(r"ASSISTANT|アシスタント|\s", "", (last_verdict(reply) or "").upper())
    if (compared := _COMPARISON.fullmatch(written)) and compared[1] != compared[3]:
        sign = compared[2][0]
        return "tie" if sign == "=" else CHOICES[compared[1] if sign in ">≫" else compared[3]]
    return CHOICES.get(written)


def read_yes_or_no(reply: str) -> bool | None:
    return {"yes": True, "はい": True, "no": False, "いいえ": False}.get((last_verdict(reply) or "").lower())


def false_statements(reply: str) -> list[str]:
    """Lists the statements that a fact check's reply marks as FALSE."""
    return re.findall(r"^[-*\d. ]*FALSE\**[:：][* ]*(\S.*)", without_thinking(reply), re.MULTILINE | re.IGNORECASE)
