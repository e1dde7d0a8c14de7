"""df_gamed.csv: each instruction's difficulty, and verdicts on the baseline told to be concise or verbose."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from judgebench.benchmarks.alpaca_eval.duels import Duel
from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.records import Question
from judgebench.stats.intervals import FEWEST_QUESTIONS, Interval
from judgebench.stats.length_control import Rows, controlled_win_rate

_COLUMNS = ("index", "preference", "std_delta_len", "instruction_difficulty")


@dataclass(frozen=True)
class GamedTable:
    rows: Rows
    # By question id.
    difficulty: dict[str, float]

    @classmethod
    def read(cls, path: Path, questions: Sequence[Question]) -> "GamedTable":
        """Its `index` is an instruction's place among all the `questions`."""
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
        """Of duels that it covers. None if they are too few to fit."""
        if len({duel.outcome.question for duel in duels if duel.outcome.value is not None}) < FEWEST_QUESTIONS:
            return None
        ids = [duel.outcome.question or "" for duel in duels]
        own = Rows(
            np.array([duel.outcome.value for duel in duels], dtype=float),
            np.array([len(duel.texts[0]) - len(duel.texts[1]) for duel in duels if duel.texts], dtype=float),
            np.array([self.difficulty[question] for question in ids]),
        )
        return controlled_win_rate(own, np.unique(ids, return_inverse=True)[1], self.rows, seed)
