"""Pools several verdicts on one case, a jury's or a judge's repeats, and says how sure they are."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import fmean

from judgebench.records import CUT, Call, Grade, Judgment, Mark, Preference, Reward, Verdict, Winner

# A question, a turn, and each model with its sample, in either order.
CaseKey = tuple[str | None, int, frozenset[tuple[str, int]]]
# For two answers, odds of 3 to 1.
USUAL_THRESHOLD = 0.5
_LEAST_PROBABILITY = 1e-9
_FAVOUR: dict[Winner | None, int] = {"model": 1, "opponent": -1}
_Weighted = Sequence[tuple[Judgment, float]]


def case_of(judgment: Judgment) -> CaseKey:
    return judgment.question_id, judgment.turn, frozenset(judgment.sides)


def certainty_of(chances: Mapping[str, float]) -> float:
    """Gives a verdict's certainty from 0 to 1: how narrowly numbers are spread, or else the likeliest symbol's lead."""
    if len(chances) > 1 and all(symbol.isdecimal() for symbol in chances):
        mean = sum(int(symbol) * chance for symbol, chance in chances.items())
        spread = math.sqrt(sum((int(symbol) - mean) ** 2 * chance for symbol, chance in chances.items()))
        return max(0.0, 1 - 2 * spread / (max(map(int, chances)) - min(map(int, chances))))
    first, second, *_ = *sorted(chances.values(), reverse=True), 0.0
    return first - second


def confidence(judgments: Iterable[Judgment]) -> dict[CaseKey, float]:
    """Gives one judge's confidence in each case, which is that of the case's least sure criterion."""
    parts: dict[tuple[CaseKey, str | None], list[Judgment]] = defaultdict(list)
    for judgment in judgments:
        parts[case_of(judgment), judgment.criterion].append(judgment)
    by_case: dict[CaseKey, float] = {}
    for (case, _), rows in parts.items():
        by_case[case] = min(by_case.get(case, 1.0), _verdict_confidence(rows))
    return by_case


def _verdict_confidence(rows: Sequence[Judgment]) -> float:
    """Gives the confidence in one verdict, from its orders and repeats."""
    if failed := next((row for row in rows if row.status == "failed"), None):
        # No other judge could do more with an answer that is not there.
        return float(failed.failed_stage == "generation")
    if chances := [(row.model == rows[0].model, row.probabilities) for row in rows if row.probabilities]:
        # As in the verdict itself, the orders' log-odds cancel a liking for one position.
        lean = fmean((1 if same else -1) * (_log(first) - _log(second)) for same, (first, second, _) in chances)
        return abs(math.tanh(lean / 2)) * (1 - fmean(tie for _, (_, _, tie) in chances))
    if len({_said(row) for row in rows}) > 1:
        return 0.0
    return min(1.0 if row.certainty is None else row.certainty for row in rows)


def _said(row: Judgment) -> object:
    if row.winner:
        return {"model": row.model, "opponent": row.opponent}.get(row.winner)
    return round(row.score or 0) if row.passed is None else row.passed


def _log(chance: float) -> float:
    return math.log(max(chance, _LEAST_PROBABILITY))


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


def aligned_verdicts(rows: Sequence[Judgment], like: Sequence[Judgment]) -> Sequence[Judgment]:
    """Repeats a judge's one verdict on each case to match the orders and repeats of another judge's, `like`."""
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
    """Adds up the judgments' costs. Gives None if any is unknown."""
    costs = [row.cost_usd for row in rows]
    return None if None in costs else sum(filter(None, costs))


@lru_cache(maxsize=1)
def _joined(replies: tuple[tuple[str, str | None], ...]) -> str:
    """Joins the raters' replies. It is cached, so that the criteria of one answer share one copy."""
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
        likeliest = "tie" if math.isclose(first, second) else max(ranked, key=lambda entry: entry[0])[1]
        return Preference(likeliest, (first, second, tie))
    lead = _mean(rows, lambda row: _FAVOUR.get(row.winner))
    if abs(lead) < 1e-9 or _mean(rows, lambda row: row.winner not in _FAVOUR) > 0.5:
        return Preference("tie")
    winner: Winner = "model" if lead > 0 else "opponent"
    return Preference(winner, strong=_mean(rows, lambda row: row.winner == winner and row.strong) > 0.5)
