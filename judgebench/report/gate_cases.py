"""The cases that keep a gate from passing, with the reasons."""

from collections.abc import Sequence
from statistics import fmean

from judgebench.analysis.account import CaseResult, Scope, account
from judgebench.analysis.estimator import grouped
from judgebench.messages import Phrases
from judgebench.records import Answer, Judgment, sample_name
from judgebench.report.result import Example, RunResult

# junit.xml has them all.
_MOST_LISTED = 300


def outcomes_shown(result: RunResult, marks: Sequence[Judgment]) -> list[tuple[CaseResult, bool | None]]:
    """The account's cases that have marks. Under a gate, one that `max_turns` cut short has not passed."""
    cases = account(marks, result.scope if result.info.gate else Scope())
    return [(case, {"passed": True, "failed": False}.get(case.state)) for case in cases if case.verdicts]


def case_name(case: CaseResult, with_model: bool) -> str:
    name = sample_name(case.question_id, case.sample)
    return f"{case.model}: {name}" if with_model else name


def reasons_for(case: CaseResult, say: Phrases) -> list[str]:
    if case.state == "left_out":
        return [say("case_left_out")]
    lines = [*(f"× {line}" for line in case.unmet), *case.errors]
    return lines or [say("case_absent")] * (case.state == "unjudged")


def _mean_grade(case: CaseResult) -> float | None:
    grades = [verdict.score for verdict in case.verdicts if verdict.kind == "grade" and verdict.score is not None]
    return fmean(grades) if grades else None


def gate_examples(
    cases: Sequence[CaseResult], answers: Sequence[Answer], min_score: float | None, say: Phrases
) -> list[Example]:
    """Critical cases first, then those that failed or are graded under the floor, then those that were not judged."""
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
