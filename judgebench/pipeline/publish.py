"""Step 6: the run's folder, the terminal and MLflow, all from one result."""

from collections import Counter
from dataclasses import replace

from judgebench import __version__
from judgebench.analysis.figures import FAILURE_RATE, QUESTIONS_NEEDED
from judgebench.analysis.ranking import tied_for_best, training_steps
from judgebench.data.run_folder import REPORT
from judgebench.errors import CallsFailedError
from judgebench.judging.rubric.files import rubric_file_hash
from judgebench.messages import Note, Phrases, note, worded
from judgebench.pipeline.comparability import beside_the_leaderboard
from judgebench.pipeline.estimate import for_benchmark
from judgebench.pipeline.exports import assess_traces
from judgebench.pipeline.gate import Gate
from judgebench.pipeline.paper import paper_findings, tables_of_the_paper
from judgebench.pipeline.planning import dry_run_lines
from judgebench.pipeline.run import DryRunOverError, Run
from judgebench.pipeline.saving import note_older_exports, place_for, save_result
from judgebench.pipeline.settings import Invocation, RunSettings
from judgebench.pipeline.spending import plan_lines, print_plan_table
from judgebench.pipeline.workload import Workload
from judgebench.records import RunInfo
from judgebench.report.examples import mark_examples
from judgebench.report.mlflow.tracked import Place, track
from judgebench.report.planning import race_table
from judgebench.report.result import Measured, RunResult, Section
from judgebench.report.tables import calibration_tables, reliability_tables
from judgebench.report.text.terminal import in_a_line, plain, print_cautions, print_result, terminal


def usual_section(
    result: Measured, workload: Workload, settings: RunSettings, differences: list[Note] | None = None
) -> Section:
    """Builds what a run about models shows and writes beside its leaderboards."""
    if settings.dry_run:
        return Section()
    if settings.wanted_width and not any(judgment.random_sample for judgment in result.judgments):
        note("wanted_width_unused")
    if result.contest and any(map(result.contest.is_partial, result.contest.models)):
        note("some_questions_only")
        # A figure from part of a benchmark never stands beside its leaderboard.
        differences = None if differences is None else [*differences, Note("differs_in_questions")]
    return Section(
        lead=paper_findings(result, settings),
        tables=[
            *([race_table(result.contest, result.savings, Phrases(result.language))] if result.contest else []),
            *reliability_tables(result),
            *calibration_tables(result, settings.wanted_width),
            *tables_of_the_paper(result, settings),
            *beside_the_leaderboard(result, workload, differences),
        ],
        examples=list(mark_examples(result)),
        files=benchmark_files(result, workload, settings),
        details=_standing_details(result) | ({} if differences is None else {"as_published": not differences}),
    )


def benchmark_files(result: Measured, workload: Workload, settings: RunSettings) -> dict[str, str]:
    """Returns the results in the layout of the benchmark's own tool, if `export` asks for that."""
    benchmark = workload.benchmark
    if benchmark is None or benchmark.layout not in settings.export or settings.dry_run:
        return {}
    return benchmark.exported(for_benchmark(result, settings))


def _standing_details(result: Measured) -> dict[str, object]:
    details: dict[str, object] = {}
    field = next((ranked for ranked in result.rankings() if len(ranked) > 2 or result.contest), None)
    if contest := result.contest:
        look, saved = contest.look, result.savings and result.savings.model_dump()
        rounds = {model: sorted(contest.rounds[model]) for model in contest.named(contest.race.order)}
        details["early_stop"] = {"goal": look.goal, "sizes": list(look.sizes), "rounds": rounds, "saved": saved}
    for needed in result.find(QUESTIONS_NEEDED, "opponent"):
        details["questions_needed"] = round(needed.value)
    if field and (tied := tied_for_best(field, result.estimates)):
        details["tied_for_best"] = {field[0].name: tied}
    models = {judgment.model for judgment in result.judgments} | {answer.model for answer in result.answers}
    steps, base = training_steps(models, result.baseline)
    scope = {key: list(getattr(result.scope, key)) for key in ("left_out", "cut_short", "unanswered")}
    return details | {key: value for key, value in {"steps": steps, "base": base, **scope}.items() if value}


def publish(run: Run, name: str, measured: Measured, section: Section, gate: Gate | None = None) -> RunResult:
    """Saves, prints and logs the result. Only then does it raise, if too much failed or the gate did."""
    if run.settings.dry_run:
        _print_plan(run, measured)
        raise DryRunOverError
    failure = failure_of(run, measured)
    info = _info(run, name, measured, section, gate, failed=failure is not None)
    result = RunResult(**vars(measured), **vars(section), info=info)
    if gate:
        files = {**section.files, "junit.xml": gate.junit}
        result = replace(result, opening=gate.sentences, files=files, examples=[*gate.examples, *section.examples])
    if run.saved:
        run.folder = place_for(result, run.folder)
        note_older_exports(result, run.folder, run.settings)
    notes = dict.fromkeys(message.text(result.language) for message in run.notes)
    result = replace(result, notes=[*notes, *([str(failure)] if failure else [])])
    if run.saved:
        result = _save_print_and_track(run, result)
        assess_traces(run, result)
    if error := failure or (gate.error if gate else None):
        raise error
    return result


def _print_plan(run: Run, measured: Measured) -> None:
    lines = plan_lines(run.spending.models, run.settings, run.language, list(dry_run_lines(run, measured)))
    if run.settings.is_one_line:
        for line in [job_line(run.settings.invocation, lines[0]), *lines[1:]]:
            run.say_once(line)
    else:
        print_plan_table(run.spending.models, terminal(), run.language)
        terminal().print(plain("\n".join(["", *lines])), soft_wrap=True)


def job_line(place: Invocation, outcome: str) -> str:
    return worded("job_line", job=place.job, varied=" ".join(place.varied), outcome=outcome)


def _info(run: Run, name: str, measured: Measured, section: Section, gate: Gate | None, failed: bool) -> RunInfo:
    invocation = run.settings.invocation
    only_if_known = {
        "cascade": measured.cascade,
        "gate": gate and gate.state,
        "unchecked": [message.text(measured.language) for message in run.notes if message.unchecked],
        "expected_columns": run.expected_columns,
        "rubric_file_hash": rubric_file_hash(run.settings.judge.rubric),
        "ui_language": run.settings.ui_language,
        "part_of": invocation.sweep,
        "varied": dict(override.split("=", 1) for override in invocation.varied),
    }
    return RunInfo.model_validate(
        {
            "name": " | ".join(filter(None, [" ".join(invocation.varied), name])),
            **run.setup.stored(),
            "fingerprint": run.fingerprint,
            **section.details,
            **{key: value for key, value in only_if_known.items() if value},
            "status": "failed" if failed else "finished",
            "version": __version__,
            "usage": run.spending.usage(),
            "prices": run.spending.prices(),
            "sent_to": list(run.recipients.senders),
        }
    )


def _save_print_and_track(run: Run, result: RunResult) -> RunResult:
    settings, folder, say = run.settings, run.folder.path, Phrases(result.language)
    result, artifacts = save_result(result, run.folder, run.as_given)
    if run.journal:
        run.journal.discard()
    print_result(result, run.console, settings.verbose)
    if settings.is_one_line:
        run.say_once(job_line(settings.invocation, in_a_line(result)))
    invocation = settings.invocation
    place = Place(run.experiment_id, folder, run.started, invocation.sweep, invocation.job, invocation.summary_of)
    run_id = track(run.tracker, place, result, run.setup.stored() | {"limit": settings.limit}, artifacts)
    run.tracked = True
    spent = run.spending.sweep.together() if invocation.summary_of else run.spending
    lines = [
        "",
        spent.statement(result.language) + say("tracked_as", run=run_id),
        say("report_at", path=(folder / REPORT).resolve()),
    ]
    if command := result.next_command or settings.next_command:
        lines.append(say("next_command", command=command))
    run.console.print(plain("\n".join(lines)), soft_wrap=True)
    print_cautions(result, run.console)
    return result


def failure_of(run: Run, result: Measured) -> Exception | None:
    """Gives the error that the run ends with once it is saved: what stopped it, or too many failed calls."""
    return run.caller.stopped_by or _too_many_failures(run, result)


def _too_many_failures(run: Run, result: Measured) -> CallsFailedError | None:
    limit = run.settings.max_failure_rate
    # A jury outlasts the loss of a member, but is then not the judge that a gate was set for.
    members = (
        {j.rater for j in result.judgments if not j.person}
        if run.settings.judge.jury and run.settings.gate.is_set
        else ()
    )
    rates = (
        rate for rate in result.find(FAILURE_RATE) if rate.by.get("rater", result.rater) in (result.rater, *members)
    )
    worst = max(rates, key=lambda rate: rate.value, default=None)
    if not run.spending.models or worst is None or worst.value <= limit:
        return None
    stage = worst.by["stage"]
    answers = [answer for answer in result.answers if bool(answer.user_failed) == (stage == "simulation")]
    rows = [*result.judgments, *result.probe_judgments] if stage == "judging" else answers
    cause, _ = Counter(row.error for row in rows if row.error).most_common(1)[0]
    return CallsFailedError(
        worded(
            "too_many_failures",
            failed=worst.failed,
            n=worst.n,
            stage=worded(f"in_{stage}"),
            by=worst.by.get("model", result.rater),
            max_failure_rate=limit,
            cause=cause,
        )
    )
