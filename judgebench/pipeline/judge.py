"""Step 3: answers to judgments."""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import product

from judgebench.analysis.account import Scope
from judgebench.analysis.estimator import grouped
from judgebench.answering.player import Player
from judgebench.data.judgments.mark_rows import fit_marks
from judgebench.data.labelling.stale_labels import without_stale_labels
from judgebench.errors import InputError
from judgebench.judging.cases import Case, pair_cases, sampled, single_cases, voted_on
from judgebench.judging.judge import Rated
from judgebench.messages import worded
from judgebench.models.loop import together
from judgebench.models.settings import THIS_MACHINE
from judgebench.pipeline.answer import all_answers, answer, for_each_case, play, without_secrets
from judgebench.pipeline.gate import critical_ids
from judgebench.pipeline.prepare import Plan
from judgebench.pipeline.run import Run
from judgebench.records import Answer, Judgment, Question
from judgebench.report.result import Evidence

_Evaluated = tuple[list[Answer], list[Rated]]


def answer_and_judge(run: Run, plan: Plan) -> tuple[list[Answer], list[Judgment]]:
    """Has the plan's questions answered, and each judged as soon as its answers exist."""
    lineup, panel, asked = plan.lineup, plan.judge, plan.asked
    if not _can_overlap(run, plan):
        answers = answer(run, lineup, asked)
        return without_secrets(answers), panel.rate_all(cases_of(run, plan, plan.questions, answers), run.caller)
    as_judged, supplied = (
        {question.id: question for question in plan.questions},
        grouped(lineup.given, lambda a: a.question_id),
    )

    async def evaluate(players: Sequence[Player], question: Question, stored: Sequence[Answer]) -> _Evaluated:
        answers = await play(run, lineup, players, question)
        # Every model's first call goes ahead of the judge's, so that none has to be loaded twice.
        await asyncio.sleep(0)
        cases = cases_of(run, plan, [as_judged[question.id]], [*answers, *stored])
        return answers, await panel.rate(cases, run.caller)

    async def evaluate_case(question: Question) -> list[_Evaluated]:
        stored = supplied.get(question.id, ())
        if plan.pairs or panel.settings.writes_references or stored:
            return [await evaluate(lineup.players, question, stored)]
        return await together(evaluate([player], question, ()) for player in lineup.players)

    evaluated = [outcome for outcomes in for_each_case(run, lineup, asked, evaluate_case) for outcome in outcomes]
    answers = all_answers(lineup, asked, [answer for case_answers, _ in evaluated for answer in case_answers])
    return without_secrets(answers), panel.conclude([rated for _, rated in evaluated])


def _can_overlap(run: Run, plan: Plan) -> bool:
    settings = run.settings
    # A judge's work on this machine would slow down the answers, whose latency may be checked.
    judged_here = plan.judge.mode.reads_latency or all(
        judge.model.settings.loads_on == THIS_MACHINE for judge in plan.judge.judges
    )
    # These choose among all the cases, or account for all that were given.
    chooses = settings.judge.max_pairs or settings.judge.pairs == "voted"
    needs_all = chooses or plan.lineup.unproven_steps or (plan.lineup.given and _counts_absent_answers(run, plan))
    return bool(settings.overlap and plan.lineup.players and not judged_here and not needs_all)


def _counts_absent_answers(run: Run, plan: Plan) -> bool:
    """Says whether a missing answer counts as a failed one.

    It does under a gate and in a pass rate of the user's own cases. Other figures leave it out.
    """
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
        scope=_scope(run, plan, list(_absent_answers(plan.questions, answers)) if unjudged else ()),
    )


def _absent_answers(questions: Sequence[Question], answers: Sequence[Answer]) -> Iterator[Answer]:
    """Yields a failed answer for each question, turn and sample that a model's given answers lack."""
    for model, models_answers in grouped(answers, lambda answer: answer.model).items():
        there = {(answer.question_id, answer.sample, answer.turn) for answer in models_answers}
        every_sample = {answer.sample for answer in models_answers}
        drawn = grouped(models_answers, lambda answer: answer.question_id)
        for question in questions:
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
                        error_code="no_answer",
                        traits=models_answers[0].traits,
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


def cases_of(run: Run, plan: Plan, questions: Sequence[Question], given: Sequence[Answer]) -> list[Case]:
    settings = run.settings.judge
    answers = [*given, *_absent_answers(questions, given)] if _counts_absent_answers(run, plan) else given
    cases = pair_cases(questions, answers, plan.pairs) if settings.compares else single_cases(questions, answers)
    if settings.pairs == "voted":
        cases = voted_on(cases, _labels(plan, given))
    return sampled(cases, settings.max_pairs, run.settings.seed) if settings.compares else cases
