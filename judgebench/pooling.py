"""Several verdicts on the same case as one: a jury's members, or a judge's repeats."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import fmean

from judgebench.records import Call, Grade, Judgment, Mark, Preference, Verdict, Winner

_FAVOUR: dict[Winner | None, int] = {"model": 1, "opponent": -1}


def pooled(rows: Sequence[Judgment]) -> Judgment:
    """Grades and probabilities are averaged; votes and marks go by majority. It fails if under half are usable."""
    if len(rows) == 1:
        return rows[0]
    usable = [row for row in rows if row.status == "ok"]
    call = _joined(tuple((row.rater, row.reply or row.error) for row in rows))
    if 2 * len(usable) < len(rows):
        return replace(next(row for row in rows if row.status == "failed"), call=call)
    pool = {"grade": _grade, "preference": _preference, "mark": _mark}[usable[0].kind]
    return replace(usable[0], verdict=pool(usable), call=call)


@lru_cache(maxsize=1)
def _joined(replies: tuple[tuple[str, str | None], ...]) -> Call:
    """Cached, so that the criteria of one answer share one copy."""
    return Call(reply="\n\n".join(f"{rater}: {reply}" for rater, reply in replies))


def _grade(rows: Sequence[Judgment]) -> Verdict:
    return Grade(fmean(row.score or 0 for row in rows))


def _mark(rows: Sequence[Judgment]) -> Verdict:
    score = None if rows[0].score is None else fmean(row.score or 0 for row in rows)
    if score is not None and rows[0].rule:
        return Mark(rows[0].rule.passes(score), score, rows[0].reason)
    passed = 2 * sum(bool(row.passed) for row in rows) > len(rows)
    return Mark(passed, score, next((row.reason for row in rows if row.passed == passed), None))


def _preference(rows: Sequence[Judgment]) -> Verdict:
    if rows[0].probabilities:
        first, second, tie = map(fmean, zip(*(row.probabilities for row in rows if row.probabilities), strict=True))
        ranked: list[tuple[float, Winner]] = [(tie, "tie"), (first, "model"), (second, "opponent")]
        return Preference(max(ranked, key=lambda entry: entry[0])[1], (first, second, tie))
    lead = sum(_FAVOUR.get(row.winner, 0) for row in rows)
    if lead == 0 or 2 * sum(row.winner not in _FAVOUR for row in rows) > len(rows):
        return Preference("tie")
    winner: Winner = "model" if lead > 0 else "opponent"
    return Preference(winner, strong=2 * sum(row.winner == winner and bool(row.strong) for row in rows) > len(rows))
