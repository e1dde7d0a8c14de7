"""Step 1: read the inputs, set up the models and check everything, before any call that costs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from judgebench.benchmarks.base import RELEASED
from judgebench.benchmarks.fastchat import FastChatBenchmark
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.recorded import Recorded
from judgebench.data.questions.question_files import spread_subset
from judgebench.errors import InputError
from judgebench.judging.cases import pairings
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.panels import Panel
from judgebench.language import main_language
from judgebench.messages import Note, note, some_of, unchecked, worded
from judgebench.pipeline.comparability import live_differences, say_what_differs
from judgebench.pipeline.gate import check_gate
from judgebench.pipeline.judges import build_judge, judge_setup, questions_for_panel, try_before_loading
from judgebench.pipeline.labels import labels_beside, labels_setup, load_labels, on_questions
from judgebench.pipeline.lineup import Lineup, build_lineup, keep_answers
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.unused import refuse_unused
from judgebench.pipeline.workload import Workload, load_workload
from judgebench.records import CHECKLIST, LATENCY, Question
from judgebench.stats.intervals import RATE_SCALE, UNBOUNDED
from judgebench.stats.sequential import FEWEST_IN_A_ROUND, round_sizes


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Says who is to answer which questions, and who is to judge."""

    workload: Workload
    lineup: Lineup
    judge: Panel
    # With the references that the judge is to see.
    questions: Sequence[Question]
    # Empty unless the judge compares.
    pairs: Sequence[tuple[str, str]]
    # The model that the others play, if there is one.
    against: str | None
    votes: Recorded
    # From how the benchmark's published figures were made. None if it has none of this kind.
    differences: list[Note] | None

    @property
    def asked(self) -> list[Question]:
        """Gives its questions as the players get them."""
        whole = {question.id: question for question in self.workload.questions}
        return [whole[question.id] for question in self.questions]


def prepare(run: Run, workload: Workload, *own_inputs: object) -> Plan:
    """Sets up and checks a run. `own_inputs` are whatever else tells a task's run from another."""
    settings = run.settings
    run.set_language(workload.language)
    judge = build_judge(run, workload, settings.judge)
    lineup = build_lineup(run, workload, needs_opponent=settings.judge.compares)
    against = settings.judge.against or lineup.baseline
    pairs = pairings(lineup.names, against) if settings.judge.compares else []
    if settings.judgments:
        raise InputError(worded("evaluate_makes_judgments"))
    if settings.judge.pairs == "voted" and not settings.votes:
        raise InputError(worded("voted_needs_votes"))
    votes = labels_beside(judge, settings, workload)
    # First, since a fault of the file may be why the judge has nothing to check.
    _refuse_unchecked_under_gate(run)
    questions = questions_for_panel(judge, run, workload, lineup.extras)
    check_gate(settings.gate, judge.mode.kind, judge.mode.scale, workload.questions, lineup.tries)
    if judge.mode.kind == "reward":
        _refuse_what_needs_a_scale(settings)
    _check_planning(settings, workload, lineup, judge.mode)
    _name_what_goes_unchecked(judge.mode, questions, lineup)
    if run.saved:
        # An open judge sees one batch at a time, whose tools need not be all that there are.
        judge.mode.check_tools(workload.all_questions, lineup.given)
    refuse_unused(run.notes, settings.invocation)
    _refuse_unchecked_under_gate(run)
    say_what_differs(differences := live_differences(judge, workload, against), workload)
    try_before_loading(judge, run, lineup.loads_weights)

    setup = lineup.setup(settings) | judge_setup(judge) | workload.setup() | labels_setup(votes.judgments)
    traits, references = [player.traits for player in lineup.players], [q.references for q in questions]
    run.begin(setup, [pairs, settings.judge.pairs, settings.judge.max_pairs, traits, references, *own_inputs])
    run.expected_columns = judge.mode.expected_columns
    keep_answers(run, lineup, workload)
    return Plan(
        workload=workload,
        lineup=lineup,
        judge=judge,
        questions=questions,
        pairs=pairs,
        against=against,
        votes=votes,
        differences=differences,
    )


def _check_planning(settings: RunSettings, workload: Workload, lineup: Lineup, mode: JudgeMode) -> None:
    low, high = {"grade": mode.scale, "reward": UNBOUNDED}.get(mode.kind, RATE_SCALE)
    if settings.sft.floor is not None and not low <= settings.sft.floor <= high:
        raise InputError(worded("sft_floor_off_the_scale", low=low, high=high))
    sizes = {"detect": settings.detect, "early_stop.margin": settings.early_stop and settings.early_stop.margin}
    for key, size in sizes.items():
        if size and size >= high - low:
            raise InputError(worded("off_the_scale", key=key, low=low, high=high))
    if settings.early_stop is None:
        return
    if len(lineup.names) < 2 or (workload.benchmark and not workload.benchmark.about_models):
        raise InputError(worded("early_stop_needs_models"))
    if len(round_sizes(count := len(workload.questions))) < 2:
        raise InputError(worded("early_stop_needs_questions", fewest=2 * FEWEST_IN_A_ROUND, count=count))


def _refuse_what_needs_a_scale(settings: RunSettings) -> None:
    asked = {
        "label_sheet": settings.label_sheet.items or settings.label_sheet.unsure,
        "export=fastchat": "fastchat" in settings.export,
        "export=workbook": "workbook" in settings.export,
    }
    if key := next((key for key, is_asked in asked.items() if is_asked), None):
        raise InputError(worded("rewards_have_no_scale", key=key))


def _refuse_unchecked_under_gate(run: Run) -> None:
    if run.settings.gate.is_set and (causes := [str(message) for message in run.notes if message.unchecked]):
        raise InputError(worded("gate_cannot_check", causes=" ".join(causes)))


def _name_what_goes_unchecked(mode: JudgeMode, questions: Sequence[Question], lineup: Lineup) -> None:
    """Notes whatever the user's files ask for that this run cannot check.

    `questions` hold only the references that the judge is to see.
    """
    if mode.reads_latency and LATENCY not in lineup.extras and not any(q.fields.get(LATENCY) for q in questions):
        unchecked("latency_unknown", latency=LATENCY)
    if mode.reads_steps and (unknown := [a.question_id for a in lineup.given if a.steps is None and a.status == "ok"]):
        unchecked("steps_unknown", ids=some_of(unknown))
    if mode.reads_steps and lineup.without_steps:
        unchecked("player_without_steps", models=some_of(lineup.without_steps))
    if not mode.marks_points:
        asking = (question for question in questions if question.fields.get(CHECKLIST) or question.expected)
        if unseen := [question.id for question in asking if not any(question.references)]:
            unchecked("points_not_marked", mode=mode.name, ids=some_of(unseen))


def prepare_recorded(run: Run, settings: RunSettings) -> tuple[Workload, Recorded]:
    """Loads the inputs of a task that starts from recorded verdicts and votes. Those beyond `limit` are left out."""
    recorded = load_labels(settings)
    workload = _recorded_workload(settings, recorded)
    run.set_language(workload.language)
    return workload, replace(recorded, judgments=on_questions(recorded.judgments, workload))


def _recorded_workload(settings: RunSettings, recorded: Recorded) -> Workload:
    """Loads whatever is known of the questions and answers behind recorded verdicts, which may be nothing."""
    released = RELEASED in (*settings.judgments, *settings.votes)
    asked_for = settings.questions or settings.answers or settings.invocation.benchmark_chosen
    if released or asked_for or (not recorded.questions and _is_the_benchmark(settings, recorded)):
        workload = load_workload(settings)
        if workload.answers:
            return workload
        if released and not recorded.answers and settings.benchmark.released_models:
            return replace(workload, answers=workload.released_answers())
        return replace(workload, answers=workload.within_limit(recorded.answers))
    questions = recorded.questions
    if settings.limit and not questions:
        ids = dict.fromkeys(judgment.question_id for judgment in recorded.judgments)
        questions = [Question(id=question_id, turns=("",)) for question_id in sorted(filter(None, ids))]
    workload = Workload(
        questions=spread_subset(questions, settings.limit, settings.seed),
        all_questions=questions,
        benchmark=settings.benchmark if settings.invocation.benchmark_named else None,
        folder=DataFolder(settings.data_dir),
        language=settings.language or main_language(question.turns[0] for question in questions),
        max_turns=settings.max_turns,
        ui_language=settings.ui_language,
    )
    return replace(workload, answers=workload.within_limit(recorded.answers))


def _is_the_benchmark(settings: RunSettings, recorded: Recorded) -> bool:
    """Says whether recorded verdicts are on the benchmark's questions.

    The questions must be here and the ids exactly theirs, since a wrong guess would mislabel categories.
    """
    folder, benchmark = DataFolder(settings.data_dir), settings.benchmark
    file = benchmark.questions if isinstance(benchmark, FastChatBenchmark) else None
    if not file or not (folder.root / file).is_file():
        return False
    if {q.id for q in benchmark.load_questions(folder)} != {judgment.question_id for judgment in recorded.judgments}:
        return False
    note("ids_are_the_benchmarks", name=benchmark.name)
    return True
