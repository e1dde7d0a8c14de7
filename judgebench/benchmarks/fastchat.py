"""A benchmark in FastChat's layout: a file of questions, one of references, and one of answers for each model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from judgebench.benchmarks.base import Benchmark
from judgebench.data.downloads import DataFolder
from judgebench.data.questions.answers import answer_files, read_answers
from judgebench.data.questions.question_files import read_questions, with_references
from judgebench.data.tables.reading import FileSettings
from judgebench.errors import InputError
from judgebench.messages import note, some_of, worded
from judgebench.records import Answer, Question

_SHIPPED = Path(__file__).with_name("starters")


class FastChatBenchmark(Benchmark):
    questions: str | None = None
    # The questions come with the package, and are not in the data folder.
    shipped: bool = False
    # Used in place of the references in the questions file.
    references: str | None = None
    # The ids of the questions whose reference there is wrong, and which keep their own.
    wrong_references: tuple[str, ...] = ()
    # Released answers, by the model's name.
    answers: dict[str, str] = Field(default_factory=dict)
    # The questions as the released answers saw them, if that is another file.
    answered_questions: str | None = None
    # By model: the ids of questions that were reworded after it answered them.
    reworded: dict[str, tuple[str, ...]] = Field(default_factory=dict)

    def load_questions(self, folder: DataFolder) -> list[Question]:
        questions = read_questions(self._questions_file(folder), FileSettings())
        if self.references is None:
            return questions
        bare = [replace(question, references=()) for question in questions]
        referenced = with_references(bare, folder.fetch(self.references), FileSettings())
        return [
            original if original.id in self.wrong_references else other
            for original, other in zip(questions, referenced, strict=True)
        ]

    @property
    def has_published_references(self) -> bool:
        return not self.wrong_references

    @property
    def released_models(self) -> Sequence[str]:
        return tuple(self.answers)

    def load_answers(self, folder: DataFolder, questions: Sequence[Question], models: Sequence[str]) -> list[Answer]:
        source = self.answered_questions
        answered = read_questions(folder.fetch(source) if source else self._questions_file(folder), FileSettings())
        wording = {question.id: question.turns for question in answered}
        answers: list[Answer] = []
        dropped: dict[str, list[str]] = {}
        for model in models:
            reworded = self.reworded.get(model, ())
            served = {q.id for q in questions if wording.get(q.id) == q.turns and q.id not in reworded}
            for question in questions:
                if question.id not in served:
                    dropped.setdefault(question.id, []).append(model)
            released = read_answers(answer_files([folder.fetch(self.answers[model])], FileSettings()), answered)
            answers += [replace(answer, model=model) for answer in released if answer.question_id in served]
        if not answers:
            raise InputError(worded("no_released_answer_fits", name=self.name))
        if dropped:
            names = some_of(model for lacking in dropped.values() for model in lacking)
            note("released_answers_reworded", models=names, count=len(dropped), ids=some_of(dropped))
        return answers

    def _questions_file(self, folder: DataFolder) -> Path:
        if self.questions is None:
            raise InputError(worded("benchmark_lacks_questions", name=self.name))
        return _SHIPPED / self.questions if self.shipped else folder.fetch(self.questions)
