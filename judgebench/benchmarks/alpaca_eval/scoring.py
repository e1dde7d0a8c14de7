"""Counts each model's meetings with the baseline as AlpacaEval does, and controls them for length."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from judgebench.analysis.estimator import Observation, grouped
from judgebench.analysis.raters import Rater
from judgebench.benchmarks.base import Judged
from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.records import Judgment, Question
from judgebench.stats.intervals import FEWEST_QUESTIONS, Interval
from judgebench.stats.length_control import Rows, controlled_win_rate

_COLUMNS = ("index", "preference", "std_delta_len", "instruction_difficulty")


@dataclass(frozen=True)
class Duel:
    """The model's answer and the baseline's, in whichever orders they were shown."""

    # Its value is the chance that the model's answer is the better one.
    outcome: Observation
    # The baseline's text and the model's, if both are at hand.
    texts: tuple[str, str] | None


def duels_by_model(judged: Judged, rater: Rater, baseline: str) -> dict[str, list[Duel]]:
    """Gives each model's comparisons with the baseline, averaged over the orders that were asked."""
    texts = {(a.question_id, (a.model, a.sample)): a.visible_text for a in judged.answers if a.status == "ok"}
    met = [j for j in rater.verdicts if j.question_id and baseline in (j.model, j.opponent)]
    by_model: dict[str, list[Duel]] = {}
    pairs = grouped(met, lambda j: (j.question_id or "", j.sides if j.model == baseline else j.sides[::-1]))
    for (question, (theirs, ours)), orders in sorted(pairs.items()):
        chances = [chance for order in orders if (chance := _chance_of(ours[0], order)) is not None]
        value = fmean(chances) if len(chances) == len(orders) else None
        outcome = Observation(question, value, category=orders[0].category, samples=(ours[1], theirs[1]))
        first, second = texts.get((question, theirs)), texts.get((question, ours))
        by_model.setdefault(ours[0], []).append(
            Duel(outcome, None if first is None or second is None else (first, second))
        )
    return dict(sorted(by_model.items()))


def _chance_of(model: str, judgment: Judgment) -> float | None:
    if judgment.status == "failed":
        return None
    if judgment.probabilities:
        first = judgment.probabilities[0] + judgment.probabilities[2] / 2
    else:
        first = {"model": 1.0, "opponent": 0.0}.get(judgment.winner or "", 0.5)
    return first if judgment.model == model else 1 - first


@dataclass(frozen=True)
class GamedTable:
    """AlpacaEval's table for length control: preferences on its gamed baseline, and each instruction's difficulty."""

    rows: Rows
    # By question id.
    difficulty: dict[str, float]

    @classmethod
    def read(cls, path: Path, questions: Sequence[Question]) -> "GamedTable":
        """Reads and checks the table. Its column `index` is an instruction's place among all the `questions`."""
        gamed, difficulty = [], dict[float, float]()
        for row in read_rows(path, FileSettings(), _COLUMNS):
            if lacking := [column for column in _COLUMNS if not row.column(column)]:
                raise InputError(worded("table_lacks_column", path=path, lacking=lacking[0]))
            index, preference, gap, hardness = map(row.decimal, _COLUMNS)
            if index is None or gap is None or hardness is None:
                raise row.error(worded("only_preference_blank"))
            difficulty.setdefault(index, hardness)
            if preference is not None:
                if not 0 <= round(preference, 6) <= 1:
                    raise row.error(worded("preference_not_a_share", preference=preference))
                gamed.append((preference, gap, hardness))
        if not gamed or difficulty.keys() != set(range(len(questions))):
            raise InputError(worded("table_lacks_indexes", path=path, count=len(questions) - 1))
        return cls(Rows(*np.array(gamed).T), {question.id: difficulty[at] for at, question in enumerate(questions)})

    def covers(self, duel: Duel) -> bool:
        return duel.texts is not None and duel.outcome.question in self.difficulty

    def win_rate(self, duels: Sequence[Duel], seed: int) -> Interval | None:
        """Fits the length-controlled win rate to duels that the table covers. None if they are too few to fit."""
        if len({duel.outcome.question for duel in duels if duel.outcome.value is not None}) < FEWEST_QUESTIONS:
            return None
        ids = [duel.outcome.question or "" for duel in duels]
        model_rows = Rows(
            np.array([duel.outcome.value for duel in duels], dtype=float),
            np.array([len(duel.texts[0]) - len(duel.texts[1]) for duel in duels if duel.texts], dtype=float),
            np.array([self.difficulty[question] for question in ids]),
        )
        return controlled_win_rate(model_rows, np.unique(ids, return_inverse=True)[1], self.rows, seed)
