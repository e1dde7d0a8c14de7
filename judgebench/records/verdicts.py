"""Defines the kinds of verdict, and the failure that stands in for one."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

GRADE_SCALE = (1.0, 10.0)
Kind = Literal["grade", "preference", "mark", "reward"]
# A criterion is the common rubric's, one case's own, or a check that needs no judge.
Origin = Literal["rubric", "case", "check"]
Stage = Literal["generation", "judging"]
# What kind of failure it is. `unknown` is for one that was stored with no code.
FailureCode = Literal[
    "call_failed",
    "refused",
    "filtered",
    "too_large",
    "only_reasoning",
    "stopped",
    "over_budget",
    "no_answer",
    "unreadable",
    "cut_off",
    "cannot_check",
    "unknown",
]
Winner = Literal["model", "opponent", "tie", "inconsistent"]


def swap(winner: Winner | None) -> Winner | None:
    """Gives the same verdict with the two models changing places."""
    return "opponent" if winner == "model" else "model" if winner == "opponent" else winner


@dataclass(frozen=True, slots=True)
class Grade:
    kind: ClassVar[Kind] = "grade"
    score: float
    # From 0 to 1, where token probabilities show it.
    certainty: float | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Reward:
    """Holds a reward model's score, which has no fixed scale."""

    kind: ClassVar[Kind] = "reward"
    score: float


@dataclass(frozen=True, slots=True)
class Preference:
    """Says which of two answers is better. The winner `model` is the answer that was shown first."""

    kind: ClassVar[Kind] = "preference"
    winner: Winner
    # With log-probability verdicts: those of `model` winning, `opponent` winning, and a tie.
    probabilities: tuple[float, float, float] | None = None
    # "Much better", where the mode tells that from "better".
    strong: bool = False

    def swapped(self) -> "Preference":
        chances = self.probabilities
        return Preference(swap(self.winner) or "tie", chances and (chances[1], chances[0], chances[2]), self.strong)


@dataclass(frozen=True, slots=True)
class Mark:
    """Says whether an answer passes one criterion, check or fact check."""

    kind: ClassVar[Kind] = "mark"
    # None for a person's number, until the rubric has said whether it passes.
    passed: bool | None
    score: float | None = None
    # The judge's reason for this criterion, or the false statements that it found.
    reason: str | None = None
    certainty: float | None = field(default=None, compare=False)
    # What a failed check found, as a code and then what it is about, such as ("call_missing", "cancel_order").
    finding: tuple[str, ...] | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Failure:
    """Says why there is no verdict, and at which stage it went wrong."""

    error: str | None
    stage: Stage = "judging"
    code: FailureCode = field(default="unknown", compare=False)


Verdict = Grade | Preference | Mark | Reward


@dataclass(frozen=True, slots=True, kw_only=True)
class MarkRule:
    """Says how a rubric counts one criterion."""

    weight: float = 1.0
    must_pass: bool = False
    # For a criterion marked with a number: its range, and the lowest mark that passes.
    scale: tuple[float, float] | None = None
    pass_at: float | None = None
    origin: Origin = "rubric"
    # Whether it is marked once for a conversation, at whichever turn that ends.
    once: bool = False

    def passes(self, score: float) -> bool:
        return self.pass_at is not None and score >= self.pass_at
