"""A rater's marks, counted by case and by criterion. A mark that could not be given is never counted as a fail."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import PASS_RATE, SCORE
from judgebench.analysis.marks import apply_rubric_rules, grouped_criterion
from judgebench.analysis.raters import Rater, raters_of
from judgebench.messages import for_readers
from judgebench.records import CASCADE, HUMAN, JURY, Estimate, Judgment
from judgebench.report.examples import outcomes_shown
from judgebench.report.result import RunResult


@dataclass(frozen=True)
class Tally:
    met: int
    unmet: int
    unjudged: int

    @classmethod
    def of(cls, outcomes: Iterable[bool | float | None]) -> "Tally":
        counts = Counter(outcomes)
        return cls(counts[True], counts[False], counts[None])

    @property
    def judged(self) -> int:
        return self.met + self.unmet


@dataclass(frozen=True)
class CriterionRow:
    name: str
    # None where it differs from case to case.
    wording: str | None
    is_check: bool
    tally: Tally
    # None where nothing could be judged.
    pass_rate: Estimate | None
    mean_mark: Estimate | None


@dataclass(frozen=True)
class Marking:
    """Holds the counts of one rater's marks on one model."""

    rater: Rater
    model: str
    cases: Tally
    # Worst first.
    criteria: list[CriterionRow]


def _raters(result: RunResult) -> list[Rater]:
    if not any(judgment.is_mark for judgment in result.judgments):
        return []
    mode = result.mode
    return sorted(
        raters_of(apply_rubric_rules(result.judgments)),
        key=lambda r: (r.name != result.rater, not r.name.startswith((JURY, CASCADE)), r.name == HUMAN, r.mode != mode),
    )


def leading_marker(result: RunResult) -> Rater | None:
    """Returns the run's own judge, or else its first rater, if that rater gives marks."""
    return next((rater for rater in _raters(result)[:1] if rater.marks), None)


def markings(result: RunResult) -> list[Marking]:
    """Counts each rater's marks on each model whose pass rate is comparable.

    The run's own judge and model come first.
    """
    marked, apart = [], {e.by["model"] for e in result.find(PASS_RATE) if not e.is_comparable}
    for rater in _raters(result):
        models = grouped((mark for mark in rater.marks if mark.model not in apart), lambda mark: mark.model)
        for model in sorted(models, key=lambda model: model != result.model):
            named = grouped(models[model], lambda mark: grouped_criterion(mark.criterion))
            rows = [_row(result, rater, name, marks) for name, marks in named.items() if name]
            rows.sort(key=lambda row: (-row.tally.unmet, row.tally.met * bool(row.tally.unmet), -row.tally.unjudged))
            cases = Tally.of(passed for _, passed in outcomes_shown(result, models[model]))
            marked.append(Marking(rater, model, cases, rows))
    return marked


def _row(result: RunResult, rater: Rater, name: str, marks: Sequence[Judgment]) -> CriterionRow:
    first, wordings = marks[0], {mark.wording for mark in marks}
    by = rater.by | {"model": first.model, "criterion": name}
    rate, mean = (next(iter(result.find(figure, "criterion", **by)), None) for figure in (PASS_RATE, SCORE))
    wording = for_readers(first.wording) if len(wordings) == 1 and first.wording != name else None
    return CriterionRow(name, wording, first.is_check, Tally.of(mark.passed for mark in marks), rate, mean)
