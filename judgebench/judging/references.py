"""Chooses which reference answers the judge is shown, and has it write those that are missing."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from judgebench.answering.player import Player
from judgebench.errors import InputError
from judgebench.judging.cases import Case
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import note, some_of, worded
from judgebench.models.caller import Caller
from judgebench.models.loop import together
from judgebench.records import Answer, Question


def _lacking(questions: Sequence[Question]) -> list[str]:
    return [
        worded("question_and_turn", id=question.id, turn=turn)
        for question in questions
        for turn in range(1, len(question.turns) + 1)
        if question.reference(turn) is None
    ]


def select_references(
    questions: Sequence[Question], settings: JudgeSettings, categories: Collection[str]
) -> list[Question]:
    """Removes from the questions the references that are not to be shown, and notes the turns that lack one."""
    mode = settings.mode_class
    if mode.references == "required":
        if settings.references == "never":
            raise InputError(worded("mode_needs_references", name=mode.name))
        if lacking := _lacking(questions):
            note("own_reference", questions=some_of(lacking))
        return list(questions)
    if settings.references == "always":
        if lacking := _lacking(questions):
            raise InputError(worded("references_lacking", lacking=some_of(lacking)))
        return list(questions)

    def wants_reference(question: Question) -> bool:
        if settings.references == "never":
            return False
        if mode.references == "any" or settings.checks_facts_first:
            return any(question.references)
        return question.category.lower() in categories if question.category else any(question.references)

    if lacking := _lacking([question for question in questions if wants_reference(question)]):
        note("no_reference", questions=some_of(lacking))
    return [question if wants_reference(question) else replace(question, references=()) for question in questions]


async def with_own_references(cases: Sequence[Case], solver: Player, caller: Caller) -> tuple[list[Case], list[Answer]]:
    """Fills each missing reference with the judge's own answer to the question alone. Also gives those answers."""
    unsolved = {case.question.id: case.question for case in cases if case.reference is None and not case.failed_answer}
    solutions = await together(solver.answer(question, caller) for question in unsolved.values())
    answers = [answer for turns in solutions for answer in turns]
    written = {(answer.question_id, answer.turn): answer.visible_text or None for answer in answers}

    def solved(question: Question) -> Question:
        turns = range(1, len(question.turns) + 1)
        return replace(
            question, references=tuple(question.reference(n) or written.get((question.id, n)) for n in turns)
        )

    return [replace(case, question=solved(case.question)) for case in cases], answers
