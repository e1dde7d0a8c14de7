"""The marks on which a judge and people differ, with the judge's reasons."""

from collections.abc import Iterator, Sequence

from judgebench.analysis.estimator import grouped
from judgebench.analysis.marks import apply_rubric_rules
from judgebench.analysis.raters import raters_of
from judgebench.messages import Phrases
from judgebench.records import HUMAN, Judgment, sample_name
from judgebench.report.result import Example, Measured

_MOST_LISTED = 500


def mark_examples(result: Measured) -> Iterator[Example]:
    if not any(judgment.is_mark for judgment in result.judgments):
        return
    say = Phrases(result.language)
    answers = {(answer.model, answer.question_id, answer.turn, answer.sample): answer for answer in result.answers}

    def listed(key: str, rater: str, marks: Sequence[Judgment]) -> Iterator[Example]:
        group = say(key, rater=rater) + (
            say("first_of", shown=_MOST_LISTED, total=len(marks)) if len(marks) > _MOST_LISTED else ""
        )
        for mark in marks[:_MOST_LISTED]:
            answer = answers.get((mark.model, mark.question_id or "", mark.turn, mark.sample))
            texts = [(say("question"), answer.question), (mark.model, answer.transcript)] if answer else []
            title = " · ".join(
                filter(
                    None,
                    (
                        f"{mark.question_id}: {sample_name(mark.model, mark.sample)}",
                        mark.criterion and say.name(mark.criterion),
                        "" if mark.score is None else f"{mark.score:.3g}",
                    ),
                )
            )
            yield Example(group, title, [(say("reason"), mark.reason or mark.reply or ""), *texts])

    raters = raters_of(apply_rubric_rules(result.judgments))
    people = grouped((mark for rater in raters if rater.name == HUMAN for mark in rater.marks), _item)
    for judge in (rater for rater in raters if rater.name != HUMAN):
        for key, passed in (("false_passes", True), ("false_fails", False)):
            disputed = [
                m
                for m in judge.marks
                if m.passed is passed and any(p.passed is not passed for p in people.get(_item(m), ()))
            ]
            yield from listed(key, judge.name, disputed)


def _item(mark: Judgment) -> tuple[object, ...]:
    return mark.question_id, mark.turn, mark.sides, mark.criterion
