"""Defines a judgment (who said what about which answer), and the flat row in which it is stored."""

from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from typing import Any, NamedTuple

from judgebench.records.conversation import Message, Status, Traits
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

HUMAN = "human"
# In a call's `sent`: the judge read only a part of an answer.
CUT = "cut"
# How the name of a rater that is made of several judges starts.
JURY, CASCADE = "jury of ", "cascade of "
# The rater of a rubric that needs no judge.
CHECKS = "checks"
FORMAT_VERSION = 1
# For rows and labelling sheets that name a mode and no kind.
STORED_KINDS: dict[str, Kind] = {"single": "grade", "reference": "grade", "pairwise": "preference"}


def plain_mode(kind: Kind, by_criterion: bool = False) -> str:
    """Gives the mode under which a person's or another tool's verdict of this kind is filed."""
    return {"preference": "pairwise", "mark": "rubric" if by_criterion else "factcheck"}.get(kind, "single")


class Source(NamedTuple):
    """Says who gave a verdict, and in which mode."""

    # An anonymous person's is HUMAN.
    rater: str
    mode: str
    kind: Kind
    person: bool = False
    traits: Traits = {}  # noqa: RUF012 (never changed in place)
    # A person's label on an item that was drawn at random from a run.
    random_sample: bool = False
    # A grade's scale. None for another tool's, until the run that reads it has said.
    scale: tuple[float, float] | None = None
    # A person's label on an item that was chosen for being hard, which nothing may call random.
    picked: bool = False
    look: Look | None = None

    @classmethod
    def plain(cls, rater: str, kind: Kind, person: bool, by_criterion: bool = False, drawn: bool = False) -> "Source":
        """Builds the source of a verdict that none of our judge modes gave: a person's, or another tool's."""
        return cls(rater, plain_mode(kind, by_criterion), kind, person, random_sample=drawn)


class Subject(NamedTuple):
    """Says what a verdict is about: one turn of one answer, or of a pair with `model` shown first."""

    question_id: str | None
    model: str
    opponent: str | None = None
    turn: int = 1
    category: str | None = None
    # True for one of the two orders of a pair; False for a vote that stands alone.
    one_order: bool = False
    criterion: str | None = None
    rule: MarkRule | None = None
    # The criterion's description, as the judge saw it.
    wording: str | None = None
    # A hash of the question's wording, since two sets of questions may use the same ids.
    question_hash: str | None = None
    # A hash of the answers that a person was shown, where that is known.
    answers_hash: str | None = None
    model_traits: Traits = {}  # noqa: RUF012
    opponent_traits: Traits = {}  # noqa: RUF012
    sample: int = 0
    opponent_sample: int = 0


@dataclass(frozen=True, slots=True)
class Material:
    """Holds what a judge was shown beside the conversation and the criteria."""

    # The rubric's description.
    description: str = ""
    # Each is (name, text).
    columns: tuple[tuple[str, str], ...] = ()
    # For each turn so far. The judge may have written them itself.
    references: tuple[str | None, ...] = ()

    def reference(self, turn: int) -> str | None:
        return self.references[turn - 1] if turn <= len(self.references) else None


class Call(NamedTuple):
    """Holds the prompt, the reply and the cost behind a verdict."""

    prompt: tuple[Message, ...] = ()
    reply: str | None = None
    sent: dict[str, Any] = {}  # noqa: RUF012
    # This verdict's share of what its calls cost when they were made, if that is known.
    cost_usd: float | None = None
    # In a cascade: how many judges escalated it.
    escalations: int | None = None
    material: Material | None = None


def _reads(path: str) -> Any:
    return property(attrgetter(path))


def _of_verdict(name: str) -> Any:
    return property(lambda self: getattr(self.verdict, name, None))


class _Shortcuts:
    """Exposes a judgment's parts under the names of a stored row. What its kind of verdict lacks is None."""

    __slots__ = ()
    rater: str = _reads("source.rater")
    mode: str = _reads("source.mode")
    kind: Kind = _reads("source.kind")
    person: bool = _reads("source.person")
    rater_traits: Traits = _reads("source.traits")
    random_sample: bool = _reads("source.random_sample")
    scale: tuple[float, float] | None = _reads("source.scale")
    picked: bool = _reads("source.picked")
    look: Look | None = _reads("source.look")
    question_id: str | None = _reads("subject.question_id")
    model: str = _reads("subject.model")
    opponent: str | None = _reads("subject.opponent")
    turn: int = _reads("subject.turn")
    category: str | None = _reads("subject.category")
    one_order: bool = _reads("subject.one_order")
    criterion: str | None = _reads("subject.criterion")
    rule: MarkRule | None = _reads("subject.rule")
    wording: str | None = _reads("subject.wording")
    question_hash: str | None = _reads("subject.question_hash")
    answers_hash: str | None = _reads("subject.answers_hash")
    model_traits: Traits = _reads("subject.model_traits")
    opponent_traits: Traits = _reads("subject.opponent_traits")
    sample: int = _reads("subject.sample")
    opponent_sample: int = _reads("subject.opponent_sample")
    prompt: tuple[Message, ...] = _reads("call.prompt")
    reply: str | None = _reads("call.reply")
    sent: dict[str, Any] = _reads("call.sent")
    cost_usd: float | None = _reads("call.cost_usd")
    escalations: int | None = _reads("call.escalations")
    material: Material | None = _reads("call.material")
    score: float | None = _of_verdict("score")
    certainty: float | None = _of_verdict("certainty")
    winner: Winner | None = _of_verdict("winner")
    probabilities: tuple[float, float, float] | None = _of_verdict("probabilities")
    strong: bool | None = _of_verdict("strong")
    passed: bool | None = _of_verdict("passed")
    reason: str | None = _of_verdict("reason")
    finding: tuple[str, ...] | None = _of_verdict("finding")
    error: str | None = _of_verdict("error")
    failed_stage: Stage | None = _of_verdict("stage")
    error_code: FailureCode | None = _of_verdict("code")


@dataclass(frozen=True, slots=True)
class Judgment(_Shortcuts):
    """Holds one verdict or failure, with who gave it, what it is about, and the call that made it."""

    source: Source
    subject: Subject
    verdict: Verdict | Failure
    call: Call = Call()  # noqa: RUF009 (a tuple)
    repeat: int = 0
    # How many identical votes this stands for, in data that comes as counts.
    weight: int = 1

    @property
    def status(self) -> Status:
        return "failed" if isinstance(self.verdict, Failure) else "ok"

    @property
    def is_mark(self) -> bool:
        return self.source.kind == "mark"

    @property
    def is_check(self) -> bool:
        return self.subject.rule is not None and self.subject.rule.origin == "check"

    @property
    def decided_by_check(self) -> bool:
        """Whether a check gave this mark. A person's own label on a check's criterion lacks the check's wording."""
        return self.is_check and bool(self.wording)

    @property
    def sides(self) -> tuple[tuple[str, int], ...]:
        """Gives each model with its sample, in the order shown."""
        of = self.subject
        first = of.model, of.sample
        return (first,) if of.opponent is None else (first, (of.opponent, of.opponent_sample))

    def by(self, **changes: Any) -> "Judgment":
        """Gives a copy with these fields of its source changed."""
        return replace(self, source=self.source._replace(**changes))

    def on(self, **changes: Any) -> "Judgment":
        """Gives a copy with these fields of its subject changed."""
        return replace(self, subject=self.subject._replace(**changes))


STORED_KINDS |= {"rubric": "mark", "factcheck": "mark"}


@dataclass(frozen=True, slots=True, kw_only=True)
class JudgmentRow:
    """Holds a judgment as the flat row in which it is stored."""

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
        """Rebuilds the judgment. Raises ValueError with the key of the phrase that says what is amiss."""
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


_NAMES = [row_field.name for row_field in fields(JudgmentRow)]
_values, _subject = attrgetter(*_NAMES), attrgetter(*Subject._fields)


def row_values(judgment: Judgment) -> dict[str, Any]:
    """Gives a judgment's values under the names of a stored row."""
    values = dict(zip(_NAMES, _values(judgment), strict=True))
    for name in ("look", "error_code", "finding"):
        if values[name] is None:
            del values[name]
    return values
