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
            # A share is of all the failures, as those that got no kind are a row of the same table.
            pairs = zip(results.failures, assigned[results.name], strict=True)
            shares = [Observation(failure.attempt[0], its_kind == kind) for failure, its_kind in pairs]
            yield from estimator.means(FAILURE_SHARE, by, shares)
            rows = list(_tries_with(kind, results, assigned[results.name]))
            for rate in estimator.means(KIND_RATE, by, rows):
                rates[results.name] = rate, rows
                yield rate
        for earlier, later in combinations(rates, 2):
            if judged_by[earlier] == judged_by[later]:
                gaps.append(_gap(*rates[later], *rates[earlier], estimator))
    yield from adjusted(gaps)


def _tries_with(kind: Kind, results: Results, kinds: Sequence[Kind | None]) -> Iterator[Observation]:
    """Says of each try whether it has a failure of this kind. That is unknown where a part of it went unjudged."""
    pairs = list(zip(results.failures, kinds, strict=True))
    has, unsorted = ({failure.attempt for failure, its_kind in pairs if its_kind == wanted} for wanted in (kind, None))
    for attempt, is_judged in results.tries.items():
        is_known = is_judged and (kind.found_by_check or attempt not in unsorted)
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
