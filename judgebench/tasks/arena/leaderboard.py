"""Works out the site's leaderboard in the background, so that no request waits for it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from judgebench.analysis.figures import AGREEMENT, KAPPA, MEASURES, RATING, WIN_RATE, Figure, figure_of
from judgebench.analysis.races import adjusted_alpha, widened
from judgebench.analysis.ranking import corrected as corrected_by_labels
from judgebench.analysis.ranking import in_order
from judgebench.analysis.summary import summarise
from judgebench.data.labelling.vote_store import Stored, read_store
from judgebench.messages import Note, collected_notes
from judgebench.records import HUMAN, Estimate, Estimates, Traits
from judgebench.tasks.arena.judged_run import JudgedRun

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
    # The run's headline, where that is another figure than people's labels give.
    headline: list[Line] = field(default_factory=list)
    headline_figure: Figure | None = None
    # The judge alone, people alone, and corrected.
    judged: list[Line] = field(default_factory=list)
    # The column that they are sorted by.
    order: int = 0
    agreement: list[Estimate] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def _lines(*columns: list[Estimate], order: int = 0) -> list[Line]:
    by_model = [{str(e.by["model"]): e for e in column} for column in columns]
    models = dict.fromkeys(model for column in (by_model[order], *by_model) for model in column)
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
        """Returns the last board and whether votes have come in since. If so, it starts on a new one."""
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
        with collected_notes() as board.notes:
            board.battles = self._battle_lines(stored)
            if self._run:
                self._add_labels(board, stored, self._run)
        return board

    def _battle_lines(self, stored: Stored) -> list[Line]:
        name = self._rename
        votes = [
            j.on(model=name(j.model, j.model_traits), opponent=name(j.opponent or "", j.opponent_traits))
            for j in stored.votes
        ]
        estimates = Estimates(summarise([], votes, self._seed) if votes else [])
        return _lines(RATING.best_first(estimates.find(RATING)), WIN_RATE.best_first(estimates.find(WIN_RATE)))

    def _add_labels(self, board: Board, stored: Stored, run: JudgedRun) -> None:
        """Adds the figures from people's labels, as task=analyze gives them. The judge's own are the run's."""
        saved = run.stored
        judgments = [*saved.recorded.judgments, *stored.label_judgments]
        error = adjusted_alpha(judgments)
        result = Estimates(widened(estimate, error) for estimate in summarise(run.answers, judgments, saved.info.seed))
        measure, by_judge = MEASURES[run.kind], {"rater": run.rater, "mode": run.judgments[0].mode}
        board.labels, board.measure = len(stored.labels), measure.name
        alone = saved.estimates.find(measure, **by_judge) or result.find(measure, **by_judge)
        corrected = result.find(measure.calibrated, **by_judge)
        standings = list(saved.standings().values())
        if standings and standings[0].name not in (measure.name, measure.calibrated.name):
            by_labels = [better for estimate in standings if (better := corrected_by_labels(estimate, result))]
            standings = by_labels if len(by_labels) == len(standings) else standings
            board.headline = _lines(in_order(standings, saved.estimates))
            board.headline_figure = figure_of(standings[0])
        # People's labels overrule the judge's order only once they give every model an interval.
        settled = len(corrected) >= len(alone) and all(estimate.low is not None for estimate in corrected)
        board.order = 2 if corrected and settled else 0
        places = {model: place for place, (model, _) in enumerate(board.headline)}
        alone = sorted(alone and in_order(alone, saved.estimates), key=lambda e: places.get(str(e.by["model"]), 0))
        people = result.find(measure, rater=HUMAN)
        board.judged = _lines(alone, people, measure.best_first(corrected), order=board.order)
        # Grades also give votes, but those are not what people were asked for.
        board.agreement = [
            estimate
            for figure in (AGREEMENT, KAPPA)
            for estimate in result.find(figure, other=HUMAN)
            if ("ties" in estimate.by) == (run.kind == "preference")
        ]
