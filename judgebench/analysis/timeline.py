"""What became of one case over successive releases."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from judgebench.analysis.account import State

Outcome = Literal["failed", "unjudged", "absent", "passed"]


def outcome_of(tries: Iterable[State]) -> Outcome:
    """A case passes a release only if every try of it does."""
    states = set(tries)
    if "failed" in states:
        return "failed"
    return "unjudged" if "unjudged" in states else "passed" if states == {"passed"} else "absent"


@dataclass(frozen=True)
class History:
    case: str
    wording: str
    # One for each release, oldest first.
    outcomes: tuple[Outcome, ...]

    @property
    def first_break(self) -> tuple[int, int] | None:
        """The releases in which it last passed and then first failed. Any between them did not judge it."""
        passed = None
        for release, outcome in enumerate(self.outcomes):
            if outcome == "failed" and passed is not None:
                return passed, release
            passed = release if outcome == "passed" else passed
        return None
