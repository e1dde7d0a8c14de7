"""task=select: choose among judges by people's labels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from judgebench.analysis.estimator import Estimator
from judgebench.analysis.figures import HELD_OUT_AGREEMENT
from judgebench.analysis.style import answer_styles
from judgebench.analysis.summary import about_the_rater
from judgebench.benchmarks.base import RELEASED
from judgebench.data.judgments.mark_rows import UNNAMED_MODEL
from judgebench.data.labelling.stale_labels import without_stale_labels
from judgebench.errors import InputError
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import Phrases, note, some_of, worded
from judgebench.pipeline.estimate import measured
from judgebench.pipeline.labels import labels_setup, on_questions
from judgebench.pipeline.prepare import prepare_recorded
from judgebench.pipeline.publish import publish
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.task import Task
from judgebench.pipeline.workload import Workload, own_files
from judgebench.records import Judgment
from judgebench.report.result import Evidence, Example, Measured, RunResult, Section
from judgebench.tasks.select.candidates import Candidate, recorded_candidates
from judgebench.tasks.select.choice import choose
from judgebench.tasks.select.combinations import methods
from judgebench.tasks.select.gold import AnswerKey, gold_for, on_shared_items, priced
from judgebench.tasks.select.live import LiveCandidates
from judgebench.tasks.select.outcome import CHARTS, beside_length, choice_estimates, choice_section
from judgebench.tasks.select.settings import SelectSettings


class Select(Task):
    Options = SelectSettings
    charts: ClassVar = CHARTS
    ignores = ("model", "baseline")

    @classmethod
    def adapt(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Moves `judge.cascade` to `select.cascade` for recorded judges.

        Those go by their own names, and need no preset.
        """
        judge = values.get("judge")
        if not (values.get("judgments") and isinstance(judge, dict) and judge.get("cascade")):
            return values
        select = values.get("select", {}) | {"cascade": judge["cascade"]}
        return values | {"judge": judge | {"cascade": []}, "select": select}

    def execute(self, run: Run) -> RunResult:
        settings = _with_the_benchmarks_votes(run.settings)
        workload, recorded = prepare_recorded(run, settings)
        rows = without_stale_labels(recorded.judgments, workload.answers, recorded.answers)
        labels = _labels(rows, workload)
        contest = _judged(run, settings, workload, rows, labels)
        judgments = [*(judgment for candidate in contest.candidates for judgment in candidate.judgments), *labels]
        evidence = workload.evidence(workload.answers, judgments=judgments)
        if run.caller.stopped_by or settings.dry_run:
            result, section = measured(evidence, (), ()), Section(lead=[Phrases(evidence.language)("select_stopped")])
        else:
            result, section = _choose(run, evidence, contest)
        section = replace(section, files={**contest.files, **section.files}, examples=contest.diffs, charts=CHARTS)
        return publish(run, worded("name_of_selection", count=len(contest.candidates)), result, section)


@dataclass(frozen=True)
class _Contest:
    """The candidates with their verdicts, and the labels that they are scored by."""

    candidates: Sequence[Candidate]
    gold: AnswerKey
    # The names of a cascade's members, if one is asked for.
    cascade: Sequence[str]
    # What tuning on the labels used and made.
    set_aside: Collection[str] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    diffs: Sequence[Example] = ()


def _judged(
    run: Run, settings: RunSettings, workload: Workload, rows: Sequence[Judgment], labels: Sequence[Judgment]
) -> _Contest:
    """Begins the run, and gathers each candidate judge's verdicts with the labels to score them by.

    Recorded verdicts are used as they are. Any other candidates judge the answers now, and are tuned if that is asked
    for.
    """
    select = run.options(SelectSettings)
    recorded = recorded_candidates(rows, own_files(settings.judgments)) if settings.judgments else []
    setup = workload.setup() | labels_setup(rows)
    if settings.judgments and not any((select.judges, select.prompts, select.rubrics, select.remedies, select.rewrite)):
        run.begin(setup, select.model_dump(mode="json"))
        contest = _Contest(recorded, gold_for(recorded, labels), select.cascade)
    elif not workload.answers:
        raise InputError(worded("candidates_need_answers"))
    else:
        with TemporaryDirectory() as scratch:
            live = LiveCandidates(run, workload, _judge_for(labels, settings), labels, Path(scratch))
            cascade = select.cascade or live.cascade
            _check_names([*live.entrants, *(candidate.name for candidate in recorded)], cascade)
            run.begin(setup, [select.model_dump(mode="json"), [e.judge.traits for e in live.entrants.values()]])
            plain = live.judged()
            gold = gold_for([*recorded, *plain], labels)
            candidates = [*recorded, *plain, *live.tuned(plain, gold)]
        contest = _Contest(candidates, gold, cascade, live.set_aside, live.files, live.diffs)
    _check_names([candidate.name for candidate in contest.candidates], contest.cascade)
    return contest


def _choose(run: Run, evidence: Evidence, contest: _Contest) -> tuple[Measured, Section]:
    select, seed = run.options(SelectSettings), run.settings.seed
    candidates, gold = on_shared_items(priced(contest.candidates, select.costs), contest.gold, contest.set_aside)
    _check_names([candidate.name for candidate in candidates], contest.cascade)
    choice = choose(methods(candidates, gold, contest.cascade), gold, select.tolerance, seed)
    if contest.cascade and all(scored.escalated is None for scored in choice.field):
        note("no_cascade_of_grades")
    styles = answer_styles(evidence.answers)
    estimates = [*choice_estimates(choice, gold, seed), *beside_length(choice, gold, styles, seed)]
    for chosen in (candidate for candidate in candidates if candidate.name == choice.chosen.name):
        evidence = replace(evidence, rater=chosen.name)
        estimates += about_the_rater(chosen.rater, styles, Estimator(seed))
    result = measured(evidence, estimates, [HELD_OUT_AGREEMENT])
    return result, choice_section(result, choice, gold, select.tolerance, run.folder.path)


def _with_the_benchmarks_votes(settings: RunSettings) -> RunSettings:
    has_user_inputs = settings.questions or settings.question or own_files([*settings.judgments, *settings.answers])
    named = settings.invocation.benchmark_chosen or settings.invocation.benchmark_named
    if settings.votes or not settings.benchmark.votes or (has_user_inputs and not named):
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
    """Gives the judge's settings with the mode that gives what people gave, unless the user asked for a mode."""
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
