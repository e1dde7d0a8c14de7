"""AlpacaEval 2: the chance that a judge prefers a model's answer to the baseline's, with and without length."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, FilePath

from judgebench.analysis.estimator import By, to_estimate
from judgebench.analysis.figures import Figure
from judgebench.analysis.raters import Rater
from judgebench.analysis.standings import ByModel
from judgebench.benchmarks.alpaca_eval.layout import exported_files, read_outputs
from judgebench.benchmarks.alpaca_eval.scoring import Duel, GamedTable, duels_by_model
from judgebench.benchmarks.base import Benchmark, Judged
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.other_tools import instruction_id
from judgebench.data.tables.reading import FileSettings, read_rows, read_text
from judgebench.errors import InputError
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.modes.one_token import OneToken
from judgebench.messages import note
from judgebench.records import Answer, Estimate, Question
from judgebench.stats.intervals import FEWEST_QUESTIONS

LC_WIN_RATE = Figure(
    "alpaca_lc_win_rate",
    label={"en": "AlpacaEval length-controlled win rate", "ja": "AlpacaEval 勝率（長さ補正）"},
    even=0.5,
)
WIN_RATE = Figure("alpaca_win_rate", label={"en": "AlpacaEval win rate", "ja": "AlpacaEval 勝率"}, even=0.5)
_LISTED_RATE = "length_controlled_winrate"


class AlpacaEval(Benchmark):
    figures = (LC_WIN_RATE, WIN_RATE)
    layout = "alpaca_eval"
    against_baseline = True

    baseline: str
    # Outputs or annotations, by model. The baseline's outputs also give the instructions.
    answers: dict[str, str]
    gamed_table: str
    # A copy of that table anywhere on disk, to read in its place.
    length_control: Annotated[FilePath, BeforeValidator(lambda path: Path(str(path)).expanduser())] | None = None
    leaderboard_file: str

    def load_questions(self, folder: DataFolder) -> list[Question]:
        # Not trimmed, as the order of a pair is drawn from the exact wording.
        return [
            Question(id=instruction_id(wording), turns=(wording,), category=row.text("dataset"))
            for row in read_rows(folder.fetch(self.answers[self.baseline]), FileSettings())
            for wording in [str(row.get("instruction"))]
        ]

    @property
    def released_models(self) -> Sequence[str]:
        return tuple(self.answers)

    def load_answers(self, folder: DataFolder, questions: Sequence[Question], models: Sequence[str]) -> list[Answer]:
        """Fetches the benchmark's released answers of these models."""
        return [a for model in models for a in read_outputs(folder.fetch(self.answers[model]), model, questions) or ()]

    def read_answers(self, path: Path, name: str, questions: Sequence[Question]) -> list[Answer] | None:
        return read_outputs(path, name, questions)

    def prompts_for(self, mode: type[JudgeMode]) -> str | None:
        return self.prompts if issubclass(mode, OneToken) else None

    def exported(self, judged: Judged) -> dict[str, str]:
        return exported_files(judged, self.baseline)

    def leaderboard(self, folder: DataFolder) -> Mapping[str, float]:
        try:
            text = read_text(folder.fetch(self.leaderboard_file))
        except InputError as error:
            note("no_leaderboard", reason=" ".join(str(error).split()))
            return {}
        # The models' column has no header.
        return {row[""]: float(rate) / 100 for row in csv.DictReader(text.splitlines()) if (rate := row[_LISTED_RATE])}

    def estimates(self, judged: Judged) -> Iterator[Estimate]:
        judges = [rater for rater in judged.raters if rater.compares and not rater.judgments[0].person]
        met = [(judge, duels_of) for judge in judges if (duels_of := duels_by_model(judged, judge, self.baseline))]
        if not met:
            note("alpaca_needs_its_baseline", baseline=self.baseline)
            return
        table = self._table(judged.folder)
        for judge, by_model in met:
            for model, duels in by_model.items():
                by = judge.by | {"model": model}
                yield from judged.estimator.means(WIN_RATE, by, [duel.outcome for duel in duels], "category")
                if table and (controlled := _controlled(table, duels, by, judged.estimator.seed)):
                    yield controlled
            if table and not self._is_official(judge):
                note("gamed_table_of_another_judge", judge=judge.name)

    def observations(self, judged: Judged, rater: Rater) -> tuple[Figure, ByModel] | None:
        by_model = duels_by_model(judged, rater, self.baseline)
        rows = {model: [duel.outcome for duel in duels] for model, duels in by_model.items()}
        return (WIN_RATE, rows) if rows else None

    def _is_official(self, judge: Rater) -> bool:
        name = judge.judgments[0].rater_traits.get("weights", judge.name)
        return self.published is not None and name in self.published.judges

    def _table(self, folder: DataFolder) -> GamedTable | None:
        """Loads the table that length control needs.

        If it cannot, it notes why and gives None, so that the run keeps its other figures.
        """
        try:
            table = GamedTable.read(self.length_control or folder.fetch(self.gamed_table), self.load_questions(folder))
        except InputError as error:
            note("no_gamed_table", reason=" ".join(str(error).split()))
            return None
        if self.length_control:
            note("gamed_table_given", file=self.length_control.name)
        return table


def _controlled(table: GamedTable, duels: Sequence[Duel], by: By, seed: int) -> Estimate | None:
    covered = [duel for duel in duels if table.covers(duel)]
    used = sum(duel.outcome.value is not None for duel in covered)
    failed = sum(duel.outcome.value is None for duel in duels)
    if left_out := len(duels) - used - failed:
        note("length_control_leaves_out", model=by["model"], count=left_out)
    if (interval := table.win_rate(covered, seed)) is None:
        note("length_control_too_few", model=by["model"], fewest=FEWEST_QUESTIONS)
        return None
    return to_estimate(LC_WIN_RATE, by, interval, used, failed)
