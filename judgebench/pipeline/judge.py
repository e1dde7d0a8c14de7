"""Step 3: answers to judgments."""

from collections.abc import Sequence

from judgebench.data.judgments.mark_rows import fit_marks
from judgebench.data.labelling.stale_labels import without_stale_labels
from judgebench.errors import InputError
from judgebench.judging.cases import Case, pair_cases, sampled, single_cases, voted_on
from judgebench.messages import worded
from judgebench.pipeline.prepare import Plan
from judgebench.pipeline.run import Run
from judgebench.records import Answer, Judgment
from judgebench.report.result import Evidence


def judge(run: Run, plan: Plan, answers: Sequence[Answer]) -> Evidence:
    """The judge's verdicts on these answers, with people's labels on them."""
    labels = without_stale_labels(plan.votes.judgments, answers, plan.votes.answers)
    verdicts = plan.judge.rate(_cases(run, plan, answers, labels), run.caller)
    return plan.workload.evidence(
        answers,
        judgments=fit_marks(verdicts + labels),
        model=plan.lineup.model,
        rater=plan.judge.name,
        mode=plan.judge.mode.name,
        baseline=plan.against,
        cascade=plan.judge.costs,
    )


def _cases(run: Run, plan: Plan, answers: Sequence[Answer], labels: Sequence[Judgment]) -> list[Case]:
    settings = run.settings.judge
    if settings.compares:
        cases = pair_cases(plan.questions, answers, plan.pairs)
    else:
        cases = single_cases(plan.questions, answers)
    if settings.pairs == "voted":
        cases = voted_on(cases, labels)
    if not cases:
        raise InputError(worded("nothing_to_judge"))
    return sampled(cases, settings.max_pairs, run.settings.seed) if settings.compares else cases
