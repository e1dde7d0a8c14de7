"""Step 2: questions to answers."""

from collections.abc import Sequence

from judgebench.pipeline.lineup import Lineup
from judgebench.pipeline.overlap.schedule import work_ahead
from judgebench.pipeline.prepare import Plan
from judgebench.pipeline.run import Run
from judgebench.records import Answer, Question


def answer(run: Run, lineup: Lineup, questions: Sequence[Question], plan: Plan | None = None) -> list[Answer]:
    """Every model's answers to these questions, which may be only one round of the run's.

    The judge of a `plan` makes its calls meanwhile.
    """
    asked = {question.id for question in questions}
    answers = [given for given in lineup.given if given.question_id in asked]
    if not lineup.players and lineup.baseline is None:
        return answers
    if run.settings.overlap:
        work_ahead(run.caller, lineup, questions, plan)
    for player in lineup.players:
        user = lineup.user
        answers += user.talk_to(player, questions, run.caller) if user else player.answer(questions, run.caller)
        # The next model needs the memory.
        player.model.close()
    if lineup.user:
        lineup.user.model.close()
    return sorted(answers, key=lambda each: lineup.names.index(each.model))
