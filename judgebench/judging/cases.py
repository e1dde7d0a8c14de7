"""Builds the cases to judge: single answers or pairs, each with the conversation that led to it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, count, takewhile

from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.judging.rubric.criterion import Criterion
from judgebench.messages import note, some_of, worded
from judgebench.records import CHECKLIST, SYSTEM, TIMINGS, Answer, Judgment, Message, Question, paired_samples
from judgebench.records.pooling import CaseKey

# One model's answers from turn 1 up to the turn that is judged.
Conversation = tuple[Answer, ...]
# What a prompt shows as `context`: the first of these that is filled.
PASSAGES = ("context", "retrieved_contexts", "contexts", "passages", "文脈")
# An app cannot set the criteria that it is marked by.
_NOT_MATERIAL = re.compile(rf"{'|'.join(TIMINGS)}|{CHECKLIST}|criteria|score_rubric|score\d+_description")


def as_material(extras: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """Gives the columns that came with one answer, or with each of two as `NAME_a` and `NAME_b`."""
    return {
        name + suffix: text
        for columns, suffix in zip(extras, ("_a", "_b") if len(extras) == 2 else ("",), strict=True)
        for name, text in columns.items()
        if not _NOT_MATERIAL.fullmatch(name)
    }


def as_judged(question: Question, answers: Sequence[Answer]) -> Question:
    """Gives the question as a judge or a labeller sees it.

    A column that came with the answer replaces the question's column of that kind.
    """
    extras, question = [answer.extras for answer in answers], question.at(answers[0].turn)
    if not any(extras):
        return question
    material = as_material(extras)
    if len(extras) == 2:
        material |= {name: text for name, text in extras[0].items() if name in SYSTEM and extras[1].get(name) == text}
    replaced = set(TIMINGS) & extras[0].keys() | set(PASSAGES if material.keys() & PASSAGES else ())
    return replace(question, fields={n: text for n, text in question.fields.items() if n not in replaced} | material)


def as_messages(question: Question, conversation: Sequence[Answer]) -> tuple[Message, ...]:
    """Gives a try as a chat, beginning with the system message and the fixed history that it was given."""
    turns = ((Message("user", answer.question), Message("assistant", answer.transcript)) for answer in conversation)
    return *as_judged(question, conversation[:1]).context, *(message for turn in turns for message in turn)


@dataclass(frozen=True, slots=True)
class Case:
    """One conversation to grade, or two to compare in this order. The question holds only the references to show."""

    question: Question
    sides: tuple[Conversation, ...]
    # The rubric's criteria that this call marks.
    criteria: tuple[Criterion, ...] = ()
    # The fact check of each side, where the comparison is to see them.
    checks: tuple[Judgment, ...] = ()
    # Whether the opponent is shown first.
    reversed: bool = False
    # The turn at which a simulated user failed. It leaves the turns before it unjudged too.
    abandoned_at: Answer | None = None

    @property
    def turn(self) -> int:
        return len(self.sides[0])

    @property
    def key(self) -> CaseKey:
        return self.question.id, self.turn, frozenset((side[-1].model, side[-1].sample) for side in self.sides)

    @property
    def is_pair(self) -> bool:
        return len(self.sides) == 2

    @property
    def reference(self) -> str | None:
        return self.question.reference(self.turn)

    @property
    def failed_answer(self) -> Answer | None:
        """Gives the first failed answer that keeps this case from being judged, if there is one."""
        return next((answer for side in self.sides for answer in side if answer.status == "failed"), self.abandoned_at)

    @property
    def is_for_checks(self) -> bool:
        return any(criterion.origin == "check" for criterion in self.criteria)

    @property
    def secrets(self) -> set[str]:
        """Gives the secrets that are masked in its answers."""
        return {secret for side in self.sides for a in side if a.unmasked for secret in a.unmasked.secrets}

    def with_secrets(self) -> "Case":
        """Gives the case with its answers as the model said them, with no secret masked."""
        return replace(self, sides=tuple(tuple(answer.with_secrets() for answer in side) for side in self.sides))

    def with_extras(self) -> "Case":
        """Gives the case with the columns that came with its answers added to the question."""
        return replace(self, question=as_judged(self.question, [side[-1] for side in self.sides]))

    def swapped(self) -> "Case":
        return replace(self, sides=self.sides[::-1], checks=self.checks[::-1], reversed=not self.reversed)


def conversations(answers: Sequence[Answer]) -> dict[tuple[str, int], dict[str, dict[int, Conversation]]]:
    """Gives every model's conversations up to each turn, keyed by question id and turn, then model, then sample."""
    by_turn: dict[tuple[str, int], dict[str, dict[int, Conversation]]] = defaultdict(dict)
    for answer in sorted(answers, key=lambda answer: answer.turn):
        earlier = by_turn[answer.question_id, answer.turn - 1].get(answer.model, {}).get(answer.sample, ())
        if len(earlier) == answer.turn - 1:
            by_turn[answer.question_id, answer.turn].setdefault(answer.model, {})[answer.sample] = (*earlier, answer)
    return by_turn


def single_cases(questions: Sequence[Question], answers: Sequence[Answer]) -> list[Case]:
    """Builds a case for each turn of each try of each model."""
    by_turn = conversations(answers)
    cases = []
    for question in questions:
        sides = [
            side
            for turn in _turns(question, by_turn)
            for samples in by_turn[question.id, turn].values()
            for side in samples.values()
        ]
        whole = {(side[0].model, side[0].sample): side for side in sides}
        tried = {key: question.as_tried(side) for key, side in whole.items()}
        abandoned = {key: side[-1] for key, side in whole.items() if side[-1].user_failed}
        for side in sides:
            key = side[0].model, side[0].sample
            cases.append(Case(tried[key], (side,), abandoned_at=abandoned.get(key)))
    return cases


def _turns(question: Question, by_turn: Mapping[tuple[str, int], Mapping[str, object]]) -> Iterable[int]:
    if question.open_ended:
        return takewhile(lambda turn: by_turn.get((question.id, turn)), count(1))
    return range(1, len(question.turns) + 1)


def pairings(models: Sequence[str], against: str | None) -> list[tuple[str, str]]:
    """Lists the pairs of models to compare: all of them, or each model with `against`."""
    if against is None:
        return list(combinations(models, 2))
    if against not in models:
        raise InputError(worded("against_unknown", against=against, models=some_of(models)))
    return [(model, against) for model in models if model != against]


def refuse_open_ended(questions: Sequence[Question]) -> None:
    if open_ended := [question.id for question in questions if question.open_ended]:
        raise InputError(worded("open_ended_not_paired", ids=some_of(open_ended)))


def pair_cases(
    questions: Sequence[Question], answers: Sequence[Answer], pairs: Sequence[tuple[str, str]]
) -> list[Case]:
    """Builds both orders of each pair, wherever both models answered the same wording."""
    refuse_open_ended(questions)
    by_turn = conversations(answers)
    cases, reworded = [], []
    for question in questions:
        for turn in range(1, len(question.turns) + 1):
            sides = by_turn[question.id, turn]
            for first, second in pairs:
                for one, other in paired_samples(sides.get(first, ()), sides.get(second, ())):
                    case = Case(question, (sides[first][one], sides[second][other]))
                    if [a.question for a in case.sides[0]] == [a.question for a in case.sides[1]]:
                        cases += [case, case.swapped()]
                    else:
                        reworded.append(question.id)
    if reworded:
        note("not_compared", questions=some_of(reworded))
    return cases


def _pair_key(case: Case) -> tuple[str, int, tuple[str, ...]]:
    return case.question.id, case.turn, tuple(sorted(side[-1].model for side in case.sides))


def voted_on(cases: Sequence[Case], labels: Sequence[Judgment]) -> list[Case]:
    """Keeps the pairs that people voted on, and the single answers that people labelled or that are in those pairs."""
    wanted: set[tuple[str | None, int, tuple[str, ...]]] = set()
    for label in labels:
        if label.person:
            models = tuple(sorted(filter(None, (label.model, label.opponent))))
            wanted |= {(label.question_id, label.turn, group) for group in (models, models[:1], models[1:])}
    return [case for case in cases if _pair_key(case) in wanted]


def sampled(cases: Sequence[Case], most: int | None, seed: int) -> list[Case]:
    """Draws a seeded sample that keeps the two orders of a pair together. A smaller sample is part of a larger one."""
    keys = sorted({_pair_key(case) for case in cases}, key=lambda key: content_hash([seed, key]))
    kept = set(keys[:most])
    return [case for case in cases if _pair_key(case) in kept]
