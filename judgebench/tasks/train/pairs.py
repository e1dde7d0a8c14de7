"""Turns votes into pairs of conversations, and picks the questions to hold out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from judgebench.analysis.labels import MODEL, OPPONENT, Item, Labels
from judgebench.analysis.style import Styles, answer_styles
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.judging.cases import Case, conversations
from judgebench.judging.reward_judge import Messages, conversations_of
from judgebench.messages import worded
from judgebench.models.backends.reward.settings import question_key
from judgebench.records import Answer, Question
from judgebench.stats.intervals import FEWEST_QUESTIONS


@dataclass(frozen=True)
class Pairs:
    """The pairs that were voted on, and whose answers are at hand."""

    cases: Mapping[Item, Case]

    @classmethod
    def of(cls, items: Collection[Item], answers: Sequence[Answer]) -> "Pairs":
        by_turn, cases = conversations(answers), {}
        for item in sorted(items):
            there = by_turn[item.question, item.turn]
            named = zip((item.model, item.opponent or ""), item.samples, strict=True)
            sides = tuple(side for model, sample in named if (side := there.get(model, {}).get(sample)))
            if len(sides) == 2:
                case = Case(Question(id=item.question, turns=tuple(a.question for a in sides[0])), sides)
                if not case.failed_answer:
                    cases[item] = case
        return cls(cases)

    @cached_property
    def keys(self) -> dict[Item, str]:
        """Gives each item a key made from its question's wording.

        A question that recurs under another id thus stays on one side of the split.
        """
        return {item: question_key(case.question.turns[0]) for item, case in self.cases.items()}

    @property
    def questions(self) -> set[str]:
        return set(self.keys.values())

    @property
    def styles(self) -> Styles:
        return answer_styles([side[-1] for case in self.cases.values() for side in case.sides])

    def on(self, questions: Collection[str]) -> "Pairs":
        return Pairs({item: case for item, case in self.cases.items() if self.keys[item] in questions})

    def votes(self, labels: Labels) -> Labels:
        return {item: item_labels for item, item_labels in labels.items() if item in self.cases}

    def chosen_and_rejected(self, labels: Labels) -> list[tuple[Messages, Messages]]:
        """Gives a chosen and a rejected conversation for each vote that chose a side."""
        pairs = []
        for item, case in self.cases.items():
            first, second = conversations_of(case)
            sides: dict[float | None, tuple[Messages, Messages]] = {MODEL: (first, second), OPPONENT: (second, first)}
            pairs += [sides[label.value] for label in labels.get(item, ()) if label.value in sides]
        return pairs


def held_out_questions(testable: Collection[str], seen: Collection[str], share: float, seed: int) -> set[str]:
    """Draws the questions to test on. It leaves out `seen`, which the base model was trained on."""
    unseen = sorted(set(testable).difference(seen), key=lambda key: content_hash([seed, key]))
    held_out = set(unseen[: round(share * len(testable))])
    if len(held_out) < FEWEST_QUESTIONS:
        raise InputError(worded("too_few_held_out", count=len(held_out), fewest=FEWEST_QUESTIONS))
    return held_out
