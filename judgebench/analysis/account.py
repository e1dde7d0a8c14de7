"""Says what became of each case that the user's files ask for: failed, unjudged, left out or passed.

The gate, JUnit, the workbook and the report all read this.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from judgebench.analysis.estimator import grouped
from judgebench.analysis.marks import apply_rubric_rules, criterion_in_words
from judgebench.records import Judgment

# A grade or a vote has no pass mark, so there `passed` means only that the case was judged in full.
State = Literal["failed", "unjudged", "left_out", "passed"]


@dataclass(frozen=True, kw_only=True)
class Scope:
    """The ids of the questions that are critical, left out or unanswered, which the verdicts do not tell."""

    critical: Collection[str] = ()
    # Questions that `limit` dropped, and questions whose later turns `max_turns` dropped.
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
    # The labels in which a person failed this try. Only `with_peoples_fails` adds them.
    faults: Sequence[Judgment] = ()

    @property
    def unmet(self) -> list[str]:
        """Lists the criteria that the judge failed this try on, each with the reason."""
        return [criterion_and_reason(mark) for mark in self.verdicts if mark.passed is False]

    @property
    def errors(self) -> list[str]:
        return list(dict.fromkeys(verdict.error for verdict in self.verdicts if verdict.error))


def criterion_and_reason(mark: Judgment) -> str:
    """Names a mark's criterion, with the reason for the mark if there is one."""
    return ": ".join(filter(None, [criterion_in_words(mark), mark.reason]))


def account(verdicts: Sequence[Judgment], scope: Scope) -> list[CaseResult]:
    """Gives the state of every try of every case, from one rater's verdicts. Every model is held to every question."""
    critical, left_out, cut_short, unanswered = map(
        set, (scope.critical, scope.left_out, scope.cut_short, scope.unanswered)
    )

    def state(question: str, try_verdicts: Sequence[Judgment]) -> State:
        if any(verdict.passed is False for verdict in try_verdicts):
            return "failed"
        if not try_verdicts and question in left_out:
            return "left_out"
        if not try_verdicts or question in unanswered or any(verdict.status == "failed" for verdict in try_verdicts):
            return "unjudged"
        return "left_out" if question in cut_short else "passed"

    results = []
    for model, judged in grouped(verdicts, lambda verdict: verdict.model).items():
        tries = grouped(judged, lambda verdict: (verdict.question_id or "", verdict.sample))
        seen, samples = {question for question, _ in tries}, sorted({sample for _, sample in tries})
        absent = [q for q in dict.fromkeys([*scope.unanswered, *scope.critical, *scope.left_out]) if q not in seen]
        tries |= {(question, sample): [] for question in absent for sample in samples}
        results += [
            CaseResult(model, question, sample, state(question, try_verdicts), question in critical, try_verdicts)
            for (question, sample), try_verdicts in tries.items()
        ]
    return results


def peoples_fails(marks: Sequence[Judgment], labels: Sequence[Judgment]) -> list[Judgment]:
    """Gives the labels that are fails by the rules of the rubric that `marks` were judged by."""
    ruled = apply_rubric_rules([*marks, *labels]) if labels else []
    # The rules copy each check's result into people's marks, but no person gave it.
    return [j for j in ruled if j.person and j.passed is False and not j.decided_by_check]


def with_peoples_fails(cases: Sequence[CaseResult], faults: Sequence[Judgment]) -> list[CaseResult]:
    """Fails every try in which a person found a fault."""
    by_try = grouped(faults, lambda fault: (fault.model, fault.question_id, fault.sample))
    return [
        replace(case, state="failed", faults=found)
        if (found := by_try.get((case.model, case.question_id, case.sample)))
        else case
        for case in cases
    ]


def tally(cases: Iterable[CaseResult]) -> Counter[State]:
    """Counts the tries in each state."""
    return Counter(case.state for case in cases)
