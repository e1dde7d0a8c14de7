"""Who said what about which answer."""

from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, NamedTuple

from judgebench.records.conversation import Message, Status, Traits
from judgebench.records.rounds import Look
from judgebench.records.verdicts import Failure, FailureCode, Kind, MarkRule, Stage, Verdict, Winner

HUMAN = "human"
# In a call's `sent`: the judge read only a part of an answer.
CUT = "cut"
# How the name of a rater that is made of several judges starts.
JURY, CASCADE = "jury of ", "cascade of "
# The rater of a rubric that needs no judge.
CHECKS = "checks"


def plain_mode(kind: Kind, by_criterion: bool = False) -> str:
    """What a verdict of this kind is filed under when no judge mode gave it: a person's, or another tool's."""
    return {"preference": "pairwise", "mark": "rubric" if by_criterion else "factcheck"}.get(kind, "single")


class Source(NamedTuple):
    # An anonymous person's is HUMAN.
    rater: str
    mode: str
    kind: Kind
    person: bool = False
    traits: Traits = {}  # noqa: RUF012 (never changed in place)
    # A person's label on an item that was drawn at random from a run.
    random_sample: bool = False
    # Of a grade. None for another tool's, until the run that reads it has said.
    scale: tuple[float, float] | None = None
    # A person's label on an item that was chosen for being hard, which nothing may call random.
    picked: bool = False
    look: Look | None = None

    @classmethod
    def plain(cls, rater: str, kind: Kind, person: bool, by_criterion: bool = False, drawn: bool = False) -> "Source":
        return cls(rater, plain_mode(kind, by_criterion), kind, person, random_sample=drawn)


class Subject(NamedTuple):
    """One turn of one answer, or of a pair with `model` shown first."""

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
    # Of the question's wording, since two sets of questions may use the same ids.
    question_hash: str | None = None
    # Of the answers that a person was shown, where that is known.
    answers_hash: str | None = None
    model_traits: Traits = {}  # noqa: RUF012
    opponent_traits: Traits = {}  # noqa: RUF012
    sample: int = 0
    opponent_sample: int = 0


@dataclass(frozen=True, slots=True)
class Material:
    """What a judge was shown beside the conversation and the criteria."""

    # Of the rubric.
    description: str = ""
    # Each is (name, text).
    columns: tuple[tuple[str, str], ...] = ()
    # For each turn so far. The judge may have written them itself.
    references: tuple[str | None, ...] = ()

    def reference(self, turn: int) -> str | None:
        return self.references[turn - 1] if turn <= len(self.references) else None


class Call(NamedTuple):
    prompt: tuple[Message, ...] = ()
    reply: str | None = None
    sent: dict[str, Any] = {}  # noqa: RUF012
    # This verdict's share of what its calls cost when they were made, if that is known.
    cost_usd: float | None = None
    # In a cascade: how many judges passed it on.
    escalations: int | None = None
    material: Material | None = None


def _reads(path: str) -> Any:
    return property(attrgetter(path))


def _of_verdict(name: str) -> Any:
    return property(lambda self: getattr(self.verdict, name, None))


class _Shortcuts:
    """A judgment's parts under the names of a stored row. What its kind of verdict lacks is None."""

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
    def sides(self) -> tuple[tuple[str, int], ...]:
        """Each model with its sample, in the order shown."""
        of = self.subject
        first = of.model, of.sample
        return (first,) if of.opponent is None else (first, (of.opponent, of.opponent_sample))

    def by(self, **changes: Any) -> "Judgment":
        return replace(self, source=self.source._replace(**changes))

    def on(self, **changes: Any) -> "Judgment":
        return replace(self, subject=self.subject._replace(**changes))
