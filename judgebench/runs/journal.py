"""Writes answers that no cache holds to the run's folder as they arrive, so that no ending of the run loses them."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path

from judgebench.data.questions.answer_files import answer_rows
from judgebench.data.run_folder import ANSWERS, RunFolder, writing
from judgebench.messages import note
from judgebench.records import Answer, Question


class AnswerJournal:
    def __init__(self, folder: RunFolder, questions: Sequence[Question], benchmark: str | None) -> None:
        """Uses the folder's answers.jsonl, unless a run that was saved owns it."""
        self._questions, self._benchmark = {question.id: question for question in questions}, benchmark
        self._path, self._count = folder.path / ANSWERS, 0
        if self._path.exists() and folder.recorded("status") == "started":
            with writing(self._path):
                note("unfinished_answers_moved", path=self._path.rename(_free_path(folder)))
        if self._path.exists():
            self._path = _free_path(folder)

    def add(self, answer: Answer) -> None:
        if answer.status == "ok":
            (row,) = answer_rows([answer], [self._questions[answer.question_id]], self._benchmark)
            with writing(self._path), self._path.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(json.dumps(row, ensure_ascii=False, default=asdict) + "\n")
            self._count += 1

    def discard(self) -> None:
        """Deletes the journal's separate file, if it has one, once the run has been saved with its answers."""
        if self._count and self._path.name != ANSWERS:
            self._path.unlink(missing_ok=True)
        self._count = 0

    def close(self) -> None:
        """Tells the user where the answers are, unless the run was saved with them."""
        if self._count:
            note("answers_saved", count=self._count, path=self._path)


def _free_path(folder: RunFolder) -> Path:
    return next(path for n in count(1) if not (path := folder.path / f"unjudged-answers-{n}.jsonl").exists())
