"""Step 3: answers to judgments."""

from collections.abc import Iterator, Sequence
from itertools import product

from judgebench.analysis.account import Scope
from judgebench.analysis.estimator import grouped
from judgebench.data.judgments.mark_rows import fit_marks
from judgebench.data.labelling.stale_labels import without_stale_labels
from judgebench.errors import InputError
from judgebench.judging.cases import Case, pair_cases, sampled, single_cases, voted_on
from judgebench.messages import worded
from judgebench.models.budget import BudgetError
from judgebench.models.caller import Caller
from judgebench.pipeline.gate import critical_ids
from judgebench.pipeline.prepare import Plan
from judgebench.pipeline.run import Run
from judgebench.records import Answer, Judgment
from judgebench.report.result import Evidence


def judge(run: Run, plan: Plan, answers: Sequence[Answer]) -> Evidence:
    """The judge's verdicts on these answers, with people's labels on them."""
    return evidence_of(run, plan, answers, verdicts_on(run, plan, cases_of(run, plan, answers)))


def verdicts_on(run: Run, plan: Plan, cases: Sequence[Case]) -> list[Judgment]:
    caller = run.caller
    prices = [run.spending.price_of(each.model) for each in plan.judge.judges]
    if isinstance(caller.stopped_by, BudgetError) and all(price.of(1, 1) == 0 for price in prices):
        # A judge that costs nothing still judges the answers that the budget bought.
        caller = Caller(caller.show_progress)
    return plan.judge.rate(cases, caller)


def _counts_absent_answers(run: Run, plan: Plan) -> bool:
    """A gate counts what has no answer, and so does a share of the user's own cases. Other figures leave it out."""
    return run.settings.gate.is_set or (plan.judge.mode.kind == "mark" and plan.workload.benchmark is None)


def _labels(plan: Plan, answers: Sequence[Answer]) -> list[Judgment]:
    return without_stale_labels(plan.votes.judgments, answers, plan.votes.answers)


def evidence_of(run: Run, plan: Plan, answers: Sequence[Answer], verdicts: Sequence[Judgment]) -> Evidence:
    if not verdicts:
        raise InputError(worded("nothing_to_judge"))
    # In a race, a model lacks the answers that it was never asked for.
    unjudged = not (_counts_absent_answers(run, plan) or run.settings.early_stop)
    return plan.workload.evidence(
        answers,
        judgments=fit_marks([*verdicts, *_labels(plan, answers)]),
        model=plan.lineup.model,
        rater=plan.judge.name,
        mode=plan.judge.mode.name,
        baseline=plan.against,
        cascade=plan.judge.costs,
        scope=_scope(run, plan, list(_absent_answers(plan, answers)) if unjudged else ()),
    )


def _absent_answers(plan: Plan, answers: Sequence[Answer]) -> Iterator[Answer]:
    """A failed answer for each question, turn and sample that a model's given answers lack."""
    for model, own in grouped(answers, lambda answer: answer.model).items():
        there = {(answer.question_id, answer.sample, answer.turn) for answer in own}
        every_sample = {answer.sample for answer in own}
        drawn = grouped(own, lambda answer: answer.question_id)
        for question in plan.questions:
            of_question = drawn.get(question.id, ())
            # A run of ours asks a greedy question only once, however many samples the others get.
            samples = {a.sample for a in of_question} if any(a.sent for a in of_question) else every_sample
            for sample, (turn, wording) in product(sorted(samples), enumerate(question.turns, 1)):
                if (question.id, sample, turn) not in there:
                    yield Answer(
                        model=model,
                        question_id=question.id,
                        turn=turn,
                        sample=sample,
                        question=wording,
                        text=None,
                        status="failed",
                        error=worded("answer_absent"),
                        traits=own[0].traits,
                    )


def _scope(run: Run, plan: Plan, absent: Sequence[Answer]) -> Scope:
    workload, gate = plan.workload, run.settings.gate
    asked = {question.id for question in workload.questions}
    return Scope(
        critical=critical_ids(gate.critical, workload.questions) if gate.critical else (),
        left_out=[question.id for question in workload.all_questions if question.id not in asked],
        cut_short=[question.id for question in workload.questions if question.unasked],
        unanswered=list(dict.fromkeys(a.question_id for a in absent if a.model != plan.lineup.baseline)),
    )


def cases_of(run: Run, plan: Plan, given: Sequence[Answer]) -> list[Case]:
    settings = run.settings.judge
    answers = [*given, *_absent_answers(plan, given)] if _counts_absent_answers(run, plan) else given
    if settings.compares:
        cases = pair_cases(plan.questions, answers, plan.pairs)
    else:
        cases = single_cases(plan.questions, answers)
    if settings.pairs == "voted":
        cases = voted_on(cases, _labels(plan, given))
    return sampled(cases, settings.max_pairs, run.settings.seed) if settings.compares else cases
