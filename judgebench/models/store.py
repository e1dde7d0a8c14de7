"""Stores replies on disk, in a SQLite file that several processes can share."""

import asyncio
import json
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from judgebench.errors import CallsFailedError, InputError
from judgebench.messages import inform, worded
from judgebench.models import unsaved
from judgebench.models.interface import Reply
from judgebench.models.loop import current_work
from judgebench.records import Step, Unread, stored_steps

CACHE_FORMAT = 1
# Replies in memory, by model and request.
Scratch = dict[tuple[str, str], Reply]
_NEVER_STORED = ("code", "cost_usd", "secrets", "unmasked")
_STORED_PROBABILITIES = "label_probabilities"
# In seconds. SQLite's own wait for a lock holds up every other call, so it is short, and repeated.
_ONE_WAIT, _PAUSE, _QUIET_WAIT, _LONGEST_WAIT = 0.02, 0.02, 2, 300
_REPLACE = "INSERT OR REPLACE INTO replies VALUES (?, ?, ?)"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS replies (
    model TEXT NOT NULL, request TEXT NOT NULL, reply TEXT NOT NULL, PRIMARY KEY (model, request)
)"""


def as_stored(reply: Reply) -> str:
    stored = {name: value for name, value in asdict(reply).items() if name not in _NEVER_STORED}
    stored[_STORED_PROBABILITIES] = stored.pop("symbol_probabilities")
    stored["steps"] = reply.steps and stored_steps(reply.steps)
    # Earlier versions may share the file, and do not know these keys.
    for key in ("extras", "unread"):
        if not stored[key]:
            del stored[key]
    for key in ("steps", "reward"):
        if stored[key] is None:
            del stored[key]
    return json.dumps(stored)


def from_stored(text: str) -> Reply:
    stored = json.loads(text)
    stored["symbol_probabilities"] = stored.pop(_STORED_PROBABILITIES)
    if "steps" in stored:
        stored["steps"] = tuple(Step(**step) for step in stored["steps"])
    stored["unread"] = tuple(Unread(**part) for part in stored.get("unread", ()))
    reply = Reply(**stored)
    numbers = [reply.prompt_tokens or 0, reply.completion_tokens or 0, reply.reward or 0]
    numbers += (reply.symbol_probabilities or {}).values()
    kinds: list[Any] = [(stored["text"], str), (reply.sent, dict), (reply.extras, dict), (reply.truncated, bool)]
    kinds += [(number, int | float) for number in numbers]
    if reply.error is not None or not all(isinstance(value, kind) for value, kind in kinds):
        raise TypeError
    return reply


class ReplyStore:
    """Caches replies by the model's fingerprint and the request's key."""

    def __init__(self, folder: Path) -> None:
        # A user's function may change the working directory while it answers.
        self.path = folder.absolute() / "replies.sqlite"
        self._connection: sqlite3.Connection | None = None
        self._set_aside: dict[tuple[str, str], str] = {}
        self._said_locked = False

    def get(self, model: str, request: str, request_id: int) -> Reply | None:
        row = self._execute("SELECT reply, rowid FROM replies WHERE model = ? AND request = ?", model, request)
        if row is None and (model, request) not in self._set_aside:
            return None
        try:
            return replace(from_stored(row[0] if row else self._set_aside[model, request]), id=request_id, cached=True)
        except (ValueError, KeyError, TypeError, AttributeError):
            which = worded("cache_row", row=row[1]) if row else worded("cache_side_file")
            raise InputError(worded("cache_damaged", path=self.path, which=which)) from None

    async def put(self, model: str, request: str, reply: Reply) -> None:
        """Commits at once, so that a killed run keeps the reply. Waits while another process holds the lock."""
        row, work = (model, request, as_stored(reply)), current_work()
        work.unsaved += 1
        try:
            for _ in self._attempts():
                if self._executed(_REPLACE, row):
                    return
                await asyncio.sleep(_PAUSE)
        except BaseException:
            # The run is ending, and nothing here may hide the cause.
            with suppress(OSError):
                unsaved.set_aside(self.path.parent, [row])
            raise
        finally:
            work.unsaved -= 1

    def check_writable(self) -> None:
        if self._is_read_only:
            raise InputError(worded("cache_read_only", path=self.path))

    @cached_property
    def _is_read_only(self) -> bool:
        return self.path.exists() and not all(os.access(path, os.W_OK) for path in (self.path, self.path.parent))

    def knows(self, model: str) -> bool:
        """Whether the cache holds any reply of the model with this fingerprint."""
        row = self._execute("SELECT 1 FROM replies WHERE model = ? LIMIT 1", model)
        return row is not None or any(model == known for known, _ in self._set_aside)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _execute(self, statement: str, *values: str) -> Any:
        for _ in self._attempts():
            if cursor := self._executed(statement, values):
                return cursor.fetchone()
            time.sleep(_PAUSE)

    def _executed(self, statement: str, values: Sequence[str]) -> sqlite3.Cursor | None:
        """Runs a statement. None if another process holds the lock."""
        try:
            return self._connected().execute(statement, values)
        except (sqlite3.DatabaseError, OSError) as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                return None
            cause = " ".join(str(error).split())[:200]
            raise InputError(worded("cache_unusable", path=self.path, cause=cause)) from error

    def _attempts(self) -> Iterator[None]:
        """Goes on for as long as a lock is worth waiting for, and says once why nothing is happening."""
        started = time.monotonic()
        while (waited := time.monotonic() - started) <= _LONGEST_WAIT:
            if waited > _QUIET_WAIT and not self._said_locked:
                self._said_locked = True
                inform("cache_locked", path=self.path)
            yield
        raise CallsFailedError(worded("cache_stays_locked", path=self.path, waited=waited))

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
            connection.executemany(_REPLACE, rows)
            path.unlink(missing_ok=True)

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # In a folder that cannot be written, SQLite reads a WAL file only if it is told that nothing will change it.
        address = self.path.as_uri() + "?immutable=1" * self._is_read_only
        # SQLite does not wait for its own lock while it switches a new file to WAL.
        with nullcontext() if self._is_read_only else FileLock(self.path.with_suffix(".lock")):
            connection = sqlite3.connect(
                address, timeout=_ONE_WAIT, isolation_level=None, check_same_thread=False, uri=True
            )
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

    async def put(self, model: str, request: str, reply: Reply) -> None:
        self._new[model, request] = reply

    def check_writable(self) -> None:
        """Does nothing, since nothing is written."""

    def _move_in(self, connection: sqlite3.Connection, path: Path, rows: list[unsaved.Row]) -> None:
        """Leaves the replies that were set aside for a real run to move in."""

    def knows(self, model: str) -> bool:
        return self._on_disk and super().knows(model)
