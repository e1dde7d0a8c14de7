"""The figures so far, worked out away from the requests."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from judgebench.analysis.figures import RATING, WIN_RATE
from judgebench.analysis.summary import summarise
from judgebench.arena.judged_run import JudgedRun
from judgebench.data.labelling.stored_votes import Stored, read_store
from judgebench.records import HUMAN, Estimate, Traits
from judgebench.report.result import RunResult

_MEASURES = {"single": "score", "pairwise": "win_rate", "rubric": "pass_rate", "factcheck": "pass_rate"}
# A busy site spends at most a fifth of its time here.
_REST = 4

# A model, and its figure for each column.
Line = tuple[str, list[Estimate | None]]


@dataclass(kw_only=True)
class Board:
    votes: int = 0
    flagged: int = 0
    # Rating and win rate.
    battles: list[Line] = field(default_factory=list)
    labels: int = 0
    skipped: int = 0
    measure: str = ""
    # The judge alone, people alone, and corrected.
    judged: list[Line] = field(default_factory=list)
    agreement: list[Estimate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Notes(logging.Handler):
    """This thread's warnings, which say why a figure is missing."""

    def __init__(self, lines: list[str]) -> None:
        super().__init__(logging.WARNING)
        self._lines, self._thread = lines, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread and record.getMessage() not in self._lines:
            self._lines.append(record.getMessage())


def _lines(*columns: list[Estimate]) -> list[Line]:
    """In the order of the first column that has figures."""
    by_model = [{str(e.by["model"]): e for e in sorted(column, key=lambda e: -e.value)} for column in columns]
    models = dict.fromkeys(model for column in by_model for model in column)
    return [(model, [column.get(model) for column in by_model]) for model in models]


class Leaderboard:
    def __init__(self, store: Path, run: JudgedRun | None, rename: Callable[[str, Traits], str], seed: int) -> None:
        self._store, self._run, self._rename, self._seed = store, run, rename, seed
        self._lock = threading.Lock()
        self._board: Board | None = None
        self._changes, self._counted, self._rest_until = 0, -1, 0.0

    def note_change(self) -> None:
        with self._lock:
            self._changes += 1

    def latest(self) -> tuple[Board | None, bool]:
        """The last board, at once, and whether votes have come in since. If so, a new one is started."""
        with self._lock:
            behind = self._counted != self._changes
            if behind and time.monotonic() >= self._rest_until:
                self._rest_until = float("inf")
                threading.Thread(target=self._refresh, args=(self._changes,), daemon=True).start()
            return self._board, behind

    def _refresh(self, changes: int) -> None:
        started = time.monotonic()
        try:
            board = self.compute()
            with self._lock:
                self._board, self._counted = board, changes
        finally:
            self._rest_until = time.monotonic() + min(_REST * (time.monotonic() - started), 30)

    def compute(self) -> Board:
        stored = read_store(self._store)
        board = Board(votes=len(stored.votes), flagged=stored.flagged, skipped=stored.skipped)
        logger, notes = logging.getLogger("judgebench"), _Notes(board.notes)
        logger.addHandler(notes)
        try:
            board.battles = self._battle_lines(stored)
            if self._run:
                self._add_labels(board, stored, self._run)
        finally:
            logger.removeHandler(notes)
        return board

    def _battle_lines(self, stored: Stored) -> list[Line]:
        name = self._rename
        votes = [
            replace(j, model=name(j.model, j.model_traits), opponent=name(j.opponent or "", j.opponent_traits))
            for j in stored.votes
        ]
        result = RunResult(estimates=summarise([], votes, self._seed) if votes else [])
        return _lines(result.find(RATING), result.find(WIN_RATE))

    def _add_labels(self, board: Board, stored: Stored, run: JudgedRun) -> None:
        result = RunResult(estimates=summarise(run.answers, [*run.judgments, *stored.label_judgments], self._seed))
        board.labels, board.measure = len(stored.labels), _MEASURES[run.mode]
        board.judged = _lines(
            result.find(board.measure, rater=run.rater),
            result.find(board.measure, rater=HUMAN),
            result.find(f"calibrated_{board.measure}"),
        )
        # Grades also give votes, but those are not what people were asked for.
        board.agreement = [
            estimate
            for name in ("agreement", "kappa")
            for estimate in result.find(name, other=HUMAN)
            if ("ties" in estimate.by) == (run.mode == "pairwise")
        ]
