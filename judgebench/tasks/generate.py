"""task=generate: stop after the answers."""

from judgebench.analysis.summary import summarise
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.pipeline.estimates import add_own_layout
from judgebench.pipeline.lineup import build_lineup
from judgebench.pipeline.run import Run
from judgebench.pipeline.workload import load_workload
from judgebench.report.result import RunResult
from judgebench.report.text.terminal import print_transcript


def execute(run: Run) -> RunResult:
    if run.settings.answers:
        raise InputError(worded("generate_takes_no_answers"))
    workload = load_workload(run.settings)
    run.speak(workload.language)
    lineup = build_lineup(run, workload, needs_opponent=False)
    run.begin(lineup.identity(run) | workload.identity())
    result = workload.result(lineup.answers(run, workload), lineup.model)
    result.estimates = summarise(result.answers, (), run.settings.seed)
    add_own_layout(result, workload.benchmark, run.settings)
    if run.settings.question:
        print_transcript(result, run.console)
    return run.finish(result, f"{lineup.title} | answers")
