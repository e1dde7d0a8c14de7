"""What became of each case that the user's files ask for. The gate, JUnit, the workbook and the report read it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from judgebench.analysis.estimator import grouped
from judgebench.analysis.marks import criterion_in_words
from judgebench.records import Judgment

# A grade or a vote has no pass mark, so there `passed` means only that the case was judged in full.
State = Literal["failed", "unjudged", "left_out", "passed"]


@dataclass(frozen=True, kw_only=True)
class Scope:
    """What the verdicts themselves do not tell, as questions' ids."""

    critical: Collection[str] = ()
    # By `limit`, and of their later turns by `max_turns`.
    left_out: Collection[str] = ()
    cut_short: Collection[str] = ()
    # Those that lack an answer, where no failed verdict stands in for it.
    unanswered: Collection[str] = ()


@dataclass(frozen=True)
class CaseResult:
    """One try of one case: a model's sample of a whole conversation."""

    model: str
    question_id: str
    sample: int
    state: State
    critical: bool
    verdicts: Sequence[Judgment]

    @property
    def unmet(self) -> list[str]:
        """What it failed on, each with the reason."""
        failed = (mark for mark in self.verdicts if mark.passed is False)
        return [": ".join(filter(None, [criterion_in_words(mark), mark.reason])) for mark in failed]

    @property
    def errors(self) -> list[str]:
        return list(dict.fromkeys(verdict.error for verdict in self.verdicts if verdict.error))


def account(verdicts: Sequence[Judgment], scope: Scope) -> list[CaseResult]:
    """Of one rater. Every model is held to every question."""
    critical, left_out, cut_short, unanswered = map(
        set, (scope.critical, scope.left_out, scope.cut_short, scope.unanswered)
    )

    def state(question: str, own: Sequence[Judgment]) -> State:
        if any(verdict.passed is False for verdict in own):
            return "failed"
        if not own and question in left_out:
            return "left_out"
        if not own or question in unanswered or any(verdict.status == "failed" for verdict in own):
            return "unjudged"
        return "left_out" if question in cut_short else "passed"

    results = []
    for model, judged in grouped(verdicts, lambda verdict: verdict.model).items():
        tries = grouped(judged, lambda verdict: (verdict.question_id or "", verdict.sample))
        seen, samples = {question for question, _ in tries}, sorted({sample for _, sample in tries})
        absent = [q for q in dict.fromkeys([*scope.unanswered, *scope.critical, *scope.left_out]) if q not in seen]
        tries |= {(question, sample): [] for question in absent for sample in samples}
        results += [
            CaseResult(model, question, sample, state(question, own), question in critical, own)
            for (question, sample), own in tries.items()
        ]
    return results


def tally(cases: Iterable[CaseResult]) -> Counter[State]:
    return Counter(case.state for case in cases)
