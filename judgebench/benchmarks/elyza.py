"""ELYZA-tasks-100: tasks with a reference and marking notes, and result files that hold answers with their grades."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from judgebench.benchmarks.base import Benchmark, Judged
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.files import JudgmentFile
from judgebench.data.questions.matching import plain
from judgebench.data.tables.reading import FileSettings, read_rows, rows_if_json
from judgebench.data.tables.rows import Row, as_text
from judgebench.judging.modes.marking_notes import MarkingNotes
from judgebench.messages import note, worded
from judgebench.records import Answer, Estimate, Failure, Grade, Judgment, Question, Source, Subject, only_reasoning

_NOTES = "eval_aspect"


class ElyzaTasks(Benchmark):
    questions: str
    # Result files, by model, and the judge that graded them.
    results: dict[str, str] = Field(default_factory=dict)
    results_judge: str = "grader"

    def load_questions(self, folder: DataFolder) -> list[Question]:
        rows = read_rows(folder.fetch(self.questions), FileSettings(), ("input", "output", _NOTES))
        return [
            Question(
                id=str(number),
                turns=(row.text("input") or "",),
                references=(row.text("output"),),
                fields={_NOTES: row.text(_NOTES) or ""},
            )
            for number, row in enumerate(rows, 1)
        ]

    @property
    def released_models(self) -> Sequence[str]:
        return tuple(self.results)

    def load_answers(self, folder: DataFolder, questions: Sequence[Question], models: Sequence[str]) -> list[Answer]:
        by_model = (self.read_answers(folder.fetch(self.results[model]), model, questions) for model in models)
        return [answer for answers in by_model for answer in answers or ()]

    def released_judgments(self, folder: DataFolder, files_of: Literal["judgments", "votes"]) -> list[Path]:
        if files_of == "votes":
            return super().released_judgments(folder, files_of)
        return [folder.fetch(path) for path in self.results.values()]

    def estimates(self, judged: Judged) -> Iterable[Estimate]:
        note("elyza_fixes_no_judge")
        return ()

    def read_answers(self, path: Path, name: str, questions: Sequence[Question]) -> list[Answer] | None:
        return [answer for _, answer in _answered(path, name, questions)] or None

    def read_results(self, path: Path, name: str, folder: DataFolder) -> JudgmentFile | None:
        """Reads a result file's answers and grades.

        Such a file is named after its model, and does not say who graded it.
        """
        released = path.resolve() in ((folder.root / result_file).resolve() for result_file in self.results.values())
        rater = self.results_judge if released else "grader"
        source = Source(rater, MarkingNotes.name, "grade", scale=MarkingNotes.usual_scale)
        recorded = JudgmentFile()
        for row, answer in _answered(path, name, self.load_questions(folder)):
            score = row.decimal("score")
            # Its tool writes 0 for a grade that it could not read.
            verdict = Grade(score) if score and score > 0 else Failure(worded("no_recorded_grade"))
            recorded.judgments.append(Judgment(source, Subject(answer.question_id, name), verdict))
            recorded.places.append(row.place)
            recorded.answers.append(answer)
        return recorded if recorded.judgments else None


def _answered(path: Path, model: str, questions: Sequence[Question]) -> list[tuple[Row, Answer]]:
    """Pairs each row of a result file with its answer. Empty for a file in any other layout."""
    rows = rows_if_json(path)
    if not rows or not rows[0].values.keys() >= {"input", "model_output"}:
        return []
    by_wording, answered = {plain(question.turns[0]): question for question in questions}, []
    for row in rows:
        if (question := by_wording.pop(plain(row.text("input") or ""), None)) is None:
            raise row.error(worded("input_not_a_task"))
        answer = Answer(
            model=model, question_id=question.id, question=question.turns[0], text=as_text(row.get("model_output"))
        )
        if answer.text is None or only_reasoning(answer.text):
            answer = replace(answer, text=None, status="failed", error=worded("no_recorded_answer"))
        answered.append((row, answer))
    return answered
