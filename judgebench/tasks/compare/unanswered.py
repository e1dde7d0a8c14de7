"""Counts a turn that a release failed to answer as the worst result that the turn could have had."""

from dataclasses import replace

from judgebench.analysis.raters import Rater
from judgebench.records import Failure, Grade, Judgment, Mark, Preference, Reward, Verdict
from judgebench.tasks.compare.matching import Match
from judgebench.tasks.compare.sides import Side

# A question, a sample and a turn.
Turn = tuple[str, int, int]


def unanswered_turns(side: Side, model: str) -> set[Turn]:
    """Gives the turns that have no answer by the model's own fault, and not by a simulated user's."""
    answers = [answer for answer in side.answers if answer.model == model]
    not_its_fault = {(answer.question_id, answer.sample) for answer in answers if answer.user_failed}
    failed = {(answer.question_id, answer.sample, answer.turn) for answer in answers if answer.status == "failed"}
    # An answer that the user's file lacks has a failed verdict, and no row of its own.
    failed |= {
        (verdict.question_id or "", sample, verdict.turn)
        for verdict in side.rater.judgments
        for name, sample in verdict.sides
        if name == model and verdict.failed_stage == "generation"
    } - {(answer.question_id, answer.sample, answer.turn) for answer in answers}
    return {turn for turn in failed if turn[:2] not in not_its_fault}


def with_absent_answers(match: Match) -> Match:
    """Gives the later run a failed verdict for each turn that it was asked, but has no answer or verdict for."""
    names, after = dict([*match.opponents, *match.models]), match.after
    judged = {(j.question_id, j.turn, frozenset(name for name, _ in j.sides)) for j in after.rater.judgments}
    earlier = (
        j.on(model=names[j.model], opponent=j.opponent and names[j.opponent])
        for j in match.before.rater.judgments
        if j.question_id in after.info.unanswered and all(name in names for name, _ in j.sides)
    )
    absent = [
        replace(j, verdict=Failure(None, "generation"))
        for j in earlier
        if (j.question_id, j.turn, frozenset(name for name, _ in j.sides)) not in judged
    ]
    return replace(match, after=_with_verdicts(after, [*after.rater.judgments, *absent])) if absent else match


def with_unanswered_as_worst(match: Match, names: tuple[str, str]) -> Match:
    """Gives the match with the worst verdict on each turn that the model failed to answer, in either run."""
    sides = match.before, match.after
    # Rewards have no scale, so the lowest that was seen stands in for its end.
    lowest = min((j.score for side in sides for j in side.rater.judgments if j.score is not None), default=0.0)
    before, after = (_with_worst_verdicts(side, name, lowest) for side, name in zip(sides, names, strict=True))
    return replace(match, before=before, after=after)


def _with_worst_verdicts(side: Side, model: str, lowest_reward: float) -> Side:
    if not (turns := unanswered_turns(side, model)):
        return side

    def worst(verdict: Judgment) -> Verdict:
        if verdict.kind == "preference":
            return Preference("opponent" if verdict.model == model else "model")
        if verdict.kind == "reward":
            return Reward(lowest_reward)
        return Mark(False) if verdict.is_mark else Grade(side.rater.scale[0])

    def is_unanswered(j: Judgment) -> bool:
        return any(name == model and (j.question_id, sample, j.turn) in turns for name, sample in j.sides)

    return _with_verdicts(side, [replace(j, verdict=worst(j)) if is_unanswered(j) else j for j in side.rater.judgments])


def _with_verdicts(side: Side, verdicts: list[Judgment]) -> Side:
    return replace(side, rater=Rater(side.rater.name, side.rater.mode, verdicts))
