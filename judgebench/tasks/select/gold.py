"""Turns people's labels into the answer key that candidates are scored by, and picks the labels to use."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from judgebench.analysis.labels import Item, Labels, grade_classes, vote_credit, without_ties
from judgebench.analysis.marks import apply_rubric_rules
from judgebench.analysis.raters import Rater, raters_of
from judgebench.data.judgments.mark_rows import fit_marks
from judgebench.errors import InputError
from judgebench.messages import note, some_of, worded
from judgebench.records import Judgment
from judgebench.records.pooling import CaseKey
from judgebench.stats.intervals import Array
from judgebench.tasks.select.candidates import Candidate

Of = Literal["marks", "grades", "votes"]
_LABELS: dict[Of, Callable[[Rater], Labels]] = {
    "marks": lambda rater: rater.mark_labels,
    "grades": lambda rater: rater.grade_labels,
    "votes": lambda rater: rater.vote_labels,
}
FEWEST_LABELLED = 10


@dataclass(frozen=True)
class AnswerKey:
    """People's labels of one kind, as the answer key for candidates."""

    of: Of
    # In a fixed order, which every array follows.
    labels: Mapping[Item, Sequence[float]]
    scale: tuple[float, float]

    def keeping(self, items: Collection[Item]) -> "AnswerKey":
        return replace(self, labels={item: values for item, values in self.labels.items() if item in items})

    def on(self, questions: Collection[str]) -> "AnswerKey":
        return self.keeping({item for item in self.labels if item.question in questions})

    @cached_property
    def questions(self) -> list[str]:
        return sorted({item.question for item in self.labels})

    @cached_property
    def question(self) -> NDArray[np.intp]:
        """Gives each item's question, as an index into `questions`."""
        return np.searchsorted(self.questions, [item.question for item in self.labels])

    @cached_property
    def counts(self) -> Array:
        """Gives the number of labels on each item."""
        return np.array([len(values) for values in self.labels.values()], dtype=float)

    def verdicts(self, rater: Rater) -> dict[Item, float | None]:
        """Gives the rater's verdict on each labelled item. None is a failure."""
        return {
            item: labels[0].value for item, labels in _LABELS[self.of](rater).items() if labels and item in self.labels
        }

    def credit(self, rater: Rater) -> Array:
        """Gives, for each item, the share of its labels that the verdict matches. A failure matches none."""
        verdicts = self.verdicts(rater)
        return np.array([self._credit(verdicts.get(item), labels) for item, labels in self.labels.items()])

    def failed(self, rater: Rater) -> NDArray[np.bool_]:
        """Says of each item whether the rater has no usable verdict on it."""
        verdicts = self.verdicts(rater)
        return np.array([verdicts.get(item) is None for item in self.labels])

    def mean(self, credit: Array) -> float:
        return float(np.average(credit, weights=self.counts))

    @cached_property
    def chance(self) -> float:
        """Gives the agreement that needs no reading: that of a coin, or of always giving the commonest label."""
        if self.of == "votes":
            return 0.5
        all_labels = [label for values in self.labels.values() for label in values]
        return max(self._credit(label, all_labels) for label in set(all_labels))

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


def golds(people: Sequence[Rater]) -> Iterator[AnswerKey]:
    """Yields each way to read these people's labels: as marks, grades or votes.

    A tie is left out, as it says nothing for or against a verdict.
    """
    for of, labels_of in _LABELS.items():
        for group in sorted(people, key=lambda group: not group.compares):
            labels = without_ties(labels_of(group)) if of == "votes" else labels_of(group)
            values = {item: [e.value for e in labels[item] if e.value is not None] for item in sorted(labels, key=repr)}
            if values := {item: item_values for item, item_values in values.items() if item_values}:
                yield AnswerKey(of, values, group.scale)


def gold_for(candidates: Sequence[Candidate], labels: Sequence[Judgment]) -> AnswerKey:
    """Picks the reading of the labels that the most candidates can be scored by."""
    verdicts = [judgment for candidate in candidates for judgment in candidate.judgments]
    people = [j for j in apply_rubric_rules(fit_marks([*verdicts, *labels])) if j.person]
    readings = [(sum(bool(gold.verdicts(c.rater)) for c in candidates), gold) for gold in golds(raters_of(people))]
    scored, gold = max(readings, key=lambda reading: reading[0], default=(0, None))
    if not scored or gold is None:
        raise InputError(worded("no_candidate_scored"))
    return gold


def on_shared_items(
    candidates: Sequence[Candidate], gold: AnswerKey, set_aside: Collection[str] = ()
) -> tuple[list[Candidate], AnswerKey]:
    """Keeps the labelled items that every candidate judged, and drops the candidates that judged none."""
    gold = gold.on(set(gold.questions).difference(set_aside))
    judged = {candidate.name: gold.verdicts(candidate.rater).keys() for candidate in candidates}
    if idle := [name for name, items in judged.items() if not items]:
        note("candidates_unscored", names=some_of(idle))
    shared = gold.keeping(set(gold.labels).intersection(*filter(None, judged.values())))
    if lost := int(gold.counts.sum() - shared.counts.sum()):
        note("labels_not_shared", count=lost, name=min((n for n in judged if judged[n]), key=lambda n: len(judged[n])))
    require_enough(len(shared.questions))
    return [candidate for candidate in candidates if judged[candidate.name]], shared


def require_enough(questions: int) -> None:
    if questions < FEWEST_LABELLED:
        raise InputError(worded("too_few_labels_to_select", fewest_labelled=FEWEST_LABELLED, questions=questions))


def priced(candidates: Sequence[Candidate], costs: Mapping[str, float]) -> list[Candidate]:
    """Gives the candidates the costs that the user set, by the candidate's name or its model's."""
    known = {name for c in candidates for name in (c.name, c.recipe.models[0]["label"])}
    if unknown := costs.keys() - known:
        raise InputError(worded("costs_of_unknown", unknown=some_of(unknown), known=some_of(sorted(known), 20)))
    return [replace(c, given_cost=costs.get(c.name, costs.get(c.recipe.models[0]["label"]))) for c in candidates]
