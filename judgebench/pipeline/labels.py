"""The recorded judgments and people's votes that a run was given."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from judgebench.analysis.estimator import grouped
from judgebench.benchmarks.base import RELEASED
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.files import JudgmentFile
from judgebench.data.judgments.raters import KnownRaters
from judgebench.data.judgments.recorded import Recorded, load_recorded
from judgebench.data.run_folder import is_run_file
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.judging.panels import Panel
from judgebench.messages import note, some_of, worded
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.workload import Workload, own_files
from judgebench.records import HUMAN, Judgment, Setup


def load_labels(
    settings: RunSettings, known_models: Collection[str] = (), scale: tuple[float, float] | None = None
) -> Recorded:
    def files(kind: Literal["judgments", "votes"], sources: Sequence[str]) -> list[Path]:
        if RELEASED not in sources:
            return own_files(sources)
        if settings.questions or settings.question:
            raise InputError(worded("released_needs_benchmark", kind=kind))
        return own_files(sources) + settings.benchmark.released_judgments(DataFolder(settings.data_dir), kind)

    judgments, votes = files("judgments", settings.judgments), files("votes", settings.votes)

    def own_layout(path: Path, name: str) -> JudgmentFile | None:
        theirs = not (settings.questions or settings.question or is_run_file(path))
        return settings.benchmark.read_results(path, name, DataFolder(settings.data_dir)) if theirs else None

    known = KnownRaters(settings.model_raters, settings.human_raters, frozenset(known_models))
    recorded = load_recorded(
        judgments, votes, settings.files, settings.raters, known, settings.judge.scale or scale, own_layout
    )
    if (people := sorted({j.rater for j in recorded.judgments if j.person})) not in ([], [HUMAN]):
        note("people_counted", count=len(people), names=some_of(_unlike_names_first(people)))
    if picked := sum(j.picked for j in recorded.judgments):
        note("picked_labels", count=picked)
    if not settings.votes_are_random:
        return recorded
    return replace(
        recorded, judgments=[j.by(random_sample=True) if j.person and not j.picked else j for j in recorded.judgments]
    )


def _unlike_names_first(names: Sequence[str]) -> list[str]:
    """Puts one name of each numbered series first, so that a short list still shows a model among expert_1 to 50."""
    series = grouped(names, lambda name: name.rstrip("0123456789"))
    return list(dict.fromkeys([*(members[0] for members in sorted(series.values(), key=len)), *names]))


def on_questions(judgments: Sequence[Judgment], workload: Workload) -> list[Judgment]:
    """Gives judgments their questions' categories, and drops those beyond `limit` or `max_turns`."""
    categories = {question.id: question.category for question in workload.all_questions}
    unknown = [j.question_id for j in judgments if j.question_id is not None and j.question_id not in categories]
    if categories and unknown:
        note("verdicts_on_unknown_ids", count=len(unknown), ids=some_of(unknown))
    if len(workload.questions) < len(workload.all_questions):
        kept = {question.id for question in workload.questions}
        judgments = [judgment for judgment in judgments if judgment.question_id in kept]
    return [
        j.on(category=category) if j.category is None and (category := categories.get(j.question_id or "")) else j
        for j in judgments
        if j.turn <= (workload.max_turns or j.turn)
    ]


def labels_beside(panel: Panel, settings: RunSettings, workload: Workload) -> Recorded:
    """Loads the votes to compare a live judge with, and the answers that they were made on where those are known."""
    if not settings.votes:
        return Recorded([], [], [])
    live = {panel.name, *(judge.name for judge in panel.judges)}
    recorded = load_labels(settings, live, panel.mode.scale)
    # A recorded judge of the same name stays apart from the live one.
    labels = [
        j.by(rater=f"{j.rater} (recorded)") if j.rater in live and not j.person else j
        for j in on_questions(recorded.judgments, workload)
    ]
    released = RELEASED in settings.votes and settings.answers != (RELEASED,) and workload.benchmark is not None
    return replace(
        recorded, judgments=labels, answers=recorded.answers + (workload.released_answers() if released else [])
    )


def labels_setup(judgments: Sequence[Judgment]) -> Setup:
    """Describes the labels for the run's record: a hash of them, and the raters who count as people."""
    if not judgments:
        return Setup()
    content = [
        (
            j.rater,
            j.question_id,
            j.turn,
            j.model,
            j.opponent,
            j.criterion,
            j.winner,
            j.score,
            j.passed,
            j.weight,
            j.random_sample,
        )
        for j in judgments
    ]
    return Setup(labels_hash=content_hash(content), people=sorted({j.rater for j in judgments if j.person}))
