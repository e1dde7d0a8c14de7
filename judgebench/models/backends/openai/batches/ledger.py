"""Records which requests were sent in which batch, beside the cache, until their replies have been read."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from threading import RLock
from typing import Any

from filelock import FileLock

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.models.held import HeldReplies
from judgebench.models.unsaved import Row

LEDGER_FORMAT = 1
_LOCKED_SECONDS = 60
# A batch goes by its input file, which has an id before the batch is created and so before anything is billed.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS batches (file TEXT PRIMARY KEY, uploaded_at INTEGER NOT NULL, id TEXT);
CREATE TABLE IF NOT EXISTS requests (
    model TEXT NOT NULL, request TEXT NOT NULL, file TEXT NOT NULL, result BLOB, PRIMARY KEY (model, request)
);
CREATE INDEX IF NOT EXISTS by_file ON requests (file);
"""
# Versions that do not know this table ignore it, so the format is the same.
_HELD = """
CREATE TABLE IF NOT EXISTS held (
    file TEXT NOT NULL, run TEXT NOT NULL, model TEXT NOT NULL, request TEXT NOT NULL, reply TEXT NOT NULL
)"""


class Ledger:
    """Keeps the record of pending batches in a SQLite file that several processes can share."""

    def __init__(self, folder: Path | None, held: HeldReplies) -> None:
        """Sets up the ledger. The `held` replies are stored with each batch until it is collected."""
        self.path = None if folder is None else Path(folder) / "batches.sqlite"
        self.held, self._in_use = held, RLock()
        held.keepers.append(self.held_for)
        self._connection: sqlite3.Connection | None = None

    @property
    def exists(self) -> bool:
        return self.path is not None and self.path.exists()

    def submitting(self) -> AbstractContextManager[object]:
        """Gives the lock to hold from looking requests up until their batch is recorded, so that only one process sends
        them.
        """
        return self._lock("submitting")

    def collecting(self) -> AbstractContextManager[object]:
        """Gives the lock to hold while results are read, so that one process reads them and the others find them
        cached.
        """
        return self._lock("collecting")

    def is_pending(self, file: str) -> bool:
        return bool(self._read("SELECT 1 FROM batches WHERE file = ?", file))

    def held_for(self, run: str) -> list[Row]:
        """Gives the app's replies that this run's pending batches judge."""
        if not self.exists:
            return []
        return self._read("SELECT model, request, reply FROM held JOIN batches USING (file) WHERE run = ?", run)

    def has(self, model: str, request: str) -> bool:
        return self.exists and bool(
            self._read("SELECT 1 FROM requests WHERE model = ? AND request = ?", model, request)
        )

    def files(self, model: str) -> dict[str, str]:
        """Gives the input file of each request."""
        return dict(self._read("SELECT request, file FROM requests WHERE model = ?", model))

    def batch(self, file: str) -> tuple[int, str | None]:
        """Gives when the file was uploaded, and its batch's id if that was ever learnt."""
        rows = self._read("SELECT uploaded_at, id FROM batches WHERE file = ?", file)
        return rows[0] if rows else (0, None)

    def result(self, model: str, request: str) -> bytes | None:
        rows = self._read("SELECT result FROM requests WHERE model = ? AND request = ?", model, request)
        return rows[0][0] if rows else None

    def add(self, model: str, requests: Iterable[str], file: str, uploaded_at: int) -> None:
        with self._transaction(durable=True) as ledger:
            ledger.execute("INSERT OR REPLACE INTO batches VALUES (?, ?, NULL)", (file, uploaded_at))
            rows = ((model, request, file) for request in requests)
            ledger.executemany("INSERT OR REPLACE INTO requests VALUES (?, ?, ?, NULL)", rows)
            held = ((file, self.held.run, *row) for row in self.held.rows())
            ledger.executemany("INSERT INTO held VALUES (?, ?, ?, ?, ?)", held)

    def name(self, file: str, batch_id: str) -> None:
        """Records the id of the batch that was made of this file."""
        self._write("UPDATE batches SET id = ? WHERE file = ?", batch_id, file)

    def keep(self, model: str, request: str, result: bytes) -> None:
        """Stores a result that was paid for, and that this run has no use for."""
        self._write("UPDATE requests SET result = ? WHERE model = ? AND request = ?", result, model, request)

    def strike(self, model: str, request: str, file: str) -> None:
        """Removes a request from the ledger, once its result has been dealt with."""
        self._write("DELETE FROM requests WHERE model = ? AND request = ? AND file = ?", model, request, file)

    def settle(self, file: str) -> None:
        """Forgets a batch, except for the results that were kept."""
        with self._transaction() as ledger:
            ledger.execute("DELETE FROM requests WHERE file = ? AND result IS NULL", (file,))
            ledger.execute("DELETE FROM batches WHERE file = ?", (file,))
            ledger.execute("DELETE FROM held WHERE file NOT IN (SELECT file FROM batches)")

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _read(self, statement: str, *values: object) -> list[Any]:
        with self._transaction() as ledger:
            return ledger.execute(statement, values).fetchall()

    def _write(self, statement: str, *values: object) -> None:
        with self._transaction() as ledger:
            ledger.execute(statement, values)

    @contextmanager
    def _transaction(self, durable: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with self._in_use:
                self._connection = self._connection or self._open()
                self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                with self._connection:
                    yield self._connection
        except (sqlite3.DatabaseError, OSError) as error:
            raise InputError(worded("ledger_unusable", path=self.path, error=error)) from error

    def _lock(self, purpose: str) -> AbstractContextManager[object]:
        return nullcontext() if self.path is None else FileLock(self.path.with_suffix(f".{purpose}.lock"))

    def _open(self) -> sqlite3.Connection:
        if self.path is not None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._lock("opening"):
            connection = sqlite3.connect(self.path or ":memory:", timeout=_LOCKED_SECONDS, check_same_thread=False)
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version not in (0, LEDGER_FORMAT):
                connection.close()
                raise sqlite3.DatabaseError(worded("ledger_newer", version=version, ledger_format=LEDGER_FORMAT))
            if version == 0:
                connection.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA} PRAGMA user_version = {LEDGER_FORMAT};")
            connection.execute(_HELD)
        return connection
