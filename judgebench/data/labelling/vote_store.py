"""The arena's SQLite file: battles with their votes, and labels on one run."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from judgebench.errors import InputError
from judgebench.messages import worded

STORE_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"jbar")
_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {STORE_VERSION};
CREATE TABLE battles (
    id TEXT PRIMARY KEY,
    state TEXT NOT NULL CHECK (state IN ('answering', 'ready', 'voted')),
    battle TEXT NOT NULL,
    vote TEXT CHECK (vote IN ('a', 'b', 'tie', 'both_bad')),
    at REAL NOT NULL
);
CREATE TABLE players (player TEXT PRIMARY KEY);
CREATE TABLE labelled_run (only INTEGER PRIMARY KEY CHECK (only = 1), fingerprint TEXT NOT NULL, folder TEXT NOT NULL);
CREATE TABLE labels (
    position INTEGER NOT NULL,
    rater TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('open', 'labelled', 'skipped')),
    label TEXT,
    at REAL NOT NULL,
    PRIMARY KEY (position, rater)
);
COMMIT;
"""


def is_store(path: Path) -> bool:
    """By its name, since opening and closing the file here would drop this process's SQLite locks on it."""
    return path.suffix.lower() in (".db", ".sqlite", ".sqlite3")


def _check(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise InputError(worded("not_a_store", path=path))
    if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > STORE_VERSION:
        raise InputError(worded("store_newer", path=path, version=version, store_version=STORE_VERSION))


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view, which neither waits for a running server nor holds it up."""
    if not path.is_file():
        raise InputError(worded("no_such_file", path=path))
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            connection.execute("BEGIN")
            _check(connection, path)
            yield connection
    except sqlite3.Error as error:
        raise InputError(worded("store_unreadable", path=path, error=error)) from None


class VoteStore:
    """The server's own connection, shared by its threads."""

    def __init__(self, path: Path) -> None:
        if not is_store(path):
            raise InputError(worded("store_suffix", path=path))
        self.path = path
        self._lock = threading.Lock()
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
            if not self._connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                self._connection.executescript(_SCHEMA)
            _check(self._connection, path)
            self._connection.execute("PRAGMA journal_mode = WAL")
            # A vote is on the disk before it is acknowledged.
            self._connection.execute("PRAGMA synchronous = FULL")
        except sqlite3.Error as error:
            raise InputError(worded("store_unopenable", path=path, error=error)) from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()
