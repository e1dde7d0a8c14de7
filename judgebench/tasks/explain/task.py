"""The steps of task=explain."""

from collections import Counter
from dataclasses import replace

from pydantic import PositiveInt

from judgebench.analysis.estimator import Estimator
from judgebench.analysis.figures import FAILURE_SHARE
from judgebench.analysis.ranking import precedence
from judgebench.analysis.raters import raters_of
from judgebench.errors import CallsFailedError, InputError
from judgebench.judging.rubric.checks import Check
from judgebench.judging.rubric.files import load_rubric
from judgebench.messages import Phrases, note, some_of, worded
from judgebench.pipeline.labels import labels_setup
from judgebench.pipeline.prepare import prepare_recorded
from judgebench.pipeline.publish import publish
from judgebench.pipeline.run import Run
from judgebench.pipeline.task import LIVE_KEYS, Task
from judgebench.records import HUMAN, Estimates, Setup
from judgebench.report.result import Measured, RunResult
from judgebench.runs.pairing import case_keys, stored_cases
from judgebench.settings import Language, Settings
from judgebench.tasks.explain.counts import kind_estimates
from judgebench.tasks.explain.failures import Results, results_of
from judgebench.tasks.explain.kinds import Kind, Reader, found_by_code
from judgebench.tasks.explain.section import every_failure, section_of
from judgebench.tasks.explain.suite import keep_edited_files, rubric_of, suite_files


class ExplainSettings(Settings):
    kinds: str | None = None
    below: float | None = None
    sample: PositiveInt = 40
    cases: PositiveInt = 3


class Explain(Task):
    Options = ExplainSettings
    ignores = (*LIVE_KEYS, "votes")

    def execute(self, run: Run) -> RunResult:
        settings, options = run.settings, run.options(ExplainSettings)
        models, language = _read_runs(run, options.below)
        say, failures = Phrases(run.language), [failure for results in models for failure in results.failures]
        user_kinds = _users_kinds(options.kinds, settings.encoding) if options.kinds else None
        failure_kinds = [found_by_code(failure, say) for failure in failures]
        unsorted = [failure for failure, kind in zip(failures, failure_kinds, strict=True) if kind is None]
        if user_kinds and not unsorted:
            raise InputError(worded("kinds_need_reasons"))
        model = run.model(settings.judge_model.require_writing()) if unsorted else None
        reader = model and Reader(model, settings.judge, run.caller, language, settings.seed)
        judge = Setup(judge=settings.judge_model.display_name, judge_traits=settings.judge_model.traits())
        setup = Setup(language=language) | labels_setup([failure.verdict for failure in failures])
        run.begin(setup | judge if reader else setup, [options.model_dump(), [vars(kind) for kind in user_kinds or ()]])

        labelled: list[Kind] = []
        if reader:
            other, proposed = Kind(say("kind_other")), user_kinds or reader.propose(unsorted, options.sample)
            labelled, read = [*proposed, other], iter(reader.assign(unsorted, proposed, other))
            failure_kinds = [kind or next(read) for kind in failure_kinds]
            if failure_kinds.count(None) > settings.max_failure_rate * len(unsorted) and not settings.dry_run:
                error = CallsFailedError(
                    worded("kinds_unassigned", count=failure_kinds.count(None), total=len(unsorted))
                )
                run.caller.stopped_by = run.caller.stopped_by or error
        counts, remaining = Counter(filter(None, failure_kinds)), iter(failure_kinds)
        kinds = sorted(dict.fromkeys([*counts, *labelled]), key=lambda kind: (-counts[kind], kind.name))
        assigned = {results.name: [next(remaining) for _ in results.failures] for results in models}

        estimates = Estimates(kind_estimates(models, assigned, kinds, Estimator(settings.seed)))
        shares = estimates.find(FAILURE_SHARE, "kind", model=models[-1].name)
        result = Measured(
            language=run.language, estimates=estimates, headline=max(shares, key=lambda e: e.value, default=None)
        )
        files = suite_files(
            models, assigned, kinds, rubric_of(settings.judgments[-1], settings.encoding), options.cases
        )
        if run.saved and not settings.dry_run:
            keep_edited_files(files, run.folder)
        files["kinds.jsonl"] = every_failure(models, assigned)
        section = replace(section_of(models, assigned, kinds, estimates, say), files=files)
        return publish(run, worded("name_of_explanation", models=some_of(assigned, 3)), result, section)


def _read_runs(run: Run, below: float | None) -> tuple[list[Results], Language]:
    """Reads each source alone, so that two releases of one bot stay apart. Also gives their language."""
    settings = run.settings
    if not settings.judgments:
        raise InputError(worded("explain_needs_verdicts"))
    by_source, cases = [], []
    for source in settings.judgments:
        workload, recorded = prepare_recorded(run, settings.model_copy(update={"judgments": (source,)}))
        judges = [rater for rater in raters_of(recorded.judgments) if rater.name != HUMAN]
        if not judges or (below is None and not judges[0].measure.is_bounded):
            raise InputError(worded("rewards_need_below" if judges else "explain_needs_verdicts"))
        # A fact check may stand beside the comparison that it served.
        rater = min(judges, key=lambda judge: (precedence(judge.name, None), bool(judge.marks), judge.compares))
        if len(judges) > 1:
            note("explains_one_judge", rater=rater.name, mode=rater.mode)
        if below is not None and not rater.grades:
            raise InputError(worded("below_needs_grades"))
        by_source.append(results_of(rater, workload.questions, workload.answers, below))
        cases.append(stored_cases(rater.judgments, workload.questions, workload.answers, ()))
    names = Counter(results.name for source_results in by_source for results in source_results)
    models = [
        replace(results, keys=keys, name=f"{results.name} ({source})" if names[results.name] > 1 else results.name)
        for source, source_results, keys in zip(settings.judgments, by_source, case_keys(cases), strict=True)
        for results in source_results
    ]
    return models, workload.language


def _users_kinds(file: str, encoding: str) -> list[Kind]:
    criteria = load_rubric(file, "en", encoding).criteria
    return [
        Kind(criterion.name, criterion.description or criterion.name, is_fault=criterion.weight < 0)
        for criterion in criteria
        if not isinstance(criterion, Check)
    ]
