"""Opens the arena's SQLite file of battles, votes and labels, and reads it as judgments, answers and questions."""

import json
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from judgebench.data.questions.answer_files import answer_rows
from judgebench.data.tables.rows import Row
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.records import (
    HUMAN,
    Answer,
    Judgment,
    JudgmentRow,
    Preference,
    Question,
    Source,
    Subject,
    Traits,
    Winner,
)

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
Choice = Literal["a", "b", "tie", "both_bad"]
WINNERS: dict[str, Winner] = {"a": "model", "b": "opponent", "tie": "tie", "both_bad": "tie"}


def is_store(path: Path) -> bool:
    """Whether a file is a store, going by its suffix. Opening and closing it would drop this process's SQLite locks."""
    return path.suffix.lower() in (".db", ".sqlite", ".sqlite3")


def _check(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise InputError(worded("not_a_store", path=path))
    if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > STORE_VERSION:
        raise InputError(worded("store_newer", path=path, version=version, store_version=STORE_VERSION))


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Opens a read-only snapshot of the store, which neither waits for a running server nor holds it up."""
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
    """Holds the server's own connection, shared by its threads."""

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


@dataclass(frozen=True, slots=True)
class Battle:
    """Holds a visitor's conversation with two models, turn by turn."""

    id: str
    players: tuple[tuple[str, Traits], tuple[str, Traits]]
    # Side A's and side B's, for each turn.
    turns: tuple[tuple[Answer, Answer], ...] = ()
    # A model named itself, so the vote was not blind.
    flagged: bool = False

    @property
    def question(self) -> Question:
        return Question(id=self.id, turns=tuple(first.question for first, _ in self.turns))

    def vote(self, choice: str) -> Judgment:
        (model, model_traits), (opponent, opponent_traits) = self.players
        subject = Subject(self.id, model, opponent, len(self.turns), question_hash=content_hash(self.question.turns))
        subject = subject._replace(model_traits=model_traits, opponent_traits=opponent_traits)
        return Judgment(Source.plain(HUMAN, "preference", person=True), subject, Preference(WINNERS[choice]))


@dataclass(frozen=True, slots=True)
class Label:
    """Holds what one person said of one item: a judgment, or one for each criterion."""

    judgments: tuple[JudgmentRow, ...]
    # Every turn that the person read, which ties the label to these very answers.
    shown: tuple[Answer, ...]


BATTLE, LABEL = TypeAdapter(Battle), TypeAdapter(Label)


def to_json(record: Battle | Label) -> str:
    """Writes a record as ASCII JSON, since SQLite refuses the half of a surrogate pair that a model may send."""
    return json.dumps(asdict(record))


def player_traits(traits: Traits) -> Traits:
    """Gives a model's traits without its server, so that it stays the same player when it moves."""
    return {name: value for name, value in traits.items() if name != "server"}


def read_battle(text: str) -> Battle:
    battle = BATTLE.validate_python(json.loads(text))
    first, second = ((name, player_traits(traits)) for name, traits in battle.players)
    turns = tuple((replace(a, traits=first[1]), replace(b, traits=second[1])) for a, b in battle.turns)
    return replace(battle, players=(first, second), turns=turns)


def answer_hash(answer: Answer) -> str:
    return content_hash([answer.question, answer.transcript])


@dataclass(slots=True)
class Stored:
    """Holds all that was read from a store."""

    # Those that were voted on and not flagged, and the vote on each.
    battles: list[Battle] = field(default_factory=list)
    votes: list[Judgment] = field(default_factory=list)
    flagged: int = 0
    labels: list[Label] = field(default_factory=list)
    # Items that someone skipped and nobody labelled.
    skipped: int = 0
    run_folder: str | None = None

    @property
    def answers(self) -> list[Answer]:
        return [answer for battle in self.battles for turn in battle.turns for answer in turn]

    @property
    def labelled_answers(self) -> list[Answer]:
        return [answer for label in self.labels for answer in label.shown]

    @property
    def label_judgments(self) -> list[Judgment]:
        return [row.judgment() for label in self.labels for row in label.judgments]


def read_store(path: Path) -> Stored:
    with reading(path) as db:
        battles = db.execute("SELECT battle, vote FROM battles WHERE state = 'voted' ORDER BY rowid").fetchall()
        labels = db.execute("SELECT position, label FROM labels WHERE state != 'open' ORDER BY 1, rater").fetchall()
        run = db.execute("SELECT folder FROM labelled_run").fetchone()
    stored = Stored(run_folder=run and run[0])
    try:
        for text, choice in battles:
            battle = read_battle(text)
            stored.flagged += battle.flagged
            if not battle.flagged:
                stored.battles.append(battle)
                stored.votes.append(battle.vote(choice))
        stored.labels = [LABEL.validate_python(json.loads(text)) for _, text in labels if text]
    except ValueError:
        raise InputError(worded("store_damaged", path=path)) from None
    stored.skipped = len({position for position, _ in labels} - {position for position, text in labels if text})
    return stored


def battle_rows(path: Path) -> list[Row]:
    """Gives the battles as the rows of a run's answers.jsonl."""
    stored = read_store(path)
    if not stored.battles:
        hint = worded("store_labels_hint", run_folder=stored.run_folder) if stored.labels else ""
        raise InputError(worded("store_has_no_battle", path=path, hint=hint))
    rows = answer_rows(stored.answers, [battle.question for battle in stored.battles], None)
    return [Row(path, "answer", number, row, {name: name for name in row}) for number, row in enumerate(rows, 1)]


def refuse_other_answers(votes: Sequence[Path], answers: Iterable[Answer]) -> None:
    """Raises InputError if a store's labels were made on other texts than these answers."""
    by_turn: dict[tuple[str, str, int], list[Answer]] = defaultdict(list)
    for answer in answers:
        by_turn[answer.model, answer.question_id, answer.turn].append(answer)
    for path in filter(is_store, votes if by_turn else ()):
        stored = read_store(path)
        for shown in stored.labelled_answers:
            namesakes = by_turn.get((shown.model, shown.question_id, shown.turn), [])
            rivals = [answer for answer in namesakes if answer.traits == shown.traits] or namesakes
            texts = {answer_hash(answer) for answer in rivals if answer.status == "ok"}
            if texts and answer_hash(shown) not in texts:
                raise InputError(
                    worded(
                        "labels_of_other_answers",
                        path=path,
                        run_folder=stored.run_folder,
                        model=shown.model,
                        question_id=shown.question_id,
                    )
                )
