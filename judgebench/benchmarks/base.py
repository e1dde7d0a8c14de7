"""A benchmark's questions, references and released answers."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.gold_pairs import OUTPUTS, read_gold_pairs
from judgebench.data.questions.answers import read_answers
from judgebench.data.questions.question_files import read_questions, with_references
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.messages import some_of
from judgebench.records import REFERENCE_CATEGORIES, Answer, Question
from judgebench.settings import Language, Settings

logger = logging.getLogger(__name__)

_SHIPPED = Path(__file__).with_name("starters")


class BenchmarkSettings(Settings):
    """Paths are relative to the data folder."""

    name: str
    language: Language = "en"
    questions: str | None = None
    # In place of `questions` and `answers`: files in LLMBar's layout, which hold both.
    pairs: tuple[str, ...] = ()
    # The questions come with the package, and are not in the data folder.
    shipped: bool = False
    # Used in place of the references in the questions file.
    references: str | None = None
    reference_categories: tuple[str, ...] = REFERENCE_CATEGORIES
    # What to tell the user when the references are used.
    reference_notice: str | None = None
    prompts: str | None = None
    # Released answers, by the model's label.
    answers: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    # The questions as the released answers saw them, if that is another file.
    answered_questions: str | None = None
    # By label: the ids of questions that were reworded after that model answered them.
    reworded: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    baseline: str | None = None
    judgments: tuple[str, ...] = ()
    votes: tuple[str, ...] = ()
    # The votes are right answers and not opinions, so agreement with them is accuracy.
    gold: bool = False


def load_questions(benchmark: BenchmarkSettings, folder: DataFolder) -> list[Question]:
    if benchmark.pairs:
        return [pair.question for pair in read_gold_pairs(map(folder.fetch, benchmark.pairs))]
    questions = read_questions(_questions_file(benchmark, folder), FileSettings())
    if benchmark.references is None:
        return questions
    bare = [replace(question, references=()) for question in questions]
    return with_references(bare, folder.fetch(benchmark.references), FileSettings())


def released_answers(
    benchmark: BenchmarkSettings, folder: DataFolder, questions: Sequence[Question], only: str | None = None
) -> list[Answer]:
    """Every released model's answers, or `only` one's, to those of `questions` whose wording it saw."""
    labels = OUTPUTS if benchmark.pairs else tuple(benchmark.answers)
    if not labels:
        raise InputError(f"{benchmark.name} has no released answers. Give a model, or answers=FILE.")
    if only is not None and only not in labels:
        raise InputError(f"{benchmark.name} has no released answers by {only}. It has {', '.join(labels)}.")
    if benchmark.pairs:
        asked = {(question.id, question.turns) for question in questions}
        pairs = read_gold_pairs(map(folder.fetch, benchmark.pairs))
        outputs = [a for pair in pairs if (pair.question.id, pair.question.turns) in asked for a in pair.answers]
        return [answer for label in labels if only in (None, label) for answer in outputs if answer.model == label]
    source = benchmark.answered_questions
    answered = read_questions(folder.fetch(source) if source else _questions_file(benchmark, folder), FileSettings())
    wording = {question.id: question.turns for question in answered}
    answers: list[Answer] = []
    dropped: dict[str, list[str]] = {}
    for label in [only] if only else benchmark.answers:
        reworded = benchmark.reworded.get(label, ())
        served = {q.id for q in questions if wording.get(q.id) == q.turns and q.id not in reworded}
        for question in questions:
            if question.id not in served:
                dropped.setdefault(question.id, []).append(label)
        released = read_answers([folder.fetch(benchmark.answers[label])], FileSettings(), answered)
        answers += [replace(answer, model=label) for answer in released if answer.question_id in served]
    if not answers:
        raise InputError(f"None of the released answers of {benchmark.name} is to these questions as they are worded.")
    if dropped:
        logger.warning(
            "The released answers of %s are left out for %d question(s) whose wording has changed: %s.",
            some_of(label for labels in dropped.values() for label in labels),
            len(dropped),
            some_of(dropped),
        )
    return answers


def released_judgments(
    benchmark: BenchmarkSettings, folder: DataFolder, files_of: Literal["judgments", "votes"]
) -> list[Path]:
    """The published files of judges' verdicts, or of votes."""
    published = benchmark.judgments if files_of == "judgments" else benchmark.votes
    if not published:
        raise InputError(f"{benchmark.name} has no released {files_of}. Give {files_of}=FILE, or another benchmark.")
    return [folder.fetch(path) for path in published]


def _questions_file(benchmark: BenchmarkSettings, folder: DataFolder) -> Path:
    if benchmark.questions is None:
        raise InputError(f"The benchmark {benchmark.name} needs `questions` or `pairs`.")
    return _SHIPPED / benchmark.questions if benchmark.shipped else folder.fetch(benchmark.questions)
