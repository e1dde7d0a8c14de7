"""The questions of a run, and the answers that it was given."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

from judgebench.answering.simulated_user import for_simulated_user
from judgebench.benchmarks.base import RELEASED, Benchmark
from judgebench.data.downloads import DataFolder
from judgebench.data.questions.answers import embedded_questions, read_answers
from judgebench.data.questions.case_book import SHEET_SUFFIXES, CaseBook, case_book
from judgebench.data.questions.columns import ANSWER, USUAL
from judgebench.data.questions.conversations import CaseFile, answer_files
from judgebench.data.questions.embedded import refuse_unknown_question_column
from judgebench.data.questions.question_files import questions_in, spread_subset, with_references
from judgebench.data.questions.traces import traced_conversations
from judgebench.data.run_folder import ANSWERS, JUDGMENTS, is_of_unfinished_run, is_run_file, table_files
from judgebench.data.tables.reading import FileSettings, read_rows, read_text
from judgebench.data.tables.rows import column_name
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.judging.prompts.templates import words_in
from judgebench.judging.rubric.checks import Check
from judgebench.judging.rubric.files import load_rubric
from judgebench.language import is_japanese, main_language
from judgebench.messages import Note, collected_notes, note, notes_dropped, notes_in, some_of, unchecked, worded
from judgebench.pipeline.gate import critical_ids
from judgebench.pipeline.settings import RunSettings
from judgebench.records import Answer, Question, Setup
from judgebench.report.exports.workbook.book import MARKED_FILE
from judgebench.report.mlflow.store import Tracker
from judgebench.report.mlflow.traces import TRACES, read_traces
from judgebench.report.result import Evidence
from judgebench.settings import Language

_FIRST_BYTES = 20_000
_EXAMPLE, _EXAMPLES = "example:", Path(__file__).parents[1] / "data" / "examples"


def _beginning(path: Path, encoding: str) -> str:
    """Reads the start of a file. It is empty if the file cannot be read, which the file's own reader then reports."""
    with suppress(InputError, LookupError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError):
        if path.suffix.lower() != ".xlsx":
            with path.open("rb") as file:
                return file.read(_FIRST_BYTES).decode(encoding, errors="ignore")
        with zipfile.ZipFile(path) as book, book.open("xl/sharedStrings.xml") as strings:
            return re.sub(r"<[^>]*>?", " ", strings.read(_FIRST_BYTES).decode(errors="ignore"))
    return ""


@contextmanager
def in_the_language_of(paths: Sequence[Path], settings: RunSettings) -> Iterator[None]:
    if settings.shown_language or not any(is_japanese(_beginning(path, settings.encoding)) for path in paths):
        yield
        return
    try:
        with notes_in("ja"):
            yield
    except InputError as error:
        error.language = "ja"
        raise


@dataclass(frozen=True)
class Workload:
    # After `limit`; `all_questions` is before it.
    questions: Sequence[Question]
    all_questions: Sequence[Question]
    # None when the questions are the user's own.
    benchmark: Benchmark | None
    folder: DataFolder
    language: Language
    answers: Sequence[Answer] = ()
    max_turns: int | None = None
    case_book: CaseBook | None = None
    ui_language: Language | None = None

    @property
    def shown_language(self) -> Language:
        return self.ui_language or self.language

    @property
    def benchmark_name(self) -> str | None:
        return self.benchmark.name if self.benchmark else None

    def setup(self) -> Setup:
        content: list[object] = [
            (q.id, q.wording if q.open_ended else q.turns, q.category, q.references, q.fields) for q in self.questions
        ]
        # Only where there are any, so that other runs keep their hash.
        content += [(q.id, q.wording) for q in self.questions if q.history]
        content += [(q.id, q.turn_fields) for q in self.questions if q.turn_fields]
        return Setup(benchmark=self.benchmark_name, questions_hash=content_hash(content), language=self.language)

    def evidence(self, answers: Sequence[Answer], **more: Any) -> Evidence:
        return Evidence(
            language=self.shown_language,
            benchmark=self.benchmark_name,
            questions=self.questions,
            answers=answers,
            case_book=self.case_book,
            **more,
        )

    def within_limit(self, answers: Sequence[Answer]) -> list[Answer]:
        turns = {q.id: (self.max_turns or inf) if q.open_ended else len(q.turns) for q in self.questions}
        return [answer for answer in answers if answer.turn <= turns.get(answer.question_id, 0)]

    def released_answers(self, only: str | None = None) -> list[Answer]:
        if self.benchmark is None:
            raise InputError(worded("released_answers_need_benchmark"))
        return self.within_limit(self.benchmark.released_answers(self.folder, self.all_questions, only))


def own_files(sources: Sequence[str]) -> list[Path]:
    return [
        _EXAMPLES / f"{source.removeprefix(_EXAMPLE)}.csv" if source.startswith(_EXAMPLE) else Path(source).expanduser()
        for source in sources
        if source != RELEASED and not source.startswith(TRACES)
    ]


def named_benchmark(sources: Sequence[str]) -> str | None:
    """Returns the one benchmark that the answers of these runs name.

    The name is data, so only ever look it up among the presets.
    """
    places = [path.with_name(ANSWERS) if path.name == JUDGMENTS else path for path in own_files(sources)]
    files = [file for place in places for file in (place.rglob(ANSWERS) if place.is_dir() else [place])]
    ours = [file for file in files if file.suffix == ".jsonl" and is_run_file(file)]
    names = {row.text("benchmark") for file in ours for row in read_rows(file, FileSettings())}
    return names.pop() if len(names) == 1 else None


def load_workload(settings: RunSettings) -> Workload:
    user_files = [*filter(None, [settings.questions, settings.references]), *own_files(settings.answers)]
    with in_the_language_of(user_files, settings):
        with collected_notes() as notes:
            workload = _workload(settings, user_files)
        _refuse_columns_mapped_in_vain(notes, len(table_files(user_files, ANSWERS)))
        return workload


def _refuse_columns_mapped_in_vain(notes: Sequence[Note], files: int) -> None:
    """Refuses a `columns` entry that none of the run's files has.

    One `columns` serves all the files, so a column need be in only one of them.
    """
    lacking = [note.values or {} for note in notes if note.key == "named_column_absent"]
    counts = Counter(name for values in lacking for name in str(values["names"]).split(", "))
    if nowhere := [name for name, count in counts.items() if count >= files]:
        unchecked("named_column_nowhere", names=", ".join(nowhere))


def _workload(settings: RunSettings, user_files: Sequence[Path]) -> Workload:
    folder = DataFolder(settings.data_dir)
    files = _file_settings(settings)
    if settings.sheets and not any(path.suffix.lower() == ".xlsx" or path.is_dir() for path in user_files):
        raise InputError(worded("sheets_need_workbook"))
    if settings.layout and not (settings.questions or own_files(settings.answers)):
        raise InputError(worded("layout_needs_a_file"))
    if settings.trace_filter and settings.traced_experiment is None:
        raise InputError(worded("filter_needs_traces"))
    sources = answer_files(own_files(settings.answers), files)
    # One function cannot know two layouts, so beside answers it is theirs.
    of_questions = files.model_copy(update={"layout": None}) if sources else files
    asking = CaseFile(settings.questions, "", of_questions, holds_answers=False) if settings.questions else None
    user_questions, traced = _traced(settings) or (_own_questions(settings, asking, sources), None)
    questions = user_questions if user_questions is not None else settings.benchmark.load_questions(folder)
    if settings.references:
        questions = with_references(questions, settings.references, settings.files)
    if settings.user_model:
        questions = for_simulated_user(questions)
    asked = _within_limit(questions, settings)
    turns = settings.max_turns
    workload = Workload(
        questions=[
            replace(q, turns=q.turns[:turns], unasked=q.turns[turns:] if turns else (), references=q.references[:turns])
            for q in asked
        ],
        max_turns=turns,
        ui_language=settings.ui_language,
        all_questions=questions,
        benchmark=settings.benchmark if user_questions is None else None,
        folder=folder,
        language=settings.language or main_language(question.opening for question in questions),
    )
    if traced:
        workload = replace(workload, answers=workload.within_limit(traced))
    elif settings.answers:
        workload = replace(workload, answers=_given_answers(settings, sources, workload))
    if "fastchat" in settings.export and any(question.open_ended for question in questions):
        raise InputError(worded("fastchat_needs_fixed_turns"))
    if "fastchat" in settings.export and any(answer.steps for answer in workload.answers):
        note("fastchat_drops_steps")
    if "workbook" in settings.export:
        workload = replace(workload, case_book=_sheet_to_mark(settings, [*filter(None, [asking]), *sources], questions))
    return workload


def _within_limit(questions: Sequence[Question], settings: RunSettings) -> list[Question]:
    """Keeps the questions that `limit` allows. A gate's critical cases are always kept."""
    kept = {question.id for question in spread_subset(questions, settings.limit, settings.seed)}
    if settings.gate.critical and len(kept) < len(questions):
        kept.update(critical_ids(settings.gate.critical, questions))
    return [question for question in questions if question.id in kept]


def _file_settings(settings: RunSettings) -> FileSettings:
    """Returns the settings for reading files, with the columns that the rubric, the template and the gate ask for."""
    judge, shown, checked, outcomes = settings.judge, list[str](), list[str](), list[str]()
    reference_only, as_shown = False, list[str]()
    if judge.rubric and Path(judge.rubric).expanduser().is_file():
        with notes_dropped():
            rubric = load_rubric(judge.rubric, "en", settings.encoding)
        shown += rubric.shown_columns or ()
        checks = [criterion for criterion in rubric.criteria if isinstance(criterion, Check)]
        checked += filter(None, (check.column for check in checks))
        outcomes += filter(None, (check.column for check in checks if check.check == "is_true"))
        if on_text := [check for check in checks if check.check in ("contains", "not_contains", "equals", "regex")]:
            as_shown += [*filter(None, (check.column for check in on_text)), *ANSWER, *USUAL["answer"]]
        reference_only = rubric.expected == "reference"
    if (template := Path(judge.prompts).expanduser()).is_file() and template.suffix not in (".json", ".jsonl"):
        shown += words_in(read_text(template))
    critical = [settings.gate.critical.column] if settings.gate.critical else []
    asked_for = {
        "kept": tuple(map(column_name, [*shown, *checked])),
        "needed": tuple(map(column_name, [*checked, *critical])),
        "outcomes": tuple(map(column_name, outcomes)),
        "as_shown": tuple(map(column_name, as_shown)),
        "layout": settings.layout,
        "expected_is_reference": reference_only,
        "goal_asks": settings.user_model is not None,
    }
    return settings.files.model_copy(update=asked_for)


def _sheet_to_mark(settings: RunSettings, files: Sequence[CaseFile], questions: Sequence[Question]) -> CaseBook:
    sheets = [file for file in files if file.path.suffix.lower() in SHEET_SUFFIXES]
    if not sheets or (len(sheets) > 1 and sheets[0].holds_answers):
        raise InputError(worded("workbook_needs_sheet"))
    if settings.output_dir and sheets[0].path.resolve() == (settings.output_dir / MARKED_FILE).resolve():
        raise InputError(worded("workbook_would_overwrite", sheets=sheets[0].path))
    # A sheet that is given in both roles is marked with its answers.
    return case_book([file for file in sheets if file.path == sheets[0].path][-1], questions)


def _traced(settings: RunSettings) -> tuple[list[Question], list[Answer]] | None:
    if (experiment := settings.traced_experiment) is None:
        return None
    if len(settings.answers) > 1 or settings.questions or settings.question or settings.invocation.benchmark_chosen:
        raise InputError(worded("traces_stand_alone"))
    return traced_conversations(
        read_traces(Tracker(settings.tracking_uri), experiment, settings.trace_filter), experiment
    )


def _own_questions(
    settings: RunSettings, asking: CaseFile | None, sources: Sequence[CaseFile]
) -> list[Question] | None:
    if settings.question is not None:
        if settings.questions or not settings.question.strip():
            raise InputError(worded("question_unusable"))
        return [Question(id="1", turns=(settings.question,))]
    if asking:
        return questions_in(asking, answered=bool(settings.answers))
    if sources and RELEASED not in settings.answers and not settings.invocation.benchmark_chosen:
        for path in (source.path for source in sources if is_of_unfinished_run(source.path)):
            unchecked("answers_of_unfinished_run", path=path)
        embedded = embedded_questions(sources)
        if embedded is None:
            refuse_unknown_question_column(sources)
        elif embedded.benchmark != settings.benchmark.name:
            if embedded.benchmark:
                note("benchmark_has_no_preset", name=embedded.benchmark)
            return list(embedded.questions)
    return None


def _given_answers(settings: RunSettings, sources: Sequence[CaseFile], workload: Workload) -> list[Answer]:
    answers = workload.released_answers() if RELEASED in settings.answers else []
    others = []
    for file in sources:
        benchmark = None if is_run_file(file.path) else workload.benchmark
        if (
            theirs := benchmark.read_answers(file.path, file.name, workload.all_questions) if benchmark else None
        ) is None:
            others.append(file)
        answers += workload.within_limit(theirs or ())
    if others:
        answers += workload.within_limit(read_answers(others, workload.all_questions))
    if not answers:
        raise InputError(worded("answers_match_no_question", answers=some_of(settings.answers)))
    return answers
