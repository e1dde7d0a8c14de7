"""Replies on disk, in a SQLite file that several processes can share."""

import json
import sqlite3
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from judgebench.errors import CallsFailedError, InputError
from judgebench.messages import inform, worded
from judgebench.models import unsaved
from judgebench.models.interface import Reply
from judgebench.records import Step

CACHE_FORMAT = 1
# Replies in memory, by model and request.
Scratch = dict[tuple[str, str], Reply]
_STORED_PROBABILITIES = "label_probabilities"
# In seconds. SQLite's own wait for a lock is deaf to Ctrl-C, so it is short, and repeated.
_ONE_WAIT, _QUIET_WAIT, _LONGEST_WAIT = 0.2, 2, 300
_INSERT = "INSERT OR IGNORE INTO replies VALUES (?, ?, ?)"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS replies (
    model TEXT NOT NULL, request TEXT NOT NULL, reply TEXT NOT NULL, PRIMARY KEY (model, request)
)"""


def as_stored(reply: Reply) -> str:
    stored = asdict(reply)
    del stored["charged_usd"]
    stored[_STORED_PROBABILITIES] = stored.pop("symbol_probabilities")
    if not reply.extras:
        # Earlier versions may share the file, and do not know the key.
        del stored["extras"]
    for key in ("steps", "reward"):
        if stored[key] is None:
            del stored[key]
    return json.dumps(stored)


def from_stored(text: str) -> Reply:
    stored = json.loads(text)
    stored["symbol_probabilities"] = stored.pop(_STORED_PROBABILITIES)
    if "steps" in stored:
        stored["steps"] = tuple(Step(**step) for step in stored["steps"])
    reply = Reply(**stored)
    numbers = [reply.prompt_tokens or 0, reply.completion_tokens or 0, reply.reward or 0]
    numbers += (reply.symbol_probabilities or {}).values()
    kinds: list[Any] = [(stored["text"], str), (reply.sent, dict), (reply.extras, dict), (reply.truncated, bool)]
    kinds += [(number, int | float) for number in numbers]
    if reply.error is not None or not all(isinstance(value, kind) for value, kind in kinds):
        raise TypeError
    return reply


class ReplyStore:
    def __init__(self, folder: Path) -> None:
        # A user's function may change the working directory while it answers.
        self.path = folder.absolute() / "replies.sqlite"
        self._connection: sqlite3.Connection | None = None
        self._set_aside: dict[tuple[str, str], str] = {}

    def get(self, model: str, request: str, request_id: int) -> Reply | None:
        row = self._execute("SELECT reply, rowid FROM replies WHERE model = ? AND request = ?", model, request)
        if row is None and (model, request) not in self._set_aside:
            return None
        try:
            return replace(from_stored(row[0] if row else self._set_aside[model, request]), id=request_id, cached=True)
        except (ValueError, KeyError, TypeError, AttributeError):
            which = worded("cache_row", row=row[1]) if row else worded("cache_side_file")
            raise InputError(worded("cache_damaged", path=self.path, which=which)) from None

    def put(self, model: str, request: str, reply: Reply) -> None:
        """Commits at once, so that a killed run keeps the reply. Waits while another process holds the lock."""
        self._execute(_INSERT, model, request, as_stored(reply))

    def rescue(self, model: str, replies: Mapping[str, Reply]) -> None:
        """For a run that is ending: it does not wait, and raises nothing that would hide the cause."""
        rows = [(model, request, as_stored(reply)) for request, reply in replies.items()]
        try:
            self._connected().executemany(_INSERT, rows)
        except (sqlite3.DatabaseError, OSError):
            with suppress(OSError):
                unsaved.set_aside(self.path.parent, rows)

    def knows(self, model: str) -> bool:
        row = self._execute("SELECT 1 FROM replies WHERE model = ? LIMIT 1", model)
        return row is not None or any(model == known for known, _ in self._set_aside)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _execute(self, statement: str, *values: str) -> Any:
        started, told = time.monotonic(), False
        while True:
            try:
                return self._connected().execute(statement, values).fetchone()
            except (sqlite3.DatabaseError, OSError) as error:
                if not getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                    cause = " ".join(str(error).split())[:200]
                    raise InputError(worded("cache_unusable", path=self.path, cause=cause)) from error
            waited = time.monotonic() - started
            if waited > _LONGEST_WAIT:
                raise CallsFailedError(worded("cache_stays_locked", path=self.path, waited=waited))
            if waited > _QUIET_WAIT and not told:
                inform("cache_locked", path=self.path)
                told = True
            time.sleep(0.01)

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = self._open()
            for path, rows in unsaved.waiting(self.path.parent).items():
                self._set_aside |= {(model, request): reply for model, request, reply in rows}
                self._move_in(self._connection, path, rows)
        return self._connection

    def _move_in(self, connection: sqlite3.Connection, path: Path, rows: list[unsaved.Row]) -> None:
        # If the cache is still locked, the file stays for a later run.
        with suppress(sqlite3.OperationalError):
            connection.executemany(_INSERT, rows)
            path.unlink(missing_ok=True)

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite does not wait for its own lock while it switches a new file to WAL.
        with FileLock(self.path.with_suffix(".lock")):
            connection = sqlite3.connect(self.path, timeout=_ONE_WAIT, isolation_level=None, check_same_thread=False)
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version not in (0, CACHE_FORMAT):
                connection.close()
                raise sqlite3.DatabaseError(worded("cache_newer", version=version, cache_format=CACHE_FORMAT))
            if version == 0:
                connection.execute("PRAGMA journal_mode = WAL")
                connection.execute(_SCHEMA)
                connection.execute(f"PRAGMA user_version = {CACHE_FORMAT}")
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection


class ScratchStore(ReplyStore):
    """Reads the file if there is one, and keeps new replies in memory only."""

    def __init__(self, folder: Path, scratch: Scratch) -> None:
        super().__init__(folder)
        self._on_disk = self.path.exists()
        self._new = scratch

    def get(self, model: str, request: str, request_id: int) -> Reply | None:
        if reply := self._new.get((model, request)):
            return replace(reply, id=request_id, cached=True)
        return super().get(model, request, request_id) if self._on_disk else None

    def put(self, model: str, request: str, reply: Reply) -> None:
        self._new[model, request] = reply

    def rescue(self, model: str, replies: Mapping[str, Reply]) -> None:
        """Nothing was paid for."""

    def _move_in(self, connection: sqlite3.Connection, path: Path, rows: list[unsaved.Row]) -> None:
        """Left to a real run."""

    def knows(self, model: str) -> bool:
        return self._on_disk and super().knows(model)
