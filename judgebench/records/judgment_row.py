"""A judgment as one flat row: how it is stored, and how the Python API hands it out."""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any

from judgebench.records.conversation import Message, Status, Traits
from judgebench.records.judgment import Call, Judgment, Material, Source, Subject
from judgebench.records.rounds import Look
from judgebench.records.verdicts import (
    GRADE_SCALE,
    Failure,
    FailureCode,
    Grade,
    Kind,
    Mark,
    MarkRule,
    Preference,
    Reward,
    Stage,
    Verdict,
    Winner,
)

FORMAT_VERSION = 1
# For rows and labelling sheets that name a mode and no kind.
STORED_KINDS: dict[str, Kind] = {"single": "grade", "reference": "grade", "pairwise": "preference"}
STORED_KINDS |= {"rubric": "mark", "factcheck": "mark"}


@dataclass(frozen=True, slots=True, kw_only=True)
class JudgmentRow:
    rater: str
    person: bool = False
    mode: str
    question_id: str | None
    turn: int = 1
    category: str | None = None
    question_hash: str | None = None
    model: str
    opponent: str | None = None
    one_order: bool = False
    repeat: int = 0
    weight: int = 1
    status: Status = "ok"
    failed_stage: Stage | None = None
    error: str | None = None
    score: float | None = None
    winner: Winner | None = None
    passed: bool | None = None
    criterion: str | None = None
    rule: MarkRule | None = None
    reason: str | None = None
    random_sample: bool = False
    answers_hash: str | None = None
    probabilities: tuple[float, float, float] | None = None
    rater_traits: Traits = field(default_factory=dict)
    model_traits: Traits = field(default_factory=dict)
    opponent_traits: Traits = field(default_factory=dict)
    prompt: tuple[Message, ...] = ()
    reply: str | None = None
    sent: dict[str, Any] = field(default_factory=dict)
    kind: Kind | None = None
    scale: tuple[float, float] | None = None
    wording: str | None = None
    strong: bool | None = None
    sample: int = 0
    opponent_sample: int = 0
    certainty: float | None = None
    cost_usd: float | None = None
    escalations: int | None = None
    picked: bool = False
    material: Material | None = None
    look: Look | None = None
    error_code: FailureCode | None = None
    finding: tuple[str, ...] | None = None

    @classmethod
    def of(cls, judgment: Judgment) -> "JudgmentRow":
        return cls(**row_values(judgment))

    @property
    def is_mark(self) -> bool:
        return (self.kind or STORED_KINDS.get(self.mode)) == "mark"

    def judgment(self) -> Judgment:
        """Raises ValueError with the key of the phrase that says what is amiss."""
        if (kind := self.kind or STORED_KINDS.get(self.mode)) is None:
            raise ValueError("row_lacks_kind")
        if (kind == "preference") != (self.opponent is not None):
            raise ValueError("row_has_opponent" if self.opponent else "row_lacks_opponent")
        scale = self.scale or GRADE_SCALE if kind == "grade" else None
        who = self.rater, self.mode, kind, self.person, self.rater_traits
        source = Source(*who, self.random_sample, scale, self.picked, self.look)
        call = Call(self.prompt, self.reply, self.sent, self.cost_usd, self.escalations, self.material)
        return Judgment(source, Subject(*_subject(self)), self._verdict(kind), call, self.repeat, self.weight)

    def _verdict(self, kind: Kind) -> Verdict | Failure:
        if self.status == "failed":
            if (self.score, self.winner, self.passed) != (None, None, None):
                raise ValueError("failed_row_has_verdict")
            return Failure(self.error, self.failed_stage or "judging", self.error_code or "unknown")
        if kind == "preference" and self.winner:
            return Preference(self.winner, self.probabilities, bool(self.strong))
        if kind == "grade" and self.score is not None:
            return Grade(self.score, self.certainty)
        if kind == "reward" and self.score is not None:
            return Reward(self.score)
        if kind == "mark" and (self.passed, self.score) != (None, None):
            return Mark(self.passed, self.score, self.reason, self.certainty, self.finding)
        raise ValueError(f"row_lacks_{kind}")


_NAMES = [each.name for each in fields(JudgmentRow)]
_values, _subject = attrgetter(*_NAMES), attrgetter(*Subject._fields)


def row_values(judgment: Judgment) -> dict[str, Any]:
    values = dict(zip(_NAMES, _values(judgment), strict=True))
    for name in ("look", "error_code", "finding"):
        if values[name] is None:
            del values[name]
    return values
