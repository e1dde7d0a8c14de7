"""Hands a run's items out so that what gets labelled is a prefix of its random order, whoever labels."""

import json
import math
import time
from collections import Counter, deque
from collections.abc import Sequence
from itertools import chain
from sqlite3 import Connection
from typing import Any

from judgebench.data.labelling.vote_store import LABEL, VoteStore, to_json
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.tasks.arena.guard import RefusedError
from judgebench.tasks.arena.judged_run import JudgedRun

# After this, an item that someone left open goes to the next person, so that it leaves no gap.
HOLD_SECONDS = 600


class Labelling:
    def __init__(self, store: VoteStore, run: JudgedRun, overlap: float) -> None:
        self._store, self.run, self._overlap = store, run, overlap
        self._taken_back: deque[str] = deque(maxlen=1000)
        with store.transaction() as db:
            if not db.execute("SELECT 1 FROM labels WHERE state != 'open'").fetchone():
                db.execute("DELETE FROM labels WHERE (SELECT fingerprint FROM labelled_run) != ?", (run.fingerprint,))
                db.execute("REPLACE INTO labelled_run VALUES (1, ?, ?)", (run.fingerprint, str(run.folder.resolve())))
            fingerprint, folder = db.execute("SELECT fingerprint, folder FROM labelled_run").fetchone()
        if not run.take_order(fingerprint):
            raise InputError(worded("store_of_another_run", path=store.path, folder=folder))

    def _wanted(self, position: int) -> int:
        """Gives how many people should label an item. Those for two are evenly spaced, so any prefix has its share."""
        before, after = (math.ceil(round(count * self._overlap, 9)) for count in (position, position + 1))
        return 1 + after - before

    def _hand_out(self, db: Connection, rater: str) -> dict[str, Any]:
        rows = db.execute("SELECT position, rater, state, at FROM labels WHERE state != 'open' OR rater != ?", (rater,))
        now, raters_states, taken, labelled = time.time(), {}, Counter[int](), set()
        for position, name, state, at in rows.fetchall():
            taken[position] += state == "labelled" or (state == "open" and now - at < HOLD_SECONDS)
            if state == "labelled":
                labelled.add(position)
            if name == rater:
                raters_states[position] = state
        held = db.execute("SELECT position FROM labels WHERE rater = ? AND state = 'open'", (rater,)).fetchone()
        free = (p for p in range(len(self.run.items)) if p not in raters_states and taken[p] < self._wanted(p))
        current = next(filter(self.run.can_be_labelled, chain(held or (), free)), None)
        if current is not None:
            db.execute("REPLACE INTO labels VALUES (?, ?, 'open', NULL, ?)", (current, rater, now))
        last = db.execute(
            "SELECT position FROM labels WHERE rater = ? AND state != 'open' ORDER BY rowid DESC LIMIT 1", (rater,)
        ).fetchone()
        return {
            "item": current,
            "last": last and last[0],
            "own": sum(state == "labelled" for state in raters_states.values()),
            "labelled": len(labelled),
            "total": len(self.run.items),
        }

    def _with_item(self, state: dict[str, Any]) -> dict[str, Any]:
        return state | {"item": None if state["item"] is None else self.run.shown(state["item"])}

    def next(self, rater: str) -> dict[str, Any]:
        with self._store.transaction() as db:
            state = self._hand_out(db, rater)
        return self._with_item(state)

    def _saved(self, db: Connection, rater: str, position: int) -> list[str] | None:
        """Gives the choices that a rater saved for an item. None for a skip, or for an item that is still open."""
        row = db.execute("SELECT label FROM labels WHERE position = ? AND rater = ?", (position, rater)).fetchone()
        return self.run.values_of(LABEL.validate_python(json.loads(row[0]))) if row and row[0] else None

    def submit(
        self, rater: str, position: int, values: Sequence[str] | None, save: str | None = None
    ) -> dict[str, Any]:
        """Saves a label, or a skip if there are no values, and hands out the next item.

        A label stands until it is undone, and `saved` says which one does.
        """
        label = None if values is None else to_json(self.run.label(position, rater, values))
        with self._store.transaction() as db:
            handed_out = db.execute(
                "SELECT 1 FROM labels WHERE position = ? AND rater = ?", (position, rater)
            ).fetchone()
            if not handed_out or save in self._taken_back:
                raise RefusedError(409, "not_handed_out")
            db.execute(
                "UPDATE labels SET state = ?, label = ?, at = ? WHERE position = ? AND rater = ? AND label IS NULL",
                ("labelled" if label else "skipped", label, time.time(), position, rater),
            )
            state = self._hand_out(db, rater) | {"last": position, "saved": self._saved(db, rater, position)}
        return self._with_item(state)

    def undo(self, rater: str, position: int, save: str | None = None) -> dict[str, Any]:
        """Takes back a label or a skip, and shows that item again in place of the open one."""
        with self._store.transaction() as db:
            self._taken_back += filter(None, [save])
            undone = self._saved(db, rater, position)
            if db.execute(
                "UPDATE labels SET state = 'open', label = NULL WHERE position = ? AND rater = ?", (position, rater)
            ).rowcount:
                db.execute("DELETE FROM labels WHERE rater = ? AND state = 'open' AND position != ?", (rater, position))
            state = self._hand_out(db, rater) | {"undone": undone}
        return self._with_item(state)
