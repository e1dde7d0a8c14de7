"""Picks the cases that a report leads with: those that fail a gate, and the marks on which people disagree."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from judgebench.analysis.account import CaseResult, Scope, account, criterion_and_reason
from judgebench.analysis.estimator import grouped
from judgebench.analysis.marks import apply_rubric_rules
from judgebench.analysis.raters import raters_of
from judgebench.messages import Phrases
from judgebench.records import HUMAN, Answer, Judgment, sample_name
from judgebench.report.result import Example, Measured, RunResult

# junit.xml has them all.
_MOST_LISTED = 300
_MOST_DISAGREEMENTS = 500


def outcomes_shown(result: RunResult, marks: Sequence[Judgment]) -> list[tuple[CaseResult, bool | None]]:
    """Lists the cases that have marks, each with whether it passed.

    Under a gate, a case that `max_turns` cut short has not passed.
    """
    cases = account(marks, result.scope if result.info.gate else Scope())
    return [(case, {"passed": True, "failed": False}.get(case.state)) for case in cases if case.verdicts]


def case_name(case: CaseResult, with_model: bool) -> str:
    name = sample_name(case.question_id, case.sample)
    return f"{case.model}: {name}" if with_model else name


def reasons_for(case: CaseResult, say: Phrases) -> list[str]:
    if case.state == "left_out":
        return [say("case_left_out")]
    by_people = dict.fromkeys(say("fault_by_person", fault=criterion_and_reason(fault)) for fault in case.faults)
    lines = [*(f"× {line}" for line in [*case.unmet, *by_people]), *case.errors]
    return lines or [say("case_absent")] * (case.state == "unjudged")


def _mean_grade(case: CaseResult) -> float | None:
    grades = [verdict.score for verdict in case.verdicts if verdict.kind == "grade" and verdict.score is not None]
    return fmean(grades) if grades else None


def gate_examples(
    cases: Sequence[CaseResult], answers: Sequence[Answer], min_score: float | None, say: Phrases
) -> list[Example]:
    """Lists the cases behind a gate's result.

    Critical cases come first, then those that failed or are under the floor, then those that were not judged.
    """
    conversations = grouped(answers, lambda answer: (answer.model, answer.question_id, answer.sample))
    several = len({case.model for case in cases}) > 1

    def is_low(case: CaseResult) -> bool:
        return min_score is not None and (grade := _mean_grade(case)) is not None and grade < min_score

    def example(case: CaseResult) -> Example:
        badges = [("critical", say("badge_critical"))] * case.critical
        badges += [("unmet", say("badge_low"))] * is_low(case)
        badges += [("unmet", say("badge_failed"))] * (case.state == "failed")
        badges += [("unjudged", say("badge_unjudged"))] * (case.state in ("unjudged", "left_out"))
        grades = [f"{j.score:g}: {j.reply or ''}" for j in case.verdicts if j.kind == "grade" and j.score is not None]
        texts = [(say("gate_reasons"), "\n".join([*reasons_for(case, say), *grades]))]
        for answer in conversations.get((case.model, case.question_id, case.sample), ()):
            texts += [(say("question"), answer.question), (say("gate_answer"), answer.error or answer.transcript)]
        return Example(group, case_name(case, several), texts, tags=tuple(text for _, text in badges), badges=badges)

    listed = [
        c for c in cases if c.state in ("failed", "unjudged") or is_low(c) or (c.critical and c.state != "passed")
    ]
    listed.sort(key=lambda case: (not case.critical, case.state == "unjudged", _mean_grade(case) or 0))
    group = say("gate_cases") + say("compare_first", shown=_MOST_LISTED) * (len(listed) > _MOST_LISTED)
    return [example(case) for case in listed[:_MOST_LISTED]]


def mark_examples(result: Measured) -> Iterator[Example]:
    if not any(judgment.is_mark for judgment in result.judgments):
        return
    say = Phrases(result.language)
    answers = {(answer.model, answer.question_id, answer.turn, answer.sample): answer for answer in result.answers}

    def listed(key: str, rater: str, marks: Sequence[Judgment]) -> Iterator[Example]:
        group = say(key, rater=rater) + (
            say("first_of", shown=_MOST_DISAGREEMENTS, total=len(marks)) if len(marks) > _MOST_DISAGREEMENTS else ""
        )
        for mark in marks[:_MOST_DISAGREEMENTS]:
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
