"""Turns votes, grades and marks into labels on items, and pairs the labels that two raters gave to one item."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from judgebench.analysis.marks import grouped_criterion
from judgebench.analysis.votes import Vote
from judgebench.records import HUMAN, Judgment, Winner
from judgebench.stats.intervals import Array

MODEL, OPPONENT, TIE = 0, 1, 2
VOTE_LABELS: dict[Winner | None, int] = {"model": MODEL, "opponent": OPPONENT, "tie": TIE, "inconsistent": TIE}


class Item(NamedTuple):
    """The thing that is labelled: an answer, a pair of answers, or one criterion of an answer."""

    question: str
    turn: int
    model: str
    opponent: str | None = None
    criterion: str | None = None
    samples: tuple[int, int] = (0, 0)


class Label(NamedTuple):
    rater: str
    # None is a failure.
    value: float | None
    category: str | None = None


Labels = Mapping[Item, Sequence[Label]]


class LabelPair(NamedTuple):
    """Two labels on the same item."""

    item: Item
    first: float | None
    second: float | None
    category: str | None
    # Krippendorff's weight: an item's m labels are worth m, however many pairs they make.
    share: float = 1.0
    # How many such pairs the item has.
    times: int = 1

    @property
    def turn(self) -> int:
        return self.item.turn

    @property
    def criterion(self) -> str | None:
        """Gives the criterion to group by. A checklist's points are one group, as each case has its own."""
        return grouped_criterion(self.item.criterion)

    @property
    def failed(self) -> bool:
        return self.first is None or self.second is None


@dataclass(frozen=True)
class Scale:
    """The classes that labels fall in."""

    classes: int
    lowest: int = 0
    step: float = 1.0
    # Distances are squared differences, rather than 0 or 1.
    ordered: bool = False
    # For votes, the classes with the two models swapped. Counting both ways makes their names irrelevant.
    mirror: tuple[int, ...] | None = None

    def class_of(self, value: float) -> int:
        return int((value - self.lowest) / self.step + 0.5)

    @property
    def distance(self) -> Array:
        apart = np.subtract.outer(np.arange(self.classes), np.arange(self.classes))
        return (apart**2 if self.ordered else apart != 0).astype(float)


WITH_TIES = Scale(3, mirror=(OPPONENT, MODEL, TIE))
WITHOUT_TIES = Scale(2, mirror=(OPPONENT, MODEL))
MARKS = Scale(2)
_MOST_GRADE_CLASSES = 11


def grade_classes(scale: tuple[float, float]) -> Scale:
    """Divides a scale of grades into at most 11 classes, so that 0 to 100 goes in steps of 10."""
    classes = min(int(scale[1] - scale[0]) + 1, _MOST_GRADE_CLASSES)
    return Scale(classes, lowest=int(scale[0]), step=(scale[1] - scale[0]) / (classes - 1), ordered=True)


def vote_labels(
    votes: Iterable[Vote], winners: Callable[[Vote], Iterable[Winner | None]] = lambda v: [v.winner]
) -> Labels:
    labels: dict[Item, list[Label]] = defaultdict(list)
    for vote in votes:
        if vote.question_id is not None:
            item = Item(vote.question_id, vote.turn, vote.model, vote.opponent, samples=vote.samples)
            labels[item] += [Label(vote.rater, VOTE_LABELS.get(winner), vote.category) for winner in winners(vote)]
    return labels


def grade_labels(grades: Iterable[Judgment]) -> Labels:
    labels = defaultdict(list)
    for grade in grades:
        if grade.question_id is not None:
            labels[Item(grade.question_id, grade.turn, grade.model, samples=(grade.sample, 0))].append(
                Label(grade.rater, grade.score, grade.category)
            )
    return labels


def mark_labels(marks: Iterable[Judgment]) -> Labels:
    labels = defaultdict(list)
    for mark in marks:
        # A check would flatter the judge's agreement.
        if mark.question_id is not None and not mark.is_check:
            item = Item(mark.question_id, mark.turn, mark.model, criterion=mark.criterion, samples=(mark.sample, 0))
            labels[item].append(Label(mark.rater, mark.passed, mark.category))
    return labels


def vote_credit(judges: float, persons: float | None) -> float:
    """Scores a judge's verdict against a vote on which a person chose a side.

    A tie or a flipped verdict earns 0.5, as a coin would.
    """
    return 0.5 if judges == TIE else float(judges == persons)


def without_ties(labels: Labels) -> Labels:
    return {item: [label for label in item_labels if label.value != TIE] for item, item_labels in labels.items()}


def majority(labels: Labels) -> Labels:
    """Gives each item's commonest label. Items where two labels share the lead are left out."""
    leaders = {}
    for item, item_labels in labels.items():
        counts = Counter(label.value for label in item_labels if label.value is not None).most_common(2)
        if counts and (len(counts) == 1 or counts[0][1] > counts[1][1]):
            leaders[item] = [Label(HUMAN, counts[0][0], item_labels[0].category)]
    return leaders


def pairs_between(first: Labels, second: Labels) -> list[LabelPair]:
    """Pairs each label of one rater with each label of the other on the same item."""
    return [
        LabelPair(item, one.value, other.value, one.category or other.category)
        for item, item_labels in first.items()
        if item in second
        for one, other in product(item_labels, second[item])
    ]


def pairs_among(people: Labels) -> list[LabelPair]:
    """Pairs the labels that different people gave to one item.

    Anonymous labels are left out, as two of them may be one person's.
    """
    pairs = []
    for item, item_labels in people.items():
        named = [label for label in item_labels if label.rater != HUMAN and label.value is not None]
        for (one, these), (other, those) in combinations_with_replacement(Counter(n.value for n in named).items(), 2):
            if times := these * (these - 1) // 2 if one == other else these * those:
                pairs.append(LabelPair(item, one, other, named[0].category, 1 / (len(named) - 1), times))
    return pairs
