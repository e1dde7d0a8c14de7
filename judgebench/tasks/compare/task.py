"""task=compare: did a later run get worse than an earlier one? No model is called."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import NonNegativeFloat

from judgebench.analysis.account import Scope, account, peoples_fails, with_peoples_fails
from judgebench.analysis.estimator import Estimator, grouped, question_totals
from judgebench.analysis.figures import CORRECTED, PASS_RATE, Figure, figure_named
from judgebench.analysis.power import noise_of, plan_estimates, with_cost
from judgebench.analysis.ranking import upper_limit_from_labels
from judgebench.errors import CallsFailedError, InputError
from judgebench.messages import Phrases, note, worded
from judgebench.pipeline.gate import Ruling, check_gate, critical_ids, rulings
from judgebench.pipeline.planning import cost_of_a_question
from judgebench.pipeline.publish import publish
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import GateSettings
from judgebench.pipeline.task import LIVE_KEYS, Task
from judgebench.records import HUMAN, Estimate, Estimates, Setup
from judgebench.report.examples import gate_examples
from judgebench.report.result import Measured, RunResult
from judgebench.settings import Settings
from judgebench.stats.sequential import pulls
from judgebench.tasks.compare.changes import Change, jointly, measure_changes
from judgebench.tasks.compare.matching import Match, match_runs
from judgebench.tasks.compare.outcome import Outcome
from judgebench.tasks.compare.sides import load_side
from judgebench.tasks.compare.unanswered import with_absent_answers


class CompareSettings(Settings):
    before: str | None = None
    after: str | None = None
    margin: NonNegativeFloat = 0.0
    force: bool = False


class Compare(Task):
    Options = CompareSettings
    gated = True
    takes = ("detect",)
    ignores = (*LIVE_KEYS, "layout")

    def execute(self, run: Run) -> RunResult:
        settings, options = run.settings, run.options(CompareSettings)
        if settings.dry_run:
            raise InputError(worded("compare_has_no_dry_run"))
        before = load_side("compare.before", options.before, run.tracker)
        after = load_side("compare.after", options.after, run.tracker)
        run.set_language(language := settings.shown_language or after.run.language)
        match, say = with_absent_answers(match_runs(before, after, options.force)), Phrases(language)
        changes = _changes(match, options.margin, Estimator(settings.seed))
        if after.info.unchecked and not options.force:
            raise InputError(
                worded("compared_run_unchecked", named=options.after, causes=" ".join(after.info.unchecked))
            )
        cases = account(after.rater.verdicts, _scope(match, settings.gate))
        gated = [case for case in cases if case.model != after.baseline]
        faults = peoples_fails(after.rater.marks, after.run.labels)
        ruled = list(rulings(settings.gate, after.rater, gated, after.run.estimates, after.run.labels, faults, say))
        unmet = any(ruling.state != "passed" for ruling in ruled)
        labelled = with_peoples_fails(cases, faults)
        listed = [case for case in labelled if case.model != after.baseline]
        behind = gate_examples(listed, after.answers, settings.gate.min_score, say) if unmet else []
        if match.overlap.too_few_shared:
            sentence = say("compare_too_few_paired", paired=len(match.questions), earlier=match.overlap.earlier)
            ruled.append(Ruling("incomplete", "paired cases", sentence))
        ruled += _doubts_from_labels(match, changes, options.margin, say)
        outcome = Outcome(match, changes, options.margin, settings.max_failure_rate, ruled)
        section, gate = outcome.report(labelled, behind, say)
        plan = _plan(match, changes, settings.detect) if settings.detect else []
        if plan:
            section = replace(section, details={**section.details, "questions_needed": round(plan[0].value)})
        result = Measured(
            language=language,
            rater=after.rater.name,
            mode=after.rater.mode,
            estimates=Estimates([*outcome.estimates, *plan]),
            headline=outcome.headline,
            own_figures=after.run.figures,
        )
        setup = Setup(judge=after.rater.name, mode=after.rater.mode, **options.model_dump())
        run.begin(setup, [side.info.fingerprint for side in (before, after)])
        if isinstance(gate.error, CallsFailedError) and gate.state == "incomplete":
            run.caller.stopped_by = gate.error
        return publish(run, worded("name_of_comparison", name=after.rater.name), result, section, gate)


def _doubts_from_labels(match: Match, changes: Sequence[Change], margin: float, say: Phrases) -> Iterator[Ruling]:
    """Stops the gate where people's labels put the later run below a figure that only the judge's verdicts keep up."""
    compared = {(change.model, change.overall.by["of"]) for change in changes}
    for names in match.models:
        for figure, earlier, highest in _by_labels(match, *names):
            if highest < earlier - margin and (names[1], figure.calibrated.name) not in compared:
                values = {"measure": figure.title(say.language), "before": figure.written(earlier)}
                sentence = say("compare_labels_doubt", model=names[1], highest=figure.written(highest), **values)
                yield Ruling("incomplete", f"{names[1]}: {figure.calibrated.name}", sentence)


def _by_labels(match: Match, old: str, new: str) -> Iterator[tuple[Figure, float, float]]:
    """Gives each figure with the earlier run's value, and the most that the later run's labels allow.

    The earlier run's labels count however few they are, as a judge that was lenient then too hides no fall.
    """
    before, after = match.before.run.estimates, match.after.run.estimates
    was, now = {"model": old, **match.before.rater.by}, {"model": new, **match.after.rater.by}
    for figure in CORRECTED:
        if (earlier := before.find(figure.calibrated, **was) or before.find(figure, **was)) and (
            later := after.find(figure, **now)
        ):
            yield figure, earlier[0].value, upper_limit_from_labels(later[0], after)
    # The weighted figure is never corrected, so people's own stands in where their labels are a random sample.
    by_people = {"rater": HUMAN, "variant": "weighted"}
    later = after.find(PASS_RATE.calibrated, **now) and after.find(PASS_RATE, model=new, **by_people)
    earlier = before.find(PASS_RATE.calibrated, **was) and before.find(PASS_RATE, model=old, **by_people)
    if (
        later
        and later[0].high is not None
        and (earlier := earlier or before.find(PASS_RATE, **was, variant="weighted"))
    ):
        yield replace(PASS_RATE, name="weighted_pass_rate"), earlier[0].value, later[0].high


def _scope(match: Match, gate: GateSettings) -> Scope:
    """Gives the later run's scope. A critical case that only the earlier run has counts as not judged."""
    before, after = match.before, match.after
    removed = set(match.overlap.named.get("removed", ()))
    known = [*after.questions, *(question for question in before.questions if question.id in removed)]
    check_gate(
        gate, after.rater.judgments[0].kind, after.rater.scale, known, len({j.sample for j in after.rater.judgments})
    )
    critical = critical_ids(gate.critical, known) if gate.critical else []
    if gate.critical:
        # Nothing says whether a case that neither run asked is critical.
        ids = {question.id for question in known}
        critical += [question for question in after.info.left_out if question not in ids]
    info = after.info
    return Scope(critical=critical, left_out=info.left_out, cut_short=info.cut_short, unanswered=info.unanswered)


def _plan(match: Match, changes: Sequence[Change], detect: float) -> list[Estimate]:
    """Plans the questions and cost that would detect a change in the first model.

    It goes by the headline's figure, or else by the first that is a mean of items.
    """
    before, after = match.before, match.after
    change = next(change for change in changes if change.items)
    by, (low, high) = change.overall.by, after.rater.scale
    if detect >= high - low:
        raise InputError(worded("off_the_scale", key="detect", low=low, high=high))
    figure, totals = figure_named(str(by["of"])), question_totals(change.items)
    noise = noise_of(before.rater, figure, str(by["opponent"])).plus(noise_of(after.rater, figure, change.model))
    whose = {key: by[key] for key in ("model", "opponent", "rater", "mode")} | {
        "for": figure.name,
        "detect": f"{detect:g}",
    }
    if not (needed := plan_estimates(pulls(totals.sums, totals.counts), noise, detect, whose, len(match.models))):
        note("plan_needs_spread")
    costs = [cost_of_a_question(side.rater.judgments, side.answers, side.info.prices) for side in (before, after)]
    return with_cost(needed, None if None in costs else sum(filter(None, costs)))


def _changes(match: Match, margin: float, estimator: Estimator) -> list[Change]:
    """Measures every model's changes, and adjusts each figure's tests for the number of models."""
    changes = [change for names in match.models for change in measure_changes(match, names, margin, estimator)]
    joint = {
        (change.model, figure): change
        for figure, figure_changes in grouped(changes, lambda change: change.overall.by["of"]).items()
        for change in jointly(figure_changes)
    }
    return [joint[change.model, change.overall.by["of"]] for change in changes]
