"""Measures how reliably a case passes when it is tried several times (pass^k)."""

from collections.abc import Iterator, Mapping, Sequence
from math import comb

from judgebench.analysis.estimator import By, Estimator, Observation, grouped
from judgebench.analysis.figures import PASS_K
from judgebench.records import Estimate

# Whether each try of a case passed. None if it could not be judged.
Tries = Sequence[bool | None]


def tries_by_case(attempts: Sequence[Observation]) -> Mapping[str, Tries]:
    cases = grouped(attempts, lambda attempt: attempt.question or "")
    return {
        case: [None if result.value is None else bool(result.value) for result in case_attempts]
        for case, case_attempts in cases.items()
    }


def chance_all_pass(tries: Tries, k: int) -> float | None:
    """Gives the chance that k of the judged tries all pass, as in Yao et al. 2024. None with fewer than k."""
    judged = [passed for passed in tries if passed is not None]
    return comb(sum(judged), k) / comb(len(judged), k) if len(judged) >= k else None


def pass_k_estimates(attempts: Sequence[Observation], by: By, estimator: Estimator) -> Iterator[Estimate]:
    """Gives pass^k for each k up to the most tries of any case. It gives nothing if each case was tried once."""
    cases = tries_by_case(attempts)
    if (most := max(map(len, cases.values()), default=0)) > 1:
        for k in range(1, most + 1):
            chances = [Observation(case, chance_all_pass(tries, k)) for case, tries in cases.items()]
            yield from estimator.means(PASS_K, by | {"k": k}, chances)
