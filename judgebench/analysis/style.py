"""Measures the length and Markdown of answers, which can sway a rater apart from their content."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from judgebench.analysis.votes import Vote
from judgebench.language import text_length
from judgebench.records import Answer
from judgebench.stats.intervals import Array

# By model, question id, turn and sample: the length, and the numbers of headings, list items and bold spans.
Styles = Mapping[tuple[str, str | None, int, int], tuple[int, ...]]

_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_MARKDOWN = (
    re.compile(r"^#{1,6} ", re.MULTILINE),
    re.compile(r"^[ \t]*(?:[-*+] |・|\d+[.)] |\d+[．）])", re.MULTILINE),
    re.compile(r"\*\*[^*\n]+\*\*"),
)


def _style(text: str) -> tuple[int, ...]:
    prose = _CODE.sub("", text)
    return text_length(text), *(len(pattern.findall(prose)) for pattern in _MARKDOWN)


def answer_styles(answers: Sequence[Answer]) -> Styles:
    return {(a.model, a.question_id, a.turn, a.sample): _style(a.visible_text) for a in answers if a.status == "ok"}


def sides(vote: Vote, styles: Styles) -> tuple[tuple[int, ...], tuple[int, ...]] | None:
    """Gives the styles of a vote's two answers, or None if either answer is missing."""
    first = styles.get((vote.model, vote.question_id, vote.turn, vote.samples[0]))
    second = styles.get((vote.opponent, vote.question_id, vote.turn, vote.samples[1]))
    return (first, second) if first and second else None


def style_features(votes: Sequence[Vote], styles: Styles) -> Array:
    """Gives, for each vote, how the two answers differ in length and Markdown, as inputs to a regression."""
    first, second = np.array([sides(vote, styles) for vote in votes], dtype=float).transpose(1, 0, 2)
    relative = (first - second) / np.maximum(first + second, 1)
    # Scaled but not centred, so that swapping the two answers only changes the sign.
    return relative / np.maximum(np.sqrt((relative**2).mean(axis=0)), 1e-9)
