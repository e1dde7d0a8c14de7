"""Counts each model's failures by kind, and finds the kinds in which two models differ."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from judgebench.analysis.estimator import By, Estimator, Observation
from judgebench.analysis.figures import FAILURE_SHARE, KIND_RATE
from judgebench.analysis.multiplicity import adjusted
from judgebench.analysis.standings import paired, per_item, unpaired_difference
from judgebench.records import Estimate
from judgebench.tasks.explain.failures import Results
from judgebench.tasks.explain.kinds import Kind

# By model, the kind of each of its failures. None where it could not be assigned.
Assigned = Mapping[str, Sequence[Kind | None]]


def kind_estimates(
    models: Sequence[Results], assigned: Assigned, kinds: Sequence[Kind], estimator: Estimator
) -> Iterator[Estimate]:
    """Gives each kind's share of a model's failures, its rate over the tries, and how models differ in that rate."""
    gaps, judged_by = [], {results.name: results.judged_by for results in models}
    for kind in kinds:
        rates: dict[str, tuple[Estimate, list[Observation]]] = {}
        for results in models:
            by: By = {"model": results.name, "kind": kind.name}
            matches = [
                None if its_kind is None and not kind.of_a_check else its_kind == kind
                for its_kind in assigned[results.name]
            ]
            pairs = zip(results.failures, matches, strict=True)
            shares = [Observation(failure.attempt[0], is_of_kind) for failure, is_of_kind in pairs]
            yield from estimator.means(FAILURE_SHARE, by, shares)
            rows = list(_tries_with(results, matches))
            for rate in estimator.means(KIND_RATE, by, rows):
                rates[results.name] = rate, rows
                yield rate
        for earlier, later in combinations(rates, 2):
            if judged_by[earlier] == judged_by[later]:
                gaps.append(_gap(*rates[later], *rates[earlier], estimator))
    yield from adjusted(gaps)


def _tries_with(results: Results, matches: Sequence[bool | None]) -> Iterator[Observation]:
    """Says of each try whether one of its failures matches a kind. That is unknown where a part of it went unjudged."""
    pairs = list(zip(results.failures, matches, strict=True))
    has, unsorted = ({failure.attempt for failure, match in pairs if match is wanted} for wanted in (True, None))
    for attempt, is_judged in results.tries.items():
        is_known = is_judged and attempt not in unsorted
        yield Observation(results.keys.get(attempt[0], attempt[0]), attempt in has if is_known else None)


def _gap(
    rate: Estimate, rows: list[Observation], other: Estimate, others: list[Observation], estimator: Estimator
) -> Estimate:
    """Gives two models' difference in a kind's rate, paired on the cases that they share.

    Logs of two releases may share few cases or none, and then the difference is unpaired.
    """
    by: By = rate.by | {"opponent": other.by["model"], "of": KIND_RATE.name}
    shared = [row for row in paired(per_item(rows), per_item(others)) if row.value is not None]
    if 2 * len(shared) > max(rate.questions, other.questions):
        return next(estimator.differences(by, shared, widest=1))
    return replace(unpaired_difference(rate, other, by), by=by)
