"""Arena-Hard as a benchmark: its questions, released answers, result files and score."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from judgebench.analysis.figures import Figure
from judgebench.analysis.raters import Rater
from judgebench.analysis.standings import ByModel
from judgebench.benchmarks.arena_hard import files
from judgebench.benchmarks.arena_hard.score import (
    LABELS,
    SCORE,
    Game,
    Version,
    by_model,
    games_against,
    scores,
    style_controlled,
)
from judgebench.benchmarks.base import Benchmark, Judged
from judgebench.data.downloads import DataFolder, public_files
from judgebench.data.judgments.files import JudgmentFile
from judgebench.data.judgments.other_tools import UNNAMED_BASELINE
from judgebench.data.questions.answers import answer_files, read_answers
from judgebench.data.questions.question_files import read_questions
from judgebench.data.tables.content import file_content
from judgebench.data.tables.reading import FileSettings, read_rows, rows_if_json
from judgebench.judging.modes.arena_hard import ArenaHard
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.modes.five_level import FiveLevel
from judgebench.messages import note, notes_dropped
from judgebench.records import Answer, Estimate, Question


class ArenaHardBenchmark(Benchmark):
    figures = (SCORE,)
    layout = "arena_hard"
    against_baseline = True

    version: Version
    questions: str
    # The part of the questions file that is asked. None is all of it.
    category: str | None = None
    # Released answers, by the model's name.
    answers: dict[str, str] = Field(default_factory=dict)
    leaderboard_file: str | None = None

    def load_questions(self, folder: DataFolder) -> list[Question]:
        return [
            Question(id=question.id, turns=question.turns, category=question.fields.get("subcategory"))
            for question in self._whole_file(folder)
            if self.category in (None, question.category)
        ]

    def _whole_file(self, folder: DataFolder) -> list[Question]:
        return read_questions(folder.fetch(self.questions), FileSettings())

    @property
    def released_models(self) -> Sequence[str]:
        return tuple(self.answers)

    def load_answers(self, folder: DataFolder, questions: Sequence[Question], models: Sequence[str]) -> list[Answer]:
        asked, whole = {question.id for question in questions}, self._whole_file(folder)
        return [
            replace(answer, model=model)
            for model in models
            for answer in read_answers(answer_files([folder.fetch(self.answers[model])], FileSettings()), whole)
            if answer.question_id in asked
        ]

    def prompts_for(self, mode: type[JudgeMode]) -> str | None:
        return self.prompts if issubclass(mode, ArenaHard) else None

    def read_results(self, path: Path, name: str, folder: DataFolder) -> JudgmentFile | None:
        rows = rows_if_json(path)
        if files.are_battles(rows):
            # Battles name no judge, so only the released ones are known to be the official judge's.
            digest = hashlib.sha256(file_content(path)).hexdigest()
            released = any(file.sha256 == digest for place, file in public_files().items() if place in self.judgments)
            recorded = files.battles(rows, self.published.judges[0] if released and self.published else name)
            if released:
                recorded.answers = self.released_answers(folder, self.load_questions(folder))
        elif files.are_games(rows):
            recorded = files.judged_games(rows, name, self._baseline_answers(folder), LABELS[self.version])
        else:
            return None
        return files.only_on_questions(self.load_questions(folder), recorded, path)

    def _baseline_answers(self, folder: DataFolder) -> list[Answer]:
        released = [self.baseline] if self.baseline in self.answers and self.baseline else []
        return self.load_answers(folder, self.load_questions(folder), released)

    def estimates(self, judged: Judged) -> Iterator[Estimate]:
        answers = list(judged.answers)
        for rater, baseline, games in self._games(judged):
            if baseline != self.baseline:
                note("arena_hard_other_baseline", baseline=baseline, usual=self.baseline)
            elif all(answer.model != baseline for answer in answers):
                answers += self._baseline_answers(judged.folder)
            yield from scores(games, rater.by, judged.estimator.seed)
            yield from style_controlled(games, answers, rater.by, self.version, judged.estimator.seed)

    def observations(self, judged: Judged, rater: Rater) -> tuple[Figure, ByModel] | None:
        for _, _, games in self._games(replace(judged, raters=[rater])):
            return SCORE, {
                model: [game.observed() for game in model_games] for model, model_games in by_model(games).items()
            }
        return None

    def _games(self, judged: Judged) -> Iterator[tuple[Rater, str, list[Game]]]:
        for rater in judged.raters:
            if rater.judgments[0].person or not rater.compares:
                continue
            if rater.mode not in (ArenaHard.name, FiveLevel.name) and not any(j.strong for j in rater.judgments):
                note("arena_hard_needs_levels", rater=rater.name)
            elif baseline := self._baseline_of(rater, judged):
                yield rater, baseline, games_against(baseline, rater.judgments, drop_both_orders=self.version == "v2.0")
            else:
                note("arena_hard_needs_baseline", rater=rater.name, usual=self.baseline)

    def _baseline_of(self, rater: Rater, judged: Judged) -> str | None:
        pairs = [{j.model, j.opponent} for j in rater.judgments]
        played, in_all = set().union(*pairs), set.intersection(*pairs)
        only = in_all.pop() if len(in_all) == 1 else None
        return next((name for name in (judged.baseline, self.baseline, UNNAMED_BASELINE, only) if name in played), None)

    def exported(self, judged: Judged) -> dict[str, str]:
        with notes_dropped():
            judges = {rater.name: games for rater, _, games in self._games(judged)}
        return files.exported(self.version, judged.answers, judges, self.category)

    def leaderboard(self, folder: DataFolder) -> Mapping[str, float]:
        rows = read_rows(folder.fetch(self.leaderboard_file), FileSettings()) if self.leaderboard_file else []
        return {row.text("model") or "": (row.decimal("score") or 0) / 100 for row in rows}
