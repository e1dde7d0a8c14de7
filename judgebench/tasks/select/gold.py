"""People's labels as the key that candidates are scored by."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from judgebench.analysis.labels import Item, Labels, grade_classes, vote_credit, without_ties
from judgebench.analysis.raters import Rater
from judgebench.records.confidence import CaseKey
from judgebench.stats.intervals import Array

Of = Literal["marks", "grades", "votes"]
_LABELS: dict[Of, Callable[[Rater], Labels]] = {
    "marks": lambda rater: rater.mark_labels,
    "grades": lambda rater: rater.grade_labels,
    "votes": lambda rater: rater.vote_labels,
}


@dataclass(frozen=True)
class Gold:
    of: Of
    # In a fixed order, which every array follows.
    labels: Mapping[Item, Sequence[float]]
    scale: tuple[float, float]

    def keeping(self, items: Collection[Item]) -> "Gold":
        return replace(self, labels={item: own for item, own in self.labels.items() if item in items})

    def on(self, questions: Collection[str]) -> "Gold":
        return self.keeping({item for item in self.labels if item.question in questions})

    @cached_property
    def questions(self) -> list[str]:
        return sorted({item.question for item in self.labels})

    @cached_property
    def question(self) -> NDArray[np.intp]:
        return np.searchsorted(self.questions, [item.question for item in self.labels])

    @cached_property
    def counts(self) -> Array:
        return np.array([len(own) for own in self.labels.values()], dtype=float)

    def verdicts(self, rater: Rater) -> dict[Item, float | None]:
        """On the labelled items. None is a failure."""
        return {item: own[0].value for item, own in _LABELS[self.of](rater).items() if own and item in self.labels}

    def credit(self, rater: Rater) -> Array:
        """For each item, the share of its labels that the verdict matches. A failure matches none."""
        verdicts = self.verdicts(rater)
        return np.array([self._credit(verdicts.get(item), own) for item, own in self.labels.items()])

    def failed(self, rater: Rater) -> NDArray[np.bool_]:
        """For each item, whether the rater has no usable verdict."""
        verdicts = self.verdicts(rater)
        return np.array([verdicts.get(item) is None for item in self.labels])

    def mean(self, credit: Array) -> float:
        return float(np.average(credit, weights=self.counts))

    @cached_property
    def chance(self) -> float:
        """What a judge reaches without reading: by a coin, or by always giving the commonest label."""
        if self.of == "votes":
            return 0.5
        given = [label for own in self.labels.values() for label in own]
        return max(self._credit(label, given) for label in set(given))

    def _credit(self, verdict: float | None, labels: Sequence[float]) -> float:
        if verdict is None:
            return 0.0
        if self.of == "votes":
            return fmean([vote_credit(verdict, label) for label in labels])
        class_of = grade_classes(self.scale).class_of if self.of == "grades" else bool
        return fmean([class_of(verdict) == class_of(label) for label in labels])


def case_of_item(item: Item) -> CaseKey:
    sides = zip(filter(None, (item.model, item.opponent)), item.samples, strict=False)
    return item.question, item.turn, frozenset(sides)


def golds(people: Sequence[Rater]) -> Iterator[Gold]:
    """Each way to read these people's labels. A tie is left out, as it says nothing for or against a verdict."""
    for of, labels_of in _LABELS.items():
        for group in sorted(people, key=lambda group: not group.compares):
            labels = without_ties(labels_of(group)) if of == "votes" else labels_of(group)
            values = {item: [e.value for e in labels[item] if e.value is not None] for item in sorted(labels, key=repr)}
            if values := {item: own for item, own in values.items() if own}:
                yield Gold(of, values, group.scale)
