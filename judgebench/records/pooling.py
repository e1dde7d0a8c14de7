"""Several verdicts on the same case as one: a jury's members, or a judge's repeats."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import fmean

from judgebench.records import CUT, Call, Grade, Judgment, Mark, Preference, Reward, Verdict, Winner
from judgebench.records.confidence import case_of

_FAVOUR: dict[Winner | None, int] = {"model": 1, "opponent": -1}
_Weighted = Sequence[tuple[Judgment, float]]


def pooled(rows: Sequence[Judgment], weights: Sequence[float] = ()) -> Judgment:
    """Averages grades and probabilities, and takes the majority of votes and marks.

    It fails if under half the weight is usable.
    """
    if len(rows) == 1:
        return rows[0]
    usable = [(row, w) for row, w in zip(rows, weights or [1.0] * len(rows), strict=True) if row.status == "ok"]
    reply = _joined(tuple((row.rater, row.reply or row.error) for row in rows))
    sent = {CUT: True} if any(CUT in row.sent for row in rows) else {}
    call = Call((), reply, sent, total_cost(rows), rows[0].escalations, rows[0].material)
    if 2 * sum(weight for _, weight in usable) < sum(weights or [len(rows)]):
        return replace(next(row for row in rows if row.status == "failed"), call=call)
    first = usable[0][0]
    pool = {"grade": _grade, "preference": _preference, "mark": _mark, "reward": _reward}[first.kind]
    return replace(first, verdict=pool(usable), call=call)


def lined_up(rows: Sequence[Judgment], like: Sequence[Judgment]) -> Sequence[Judgment]:
    """One verdict on each case, as often and in each order as another judge gave its own on the same cases."""
    verdicts, copies = {case_of(row): row for row in rows}, Counter(map(case_of, like))
    if not len(like) > len(rows) == len(verdicts) or verdicts.keys() != copies.keys():
        return rows

    def in_place_of(other: Judgment) -> Judgment:
        row = verdicts[case_of(other)]
        turned = isinstance(row.verdict, Preference) and row.sides != other.sides and row.verdict.swapped()
        call = row.call._replace(cost_usd=row.cost_usd and row.cost_usd / copies[case_of(other)])
        return Judgment(row.source, other.subject, turned or row.verdict, call, other.repeat)

    return [*map(in_place_of, like)]


def total_cost(rows: Iterable[Judgment]) -> float | None:
    """None if any part is unknown."""
    costs = [row.cost_usd for row in rows]
    return None if None in costs else sum(filter(None, costs))


@lru_cache(maxsize=1)
def _joined(replies: tuple[tuple[str, str | None], ...]) -> str:
    """Cached, so that the criteria of one answer share one copy."""
    return "\n\n".join(f"{rater}: {reply}" for rater, reply in replies)


def _mean(rows: _Weighted, value: Callable[[Judgment], float | None]) -> float:
    return fmean([value(row) or 0 for row, _ in rows], [weight for _, weight in rows])


def _grade(rows: _Weighted) -> Verdict:
    return Grade(_mean(rows, lambda row: row.score))


def _reward(rows: _Weighted) -> Verdict:
    return Reward(_mean(rows, lambda row: row.score))


def _mark(rows: _Weighted) -> Verdict:
    first = rows[0][0]
    score = None if first.score is None else _mean(rows, lambda row: row.score)
    if score is not None and first.rule:
        return Mark(first.rule.passes(score), score, first.reason)
    passed = _mean(rows, lambda row: row.passed) > 0.5
    like = next(row for row, _ in rows if row.passed == passed)
    return Mark(passed, score, like.reason, finding=like.finding)


def _preference(rows: _Weighted) -> Verdict:
    if all(row.probabilities for row, _ in rows):
        sides = zip(*(row.probabilities for row, _ in rows if row.probabilities), strict=True)
        first, second, tie = (fmean(side, [weight for _, weight in rows]) for side in sides)
        ranked: list[tuple[float, Winner]] = [(tie, "tie"), (first, "model"), (second, "opponent")]
        return Preference(max(ranked, key=lambda entry: entry[0])[1], (first, second, tie))
    lead = _mean(rows, lambda row: _FAVOUR.get(row.winner))
    if abs(lead) < 1e-9 or _mean(rows, lambda row: row.winner not in _FAVOUR) > 0.5:
        return Preference("tie")
    winner: Winner = "model" if lead > 0 else "opponent"
    return Preference(winner, strong=_mean(rows, lambda row: row.winner == winner and row.strong) > 0.5)
