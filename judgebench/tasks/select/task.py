"""task=select: choose among judges by people's labels."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from judgebench.analysis.estimator import Estimator
from judgebench.analysis.style import answer_styles
from judgebench.analysis.summary import about_the_rater
from judgebench.benchmarks.base import RELEASED
from judgebench.data.judgments.mark_rows import UNNAMED_MODEL
from judgebench.data.labelling.stale_labels import without_stale_labels
from judgebench.errors import InputError
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import Phrases, note, notes_once, some_of, worded
from judgebench.pipeline.labels import labels_identity, load_labels, on_questions
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.workload import Workload, own_files
from judgebench.records import Judgment
from judgebench.report.result import RunResult
from judgebench.tasks.analyze import recorded_workload
from judgebench.tasks.select.candidates import Candidate
from judgebench.tasks.select.choice import choose
from judgebench.tasks.select.combinations import methods
from judgebench.tasks.select.gold import Gold
from judgebench.tasks.select.live import LiveCandidates
from judgebench.tasks.select.outcome import add_choice, next_command
from judgebench.tasks.select.recorded import recorded_candidates
from judgebench.tasks.select.scoring import gold_for, on_shared_items, priced


@notes_once()
def execute(run: Run) -> RunResult:
    settings, select = _with_the_benchmarks_votes(run.settings), run.settings.select
    recorded = load_labels(settings)
    workload = recorded_workload(settings, recorded)
    run.speak(workload.language)
    rows = without_stale_labels(on_questions(recorded.judgments, workload), workload.answers, recorded.answers)
    labels = _labels(rows, workload)
    candidates = recorded_candidates(rows, own_files(settings.judgments)) if settings.judgments else []
    identity = workload.identity() | labels_identity(rows)
    result = workload.result(workload.answers)
    cascade, set_aside = list(select.cascade), set[str]()
    if settings.judgments and not any((select.judges, select.prompts, select.rubrics, select.remedies, select.rewrite)):
        run.begin(identity, select.model_dump(mode="json"))
        gold = gold_for(candidates, labels)
    else:
        if not workload.answers:
            raise InputError(worded("candidates_need_answers"))
        with TemporaryDirectory() as scratch:
            live = LiveCandidates(run, workload, _judge_for(labels, settings), labels, Path(scratch))
            _check_names([*live.entrants, *(c.name for c in candidates)], cascade := cascade or live.cascade)
            run.begin(identity, [select.model_dump(mode="json"), [e.judge.traits for e in live.entrants.values()]])
            plain = live.judged()
            gold = gold_for([*candidates, *plain], labels)
            candidates += [*plain, *live.tuned(plain, gold)]
        result.files, result.examples, set_aside = live.files, live.diffs, live.set_aside
    _check_names([candidate.name for candidate in candidates], cascade)
    result.judgments = [*(judgment for candidate in candidates for judgment in candidate.judgments), *labels]
    if run.caller.stopped_by:
        result.lead.append(Phrases(result.language)("select_stopped"))
    elif not settings.dry_run:
        _choose(result, *on_shared_items(priced(candidates, select.costs), gold, set_aside), cascade, run)
    return run.finish(result, worded("name_of_selection", count=len(candidates)))


def _choose(result: RunResult, candidates: Sequence[Candidate], gold: Gold, cascade: Sequence[str], run: Run) -> None:
    tolerance, seed = run.settings.select.tolerance, run.settings.seed
    _check_names([candidate.name for candidate in candidates], cascade)
    choice = choose(methods(candidates, gold, cascade), gold, tolerance, seed)
    if cascade and all(scored.escalated is None for scored in choice.field):
        note("no_cascade_of_grades")
    failed = {c.name: sum(verdict is None for verdict in gold.verdicts(c.rater).values()) for c in candidates}
    add_choice(result, choice, gold, failed, tolerance, seed)
    for chosen in (candidate for candidate in candidates if candidate.name == choice.chosen.name):
        result.rater = chosen.name
        result.estimates += about_the_rater(chosen.rater, answer_styles(result.answers), Estimator(seed))
    result.next_command = next_command(run.folder.path)


def _with_the_benchmarks_votes(settings: RunSettings) -> RunSettings:
    own = settings.questions or settings.question or own_files([*settings.judgments, *settings.answers])
    named = settings.invocation.benchmark_chosen or settings.invocation.benchmark_named
    if settings.votes or not settings.benchmark.votes or (own and not named):
        return settings
    return settings.model_copy(update={"votes": (RELEASED,)})


def _labels(rows: Sequence[Judgment], workload: Workload) -> list[Judgment]:
    labels = [row for row in rows if row.person and not row.picked]
    if picked := sum(row.picked for row in rows):
        note("picked_labels_unused", count=picked)
    if not labels and workload.benchmark:
        labels = on_questions(workload.benchmark.right_answers(workload.folder), workload)
    if not labels:
        raise InputError(worded("select_needs_labels"))
    if len(models := {answer.model for answer in workload.answers}) == 1:
        return [label.on(model=min(models)) if label.model == UNNAMED_MODEL else label for label in labels]
    return labels


def _judge_for(labels: Sequence[Judgment], settings: RunSettings) -> JudgeSettings:
    """Unless a mode was asked for, the one that gives what people gave."""
    judge = settings.judge
    asked = judge.mode != JudgeSettings().mode or {"judge", "judge.mode"} & settings.invocation.overrides.keys()
    if asked or any(label.kind == judge.mode_class.kind for label in labels):
        return judge
    return judge.model_copy(update={"mode": labels[0].mode})


def _check_names(names: Sequence[str], cascade: Sequence[str]) -> None:
    if twice := {name for name in names if names.count(name) > 1}:
        raise InputError(worded("candidates_of_one_name", twice=some_of(twice)))
    if set(cascade) - set(names) or len(set(cascade)) == 1:
        raise InputError(worded("cascade_of_unknown", names=some_of(names, 20)))
