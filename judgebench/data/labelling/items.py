"""Draws the items of a run that people are to label."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from judgebench.data.labelling.stale_labels import AnswerTexts
from judgebench.records import Answer, Judgment, Mode


@dataclass(frozen=True, slots=True)
class LabelItem:
    """One answer, or a pair with `model` shown first. `mode` is that of the label that a person gives it."""

    mode: Mode
    question_id: str
    turn: int
    model: str
    opponent: str | None = None
    question_hash: str | None = None
    answers_hash: str | None = None

    @property
    def models(self) -> tuple[str, ...]:
        return (self.model,) if self.opponent is None else (self.model, self.opponent)


def label_mode(mode: Mode) -> Mode:
    """People give one kind of grade."""
    return "single" if mode == "reference" else mode


def label_items(judgments: Iterable[Judgment], answers: Sequence[Answer], seed: int) -> list[LabelItem]:
    """Each judged item once, in a seeded order of which any prefix is a simple random sample.

    The verdict plays no part, and a failed one neither: only items with no answer to show are left out.
    """
    answered = {(answer.model, answer.question_id, answer.turn) for answer in answers if answer.status == "ok"}
    items, texts = set(), AnswerTexts(answers)
    for j in judgments:
        models = sorted([j.model] if j.opponent is None else [j.model, j.opponent])
        if j.question_id is not None and all((model, j.question_id, j.turn) in answered for model in models):
            opponent = None if j.opponent is None else models[1]
            shown = texts.hash(j.question_id, j.turn, *models)
            items.add(LabelItem(label_mode(j.mode), j.question_id, j.turn, models[0], opponent, j.question_hash, shown))
    return [_with_sides_drawn(item, seed) for item in sorted(items, key=lambda item: _lot(item, seed))]


def _lot(item: LabelItem, seed: int) -> bytes:
    """A hash and not a shuffle, so that the order of the rows that came in does not matter."""
    return hashlib.sha256(json.dumps([seed, item.mode, item.question_id, item.turn, item.models]).encode()).digest()


def _with_sides_drawn(item: LabelItem, seed: int) -> LabelItem:
    if item.opponent is None or _lot(item, seed)[-1] % 2:
        return item
    return replace(item, model=item.opponent, opponent=item.model)
