"""Measures what went wrong on the way: failed calls, and answers that were cut or in the wrong language."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebench.analysis.estimator import By, Estimator, Observation, grouped
from judgebench.analysis.figures import CUT_RATE, ESCALATED_RATE, FAILURE_RATE, TRUNCATION_RATE, WRONG_LANGUAGE_RATE
from judgebench.analysis.votes import Vote
from judgebench.language import in_wrong_language
from judgebench.messages import note, some_of
from judgebench.records import CUT, Answer, Estimate, Judgment, has_marker
from judgebench.records.pooling import case_of


def answer_health(answers: Sequence[Answer], estimator: Estimator) -> Iterator[Estimate]:
    """Gives each model's rates of failed answers, answers in the wrong language and truncated answers."""
    if with_markers := [f"{a.model}: {a.question_id}" for a in answers if a.text and has_marker(a.visible_text)]:
        note("markers_kept", count=len(with_markers), answers=some_of(with_markers))
    yield from _user_failure_rates(answers, estimator)
    asked = [answer for answer in answers if not answer.user_failed]
    for model, model_answers in grouped(asked, lambda answer: answer.model).items():
        failures = [Observation(answer.question_id, answer.status == "failed") for answer in model_answers]
        yield from _failure_rate({"model": model, "stage": "generation"}, failures, estimator)
        first_turns = {answer.question_id: answer.question for answer in model_answers if answer.turn == 1}
        wrong_language = [
            Observation(
                a.question_id,
                in_wrong_language(a.visible_text, a.question, first_turns.get(a.question_id, ""))
                if a.status == "ok"
                else None,
            )
            for a in model_answers
        ]
        yield from estimator.means(WRONG_LANGUAGE_RATE, {"model": model}, wrong_language)
        # Imported answers need not say whether they were cut.
        reports_truncation = any(answer.truncated for answer in model_answers)
        cut = [
            Observation(answer.question_id, answer.truncated)
            for answer in model_answers
            if answer.sent or reports_truncation
        ]
        yield from estimator.means(TRUNCATION_RATE, {"model": model}, cut)


def _user_failure_rates(answers: Sequence[Answer], estimator: Estimator) -> Iterator[Estimate]:
    """Gives, for each simulated user, the share of its conversations in which it failed."""
    for user, user_answers in grouped(answers, lambda answer: answer.user_model).items():
        if user:
            tries = grouped(user_answers, lambda answer: (answer.model, answer.question_id, answer.sample)).values()
            failures = [Observation(turns[0].question_id, any(a.user_failed for a in turns)) for turns in tries]
            yield from _failure_rate({"model": user, "stage": "simulation"}, failures, estimator)


def judging_health(
    grades: Sequence[Judgment], votes: Sequence[Vote], by: By, estimator: Estimator
) -> Iterator[Estimate]:
    """Gives the judge's failure rate for each model, over the answers or pairs that reached the judge."""
    failures = defaultdict(list)
    for grade in grades:
        if grade.failed_stage != "generation":
            failures[grade.model].append(Observation(grade.question_id, grade.status == "failed"))
    for vote in votes:
        if vote.failed_stage != "generation":
            for model in (vote.model, vote.opponent):
                failures[model].append(vote.observe(vote.winner is None))
    for model, model_failures in failures.items():
        yield from _failure_rate({"model": model, "stage": "judging"} | by, model_failures, estimator)


def escalated_rate(judgments: Sequence[Judgment], by: By, estimator: Estimator) -> Iterator[Estimate]:
    """Gives the share of answers or pairs that a cascade escalated, counting each once."""
    cases = {case_of(j): j for j in judgments if j.escalations is not None and j.failed_stage != "generation"}
    return estimator.means(
        ESCALATED_RATE, by, [Observation(j.question_id, bool(j.escalations)) for j in cases.values()]
    )


def cut_rate(judgments: Sequence[Judgment], by: By, estimator: Estimator) -> Iterator[Estimate]:
    """Gives the share of verdicts for which the judge read only a part, or nothing if no text was cut."""
    cut = [Observation(j.question_id, CUT in j.sent) for j in judgments if j.status == "ok"]
    return estimator.means(CUT_RATE, by, cut if any(observation.value for observation in cut) else [])


def call_failures(judgments: Sequence[Judgment], by: By, estimator: Estimator) -> Iterator[Estimate]:
    """Gives the failure rate over all of a judge's calls, whatever model they concern."""
    failures = [Observation(judgment.question_id, judgment.status == "failed") for judgment in judgments]
    return _failure_rate({"stage": "judging"} | by, failures, estimator)


def _failure_rate(by: By, failures: Sequence[Observation], estimator: Estimator) -> Iterator[Estimate]:
    for estimate in estimator.means(FAILURE_RATE, by, failures):
        yield replace(estimate, failed=round(estimate.value * estimate.n))
