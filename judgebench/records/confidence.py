"""How sure a judge is of a case, from 0 to 1: by its probabilities, and by whether it contradicts itself."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from judgebench.records import Judgment

# A question, a turn, and each model with its sample, in either order.
CaseKey = tuple[str | None, int, frozenset[tuple[str, int]]]
# For two answers, odds of 3 to 1.
USUAL_THRESHOLD = 0.5
_LEAST_PROBABILITY = 1e-9


def case_of(judgment: Judgment) -> CaseKey:
    return judgment.question_id, judgment.turn, frozenset(judgment.sides)


def certainty_of(chances: Mapping[str, float]) -> float:
    """For numbers, how narrowly they are spread. Otherwise, the lead of the likeliest."""
    if len(chances) > 1 and all(symbol.isdecimal() for symbol in chances):
        mean = sum(int(symbol) * chance for symbol, chance in chances.items())
        spread = math.sqrt(sum((int(symbol) - mean) ** 2 * chance for symbol, chance in chances.items()))
        return max(0.0, 1 - 2 * spread / (max(map(int, chances)) - min(map(int, chances))))
    first, second, *_ = *sorted(chances.values(), reverse=True), 0.0
    return first - second


def confidence(judgments: Iterable[Judgment]) -> dict[CaseKey, float]:
    """Of one judge. A case is as sure as the least sure of its criteria."""
    parts: dict[tuple[CaseKey, str | None], list[Judgment]] = defaultdict(list)
    for judgment in judgments:
        parts[case_of(judgment), judgment.criterion].append(judgment)
    found: dict[CaseKey, float] = {}
    for (case, _), rows in parts.items():
        found[case] = min(found.get(case, 1.0), _of_one_verdict(rows))
    return found


def _of_one_verdict(rows: Sequence[Judgment]) -> float:
    """From its orders and repeats."""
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
