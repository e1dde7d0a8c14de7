"""task=generate: stop after the answers."""

from judgebench.analysis.summary import summarise
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.pipeline.answer import answer, without_secrets
from judgebench.pipeline.estimate import measured
from judgebench.pipeline.lineup import build_lineup, keep_answers
from judgebench.pipeline.publish import benchmark_files, publish
from judgebench.pipeline.run import Run
from judgebench.pipeline.task import Task
from judgebench.pipeline.workload import load_workload
from judgebench.report.result import RunResult, Section
from judgebench.report.text.terminal import print_transcript


class Generate(Task):
    simulates_users = True
    takes = ("models",)
    ignores = ("judge.rubric", "judge.prompts")

    def execute(self, run: Run) -> RunResult:
        settings = run.settings
        if settings.answers:
            raise InputError(worded("generate_takes_no_answers"))
        workload = load_workload(settings)
        run.set_language(workload.language)
        lineup = build_lineup(run, workload, needs_opponent=False)
        run.begin(lineup.setup(settings) | workload.setup())
        keep_answers(run, lineup, workload)
        evidence = workload.evidence(without_secrets(answer(run, lineup, workload.questions)), model=lineup.model)
        result = measured(evidence, summarise(evidence.answers, (), settings.seed), leading=())
        if settings.question:
            print_transcript(result, run.console)
        section = Section(files=benchmark_files(result, workload, settings))
        return publish(run, f"{lineup.title} | answers", result, section)
