"""Replies on disk, in a SQLite file that several processes can share."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock

from judgebench.errors import InputError
from judgebench.models.interface import Reply

CACHE_FORMAT = 1
_STORED_PROBABILITIES = "label_probabilities"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS replies (
    model TEXT NOT NULL, request TEXT NOT NULL, reply TEXT NOT NULL, PRIMARY KEY (model, request)
)"""


class ReplyStore:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "replies.sqlite"
        self._connection: sqlite3.Connection | None = None

    def get(self, model: str, request: str, request_id: int) -> Reply | None:
        with self._database() as database:
            query = "SELECT reply FROM replies WHERE model = ? AND request = ?"
            row = database.execute(query, (model, request)).fetchone()
        if row is None:
            return None
        stored = json.loads(row[0])
        stored["symbol_probabilities"] = stored.pop(_STORED_PROBABILITIES)
        return Reply(**stored | {"id": request_id, "cached": True})

    def put(self, model: str, request: str, reply: Reply) -> None:
        """Commits at once, so that a killed run keeps the reply."""
        stored = asdict(reply)
        stored[_STORED_PROBABILITIES] = stored.pop("symbol_probabilities")
        with self._database() as database:
            row = (model, request, json.dumps(stored))
            database.execute("INSERT OR IGNORE INTO replies VALUES (?, ?, ?)", row)

    def knows(self, model: str) -> bool:
        with self._database() as database:
            return database.execute("SELECT 1 FROM replies WHERE model = ? LIMIT 1", (model,)).fetchone() is not None

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self._connection = self._connection or self._open()
            yield self._connection
        except (sqlite3.DatabaseError, OSError) as error:
            raise InputError(f"Cannot use the cache {self.path}: {error}. Set another cache_dir.") from error

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite does not wait for its own lock while it switches a new file to WAL.
        with FileLock(self.path.with_suffix(".lock")):
            connection = sqlite3.connect(self.path, timeout=60, isolation_level=None, check_same_thread=False)
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version not in (0, CACHE_FORMAT):
                connection.close()
                raise sqlite3.DatabaseError(f"it has format {version}, and this version reads {CACHE_FORMAT}")
            if version == 0:
                connection.execute("PRAGMA journal_mode = WAL")
                connection.execute(_SCHEMA)
                connection.execute(f"PRAGMA user_version = {CACHE_FORMAT}")
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection


class ScratchStore(ReplyStore):
    """Reads the file if there is one, and keeps new replies in memory only."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._on_disk = self.path.exists()
        self._new: dict[tuple[str, str], Reply] = {}

    def get(self, model: str, request: str, request_id: int) -> Reply | None:
        if reply := self._new.get((model, request)):
            return replace(reply, id=request_id, cached=True)
        return super().get(model, request, request_id) if self._on_disk else None

    def put(self, model: str, request: str, reply: Reply) -> None:
        self._new[model, request] = reply

    def knows(self, model: str) -> bool:
        return self._on_disk and super().knows(model)
