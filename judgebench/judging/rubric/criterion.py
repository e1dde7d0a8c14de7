"""A criterion, which is one thing that is marked, and a case's own criteria from its checklist."""

import json
import re
import unicodedata
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from judgebench.data.tables.rows import BULLET
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.records import CHECKLIST, MarkRule, Origin, Question
from judgebench.settings import Settings

_LEVEL = "score{}_description"
_OWN_SCALE = ("score_rubric", "criteria", *map(_LEVEL.format, range(1, 11)))
_NUMBER = r"([-+−－＋]?\d+(?:[.．]\d+)?)"
_WEIGHT = re.compile(
    rf"^[\[［](?=[-+−－＋]){_NUMBER}[\]］]\s*|\s*[(（\[［](?:(?:weight|重み)\s*[:：=]?\s*{_NUMBER}|(?=[-+−－＋]){_NUMBER}\s*点?)[)）\]］]$",
    re.IGNORECASE,
)


def scale_from_text(scale: object) -> object:
    """Reads a scale that is written as `1-5`, or just as `5`."""
    ends = re.findall(r"\d+", str(scale)) if isinstance(scale, str | int) else scale
    return ["1", *ends] if isinstance(ends, list) and len(ends) == 1 else ends


class Criterion(Settings):
    origin: ClassVar[Origin] = "rubric"

    name: str = Field(min_length=1)
    description: str = ""
    # Negative for a fault, which the description then names.
    weight: float = 1.0
    must_pass: bool = False
    scale: Annotated[tuple[int, int] | None, BeforeValidator(scale_from_text)] = None
    pass_at: float | None = None
    # What it is about: each turn, only the last one, or the conversation as a whole.
    scope: Literal["turn", "last_turn", "conversation"] = "turn"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.weight or (self.weight < 0 and self.scale):
            raise ValueError(worded("weight_unusable"))
        if self.scale and not 0 <= self.scale[0] < self.scale[1] <= 100:
            raise ValueError(worded("scale_unusable"))
        if self.pass_at is not None and not (self.scale and self.scale[0] < self.pass_at <= self.scale[1]):
            raise ValueError(worded("pass_at_unusable"))
        return self

    def applies(self, question: Question, turn: int) -> bool:
        return self.scope == "turn" or turn == len(question.turns)

    def rule_in(self, question: Question) -> MarkRule:
        """Gives its rule for this question, which says whether it is marked once for the whole conversation."""
        at_the_end = self.scope == "last_turn" or self.origin == "case"
        return replace(self.rule, once=self.scope == "conversation" or (at_the_end and question.open_ended))

    @property
    def steps(self) -> range:
        """Gives the whole numbers on its scale."""
        return range(self.scale[0], self.scale[1] + 1) if self.scale else range(0)

    @property
    def rule(self) -> MarkRule:
        pass_at = self.pass_at or (sum(self.scale) // 2 + 1 if self.scale else None)
        return MarkRule(
            weight=self.weight, must_pass=self.must_pass, scale=self.scale, pass_at=pass_at, origin=self.origin
        )


class Point(Criterion):
    """A criterion that belongs to one case, such as a point of its checklist."""

    origin = "case"


def own_columns(question: Question) -> list[str]:
    """Lists the question's columns that become criteria, and so are not shown as material too."""
    has_scale = "score_rubric" in question.fields or _LEVEL.format(1) in question.fields
    return [name for name in (CHECKLIST, *_OWN_SCALE * has_scale) if name in question.fields]


def own_criteria(question: Question, turn: int | None = None) -> list[Point]:
    """Gives a case's own criteria at one turn, by default the last.

    Points are named by their place, so that figures can group them.
    """
    last = turn in (None, len(question.turns))
    turn = turn or len(question.turns)
    # A checklist that stands beside the whole conversation is about its last answer.
    has_list = last or any(CHECKLIST in turn_cells for turn_cells in question.turn_fields)
    expected = (question.expected[turn - 1 : turn] or [None])[0] or ""
    try:
        points = _points(question.at(turn).fields.get(CHECKLIST, "").strip()) if has_list else []
        points += [point for point in map(_point, expected.split("\n")) if point[0] and point not in points]
        named = [Point(name=f"{CHECKLIST} {n}", description=text, weight=w) for n, (text, w) in enumerate(points, 1)]
        return named + (_scale(question) if last else [])
    except ValidationError:
        raise InputError(worded("point_weight_zero", id=question.id)) from None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(worded("checklist_unreadable", id=question.id)) from None


def _points(text: str) -> list[tuple[str, float]]:
    if re.match(r'\[\s*(["{]|\]$)', text):
        entries = json.loads(text)
        return [
            _point(e) if isinstance(e, str) else (e["criterion"], e.get("points", e.get("weight", 1))) for e in entries
        ]
    return [point for line in text.split("\n") if (point := _point(line))[0]]


def _point(line: str) -> tuple[str, float]:
    text = BULLET.sub("", line.strip())
    if (weight := _WEIGHT.search(text)) is None:
        return text, 1.0
    written = unicodedata.normalize("NFKC", next(filter(None, weight.groups()))).replace("−", "-")
    return _WEIGHT.sub("", text, count=1), float(written)


def _scale(question: Question) -> list[Point]:
    fields = json.loads(text) if (text := question.fields.get("score_rubric")) else question.fields
    marks = [mark for mark in range(1, 11) if fields.get(_LEVEL.format(mark))]
    if not marks and not text:
        return []
    levels = [f"{mark}: {fields[_LEVEL.format(mark)]}" for mark in range(1, max(2, *marks) + 1)]
    description = "\n".join(filter(None, [fields.get("criteria"), *levels]))
    return [Point(name="scale", description=description, scale=(1, len(levels)))]
