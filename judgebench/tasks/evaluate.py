"""task=evaluate: the whole pipeline."""

from judgebench.messages import Phrases, worded
from judgebench.pipeline.estimate import estimate, with_estimates
from judgebench.pipeline.gate import gate
from judgebench.pipeline.judge import answer_and_judge, evidence_of
from judgebench.pipeline.known_agreement import known_agreement
from judgebench.pipeline.planning import with_plan
from judgebench.pipeline.prepare import prepare
from judgebench.pipeline.publish import failure_of, publish, usual_section
from judgebench.pipeline.rounds import race
from judgebench.pipeline.run import Run
from judgebench.pipeline.task import Task
from judgebench.pipeline.workload import Workload, load_workload
from judgebench.report.result import RunResult
from judgebench.report.text.terminal import print_transcript


class Evaluate(Task):
    gated = True
    simulates_users = True
    takes = ("models", "early_stop", "detect")
    exports = ("workbook", "failures", "traces", "preferences", "sft")

    def execute(self, run: Run) -> RunResult:
        return evaluate(run, load_workload(run.settings))


def evaluate(run: Run, workload: Workload) -> RunResult:
    """Answers and judges the workload, computes the estimates, and publishes the result."""
    settings = run.settings
    plan = prepare(run, workload)
    # A dry run prices the case in which no model leaves.
    if settings.early_stop and not settings.dry_run:
        evidence = race(run, plan, settings.early_stop)
    else:
        evidence = evidence_of(run, plan, *answer_and_judge(run, plan))
    result = with_plan(estimate(evidence, workload.benchmark, settings), settings, run.spending.prices())
    section = usual_section(result, workload, settings, plan.differences)
    if run.saved:
        result = with_estimates(result, known_agreement(plan.judge, result, settings))
    if settings.question:
        print_transcript(result, run.console)
    name = worded(
        "name_of_evaluation",
        title=plan.lineup.title,
        mode=Phrases(result.language).named(result.mode),
        judge=result.rater,
        language=workload.language,
    )
    return publish(run, name, result, section, gate(result, settings, plan.lineup.baseline, failure_of(run, result)))
