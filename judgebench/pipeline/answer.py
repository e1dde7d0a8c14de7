"""Step 2: questions to answers."""

from collections.abc import Sequence

from judgebench.pipeline.lineup import Lineup
from judgebench.pipeline.run import Run
from judgebench.records import Answer, Question


def answer(run: Run, lineup: Lineup, questions: Sequence[Question]) -> list[Answer]:
    """Every model's answers to these questions, which may be only one round of the run's."""
    asked = {question.id for question in questions}
    answers = [given for given in lineup.given if given.question_id in asked]
    if not lineup.players and lineup.baseline is None:
        return answers
    for player in lineup.players:
        user = lineup.user
        answers += user.talk_to(player, questions, run.caller) if user else player.answer(questions, run.caller)
        # The next model needs the memory.
        player.model.close()
    if lineup.user:
        lineup.user.model.close()
    return sorted(answers, key=lambda each: lineup.names.index(each.model))
