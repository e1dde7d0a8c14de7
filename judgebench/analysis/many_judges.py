"""Overall agreement between every two of many judges, from arrays that are built once for each judge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from judgebench.analysis.agreement import chance_corrected
from judgebench.analysis.estimator import By, to_estimate
from judgebench.analysis.figures import AGREEMENT
from judgebench.analysis.labels import Labels, Scale
from judgebench.analysis.raters import Rater
from judgebench.records import Estimate
from judgebench.stats.intervals import RATE_SCALE, Array
from judgebench.stats.means import QuestionTotals, mean_interval


def overall_agreement(
    judges: Sequence[Rater], labels: Sequence[Labels], scale: Scale, of: By, seed: int
) -> Iterator[Estimate]:
    # By question, so that each question's items are one slice.
    order = sorted({item for own in labels for item in own}, key=lambda item: item.question)
    places = {item: place for place, item in enumerate(order)}
    _, starts = np.unique([item.question for item in order], return_index=True)

    def tally(own: Labels) -> Array:
        """For each item, the labels in each class. The last class is failure."""
        counts = np.zeros((len(order), scale.classes + 1))
        for item, given in own.items():
            for label in given:
                counts[places[item], -1 if label.value is None else scale.class_of(label.value)] += 1
        return counts

    tallies = [(judge, tally(own)) for judge, own in zip(judges, labels, strict=True) if own]
    for (first, these), (second, those) in combinations(tallies, 2):
        whole = np.add.reduceat(these[:, :, None] * those[:, None, :], starts)
        tables = whole[:, :-1, :-1]
        tables = tables[tables.any(axis=(1, 2))]
        if n := int(tables.sum()):
            by, failed = first.by | {"other": second.name, "other_mode": second.mode} | of, int(whole.sum()) - n
            agreed = np.trace(tables, axis1=1, axis2=2)
            totals = QuestionTotals(agreed, tables.sum(axis=(1, 2)), np.ones(len(tables)))
            bounds = (agreed.sum() / (n + failed), (agreed.sum() + failed) / (n + failed)) if failed else None
            rate = to_estimate(AGREEMENT, by, mean_interval(totals, RATE_SCALE), n, failed, bounds)
            yield replace(rate, chance=1 / scale.classes)
            yield from chance_corrected(np.stack([tables, tables]), scale, by, seed, n, failed)
