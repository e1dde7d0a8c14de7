"""Step 2: questions to answers. Each question is one coroutine, which a later step can carry on."""

from collections.abc import Callable, Coroutine, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from judgebench.analysis.estimator import grouped
from judgebench.answering.player import Player
from judgebench.messages import note
from judgebench.models.loop import Result, together
from judgebench.models.turns import case_number
from judgebench.pipeline.lineup import Lineup
from judgebench.pipeline.run import Run
from judgebench.records import Answer, Question


def answer(run: Run, lineup: Lineup, questions: Sequence[Question]) -> list[Answer]:
    """Gives every model's answers to these questions, with nothing judged meanwhile."""
    by_case = for_each_case(run, lineup, questions, lambda question: play(run, lineup, lineup.players, question))
    return all_answers(lineup, questions, [answer for answers in by_case for answer in answers])


async def play(run: Run, lineup: Lineup, players: Sequence[Player], question: Question) -> list[Answer]:
    """Gives these players' whole conversations on one question."""
    user = lineup.user if question.goal else None
    tries = (
        user.talk_to(player, question, run.caller) if user else player.answer(question, run.caller)
        for player in players
    )
    return [answer for answers in await together(tries) for answer in answers]


def for_each_case(
    run: Run, lineup: Lineup, questions: Sequence[Question], work: Callable[[Question], Coroutine[Any, Any, Result]]
) -> list[Result]:
    """Runs the work on all the questions side by side, with the earlier ones first in every queue."""
    if not lineup.players:
        return []
    speakers = [player.model for player in lineup.players]
    if lineup.user:
        speakers.append(lineup.user.model)
        run.caller.guests.add(lineup.user.model)
    if lineup.calls_an_app:
        for model in run.spending.models:
            model.backend.get_ready()
    # Paid answers could use up a budget before any is judged. A provider's batch, though, needs every case at once.
    paced = not all(model.meter.is_free for model in speakers) and not run.spending.has_batches

    async def one_case(number: int, question: Question) -> Result:
        case_number.set(number)
        with run.spending.budget.one_case() if paced and run.settings.overlap else nullcontext():
            return await work(question)

    results = run.caller.wait(together(one_case(*numbered) for numbered in enumerate(questions)))
    for model in speakers:
        model.close()
    return results


def all_answers(lineup: Lineup, questions: Sequence[Question], new: Sequence[Answer]) -> list[Answer]:
    """Adds the answers that the run was given, puts them in the order of the models, and notes what is missing."""
    asked, by_model = {question.id for question in questions}, grouped(new, lambda answer: answer.model)
    seen = {answer.model for answer in new if answer.steps is not None}.intersection(lineup.unproven_steps)
    new = [replace(a, steps=()) if a.model in seen and a.steps is None and a.status == "ok" else a for a in new]
    for name in lineup.unproven_steps:
        if name not in seen and any(answer.status == "ok" for answer in by_model.get(name, ())):
            note("steps_path_never_matched", model=name)
    for player in lineup.players:
        player.note_what_is_missing(questions, by_model.get(player.name, ()))
        if lineup.user:
            lineup.user.note_how_they_ended(player.name, by_model.get(player.name, ()))
    supplied = [answer for answer in lineup.given if answer.question_id in asked]
    if not lineup.players and lineup.baseline is None:
        return supplied
    return sorted([*supplied, *new], key=lambda answer: lineup.names.index(answer.model))


def without_secrets(answers: Sequence[Answer]) -> list[Answer]:
    """Drops what only the checks may see."""
    return [replace(answer, unmasked=None) if answer.unmasked else answer for answer in answers]
