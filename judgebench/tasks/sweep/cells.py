"""A sweep as cells: one model's observations under one setting, with its seeds pooled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from judgebench.analysis.estimator import By, Estimator, Observation, grouped
from judgebench.analysis.factors import PLAYER
from judgebench.analysis.figures import Figure
from judgebench.analysis.standings import ItemKey, paired, per_item
from judgebench.records import Estimate
from judgebench.stats.means import RATE_SCALE
from judgebench.tasks.sweep.jobs import Job

Setting = dict[str, str]
# These change the draw and not the thing measured, so their jobs are replicates.
SEEDS = ("seed", "generation.seed")


@dataclass(frozen=True)
class Cell:
    setting: Setting
    jobs: Sequence[Job]
    measure: Figure
    observations: Sequence[Observation]

    @cached_property
    def items(self) -> Mapping[ItemKey, Observation]:
        return per_item(self.observations)

    def without(self, *factors: str) -> frozenset[tuple[str, str]]:
        return frozenset(entry for entry in self.setting.items() if entry[0] not in factors)


def cells_of(jobs: Sequence[Job]) -> list[Cell]:
    found = []
    for job in jobs:
        if job.rater is None:
            continue
        setting, own = {key: value for key, value in job.varied.items() if key not in SEEDS}, job.info.get("model")
        for model, observations in job.rater.standings.items():
            if own in (None, model):
                found.append(
                    Cell(
                        setting if own else setting | {PLAYER: model},
                        [job],
                        replace(job.rater.measure, scale=job.rater.scale),
                        observations,
                    )
                )
    return [
        replace(same[0], jobs=[c.jobs[0] for c in same], observations=[o for c in same for o in c.observations])
        for same in grouped(found, lambda cell: cell.without()).values()
    ]


def levels_of(cells: Sequence[Cell]) -> dict[str, list[str]]:
    """Of each factor, in the order of the sweep."""
    entries = dict.fromkeys(entry for cell in cells for entry in cell.setting.items())
    return {factor: [level for _, level in own] for factor, own in grouped(entries, lambda entry: entry[0]).items()}


def paired_gap(pairs: Sequence[tuple[Cell, Cell]], by: By, estimator: Estimator) -> Estimate | None:
    """First less second over all the pairs of cells, with the question as the unit."""
    low, high = pairs[0][0].measure.scale or RATE_SCALE
    rows = [row for first, second in pairs for row in paired(first.items, second.items)]
    return next(estimator.differences(by | {"of": pairs[0][0].measure.name}, rows, widest=high - low), None)
