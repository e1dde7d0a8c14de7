"""task=compare: did a later run get worse than an earlier one? No model is called."""

from judgebench.analysis.estimator import Estimator
from judgebench.errors import CallsFailedError, InputError
from judgebench.messages import Phrases, languages, worded
from judgebench.pipeline.run import Run
from judgebench.report.result import RunResult
from judgebench.tasks.compare.changes import jointly, measure_change
from judgebench.tasks.compare.floors import Ruling, rulings
from judgebench.tasks.compare.matching import match_runs
from judgebench.tasks.compare.outcome import Outcome
from judgebench.tasks.compare.sides import load_side


def execute(run: Run) -> RunResult:
    settings, options = run.settings, run.settings.compare
    if settings.dry_run:
        raise InputError(worded("compare_has_no_dry_run"))
    before = load_side("compare.before", options.before, run.tracker)
    after = load_side("compare.after", options.after, run.tracker)
    theirs = after.info.get("language")
    language = settings.language or (str(theirs) if theirs in languages() else RunResult.language)
    run.speak(language)
    match = match_runs(before, after, options.force)
    changes = [measure_change(match, labels, options.margin, Estimator(settings.seed)) for labels in match.models]
    say = Phrases(language)
    ruled = list(rulings(settings.gate, after.rater, after.questions, after.baseline, settings.seed, say))
    if match.overlap.too_thin:
        sentence = say("compare_too_few_paired", paired=len(match.questions), earlier=match.overlap.earlier)
        ruled.append(Ruling("incomplete", "paired cases", sentence))
    outcome = Outcome(match, jointly(changes, options.margin), options.margin, settings.max_failure_rate, ruled)
    result = outcome.result(language)

    identity = {"judge": after.rater.name, "mode": after.rater.mode, **options.model_dump()}
    run.begin(identity, [side.info.get("fingerprint") for side in (before, after)])
    error = outcome.error()
    if isinstance(error, CallsFailedError):
        run.caller.stopped_by = error
    run.finish(result, worded("name_of_comparison", name=after.rater.name))
    if error:
        raise error
    return result
