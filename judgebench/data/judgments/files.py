"""Reads one file of judgments or votes, with the answers and questions that come with it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from judgebench.data.judgments.mark_rows import (
    CRITERION,
    ITEM,
    MARK,
    is_label_sheet,
    mark_columns,
    row_marks,
    sheet_labels,
)
from judgebench.data.judgments.other_tools import (
    ANNOTATION_COLUMNS,
    GOLD_COLUMNS,
    RATED_COLUMNS,
    GoldPair,
    annotation,
    are_annotations,
    games,
    gold_pair,
    preference_pair,
    rated_pair,
)
from judgebench.data.judgments.raters import rater_of
from judgebench.data.judgments.verdict_rows import COLUMNS, VERDICT_COLUMNS, counted_votes, foreign_judgments
from judgebench.data.labelling.vote_store import read_store
from judgebench.data.layouts.case_sheet import renamed, usual_names
from judgebench.data.layouts.preferences import SIDES, is_preference
from judgebench.data.questions.answer_files import read_answer_row
from judgebench.data.questions.chat_logs import read_messages
from judgebench.data.questions.columns import USUAL
from judgebench.data.questions.conversations import answer_files
from judgebench.data.questions.embedded import embedded_questions
from judgebench.data.questions.turns import listed
from judgebench.data.run_folder import ANSWERS, JUDGMENTS, RunFolder, is_run_file
from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.data.tables.rows import Row
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.records import Answer, Call, Judgment, JudgmentRow, Question

# The places or names that each warning is about.
Notes = dict[str, list[str]]
_ROW = TypeAdapter(JudgmentRow)


@dataclass(slots=True)
class JudgmentFile:
    """Holds what was read from one file of judgments or votes."""

    judgments: list[Judgment] = field(default_factory=list)
    # Where each judgment stands, for messages.
    places: list[str] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    # The seed of the run that wrote it.
    seed: int | None = None
    # True for a layout in which every judge's file repeats the same votes of people.
    repeats_votes: bool = False


class _Reader:
    """Reads the rows of one file, each by the first layout that matches it."""

    def __init__(self, rows: list[Row], name: str, notes: Notes, as_votes: bool) -> None:
        self.file, self._notes, self._calls = JudgmentFile(), notes, dict[str, Call]()
        self._name, self._rater = name, lambda row: rater_of(row, name, as_votes)
        self._rows, self._columns = rows, {column for row in rows for column in row.values}
        is_sheet, annotated = is_label_sheet(rows), are_annotations(rows)
        self._layouts: list[tuple[Callable[[Row], object], Callable[[Row], list[Judgment]]]] = [
            (lambda row: is_sheet, sheet_labels),
            (_has("format_version"), lambda row: [own_judgment(row, self._calls)]),
            (_has("models", "x", "y"), counted_votes),
            (is_preference, lambda row: self._gold(preference_pair(row))),
            (_has(*GOLD_COLUMNS), lambda row: self._gold(gold_pair(row))),
            (_has(*RATED_COLUMNS), self._rated_pair),
            (lambda row: annotated, self._annotation),
            (
                lambda row: "games" in row.values and not row.column(*VERDICT_COLUMNS),
                lambda row: games(row, self._rater(row)),
            ),
            (lambda row: self._mark_columns, lambda row: row_marks(row, self._rater(row), self._mark_columns)),
        ]

    def add(self, row: Row) -> None:
        judgments = next((read for matches, read in self._layouts if matches(row)), self._votes_or_grades)(row)
        if not judgments:
            self._notes["rows_unlabelled"].append(row.place)
        self.file.judgments += judgments
        self.file.places += [row.place] * len(judgments)

    @cached_property
    def _mark_columns(self) -> Any:
        return {} if "games" in self._columns else mark_columns(self._rows)

    def _keep(self, question: Question, answers: list[Answer]) -> None:
        self.file.questions.append(question)
        self.file.answers += answers

    def _gold(self, pair: GoldPair) -> list[Judgment]:
        self._keep(pair.question, pair.answers)
        return [pair.vote]

    def _rated_pair(self, row: Row) -> list[Judgment]:
        question, answers, judgments = rated_pair(row, self._name)
        self._keep(question, answers)
        self.file.repeats_votes = True
        return judgments

    def _annotation(self, row: Row) -> list[Judgment]:
        question, answers, vote = annotation(row, self._rater(row))
        self._keep(question, answers)
        return [] if vote.person and vote.status == "failed" else [vote]  # left blank

    def _votes_or_grades(self, row: Row) -> list[Judgment]:
        judgments = foreign_judgments(row, self._rater(row), self._columns)
        if judgments and row.column("conversation_a", "conversation_b"):
            _add_conversations(self.file, row, judgments[0], self._notes)
        return judgments


def _has(*columns: str) -> Callable[[Row], bool]:
    return lambda row: all(column in row.values for column in columns)


def read_judgment_file(path: Path, name: str, files: FileSettings, notes: Notes, *, as_votes: bool) -> JudgmentFile:
    """Reads one file of verdicts or votes. `name` names a judge that the file does not name."""
    expected = COLUMNS | GOLD_COLUMNS | ANNOTATION_COLUMNS | {ITEM, *CRITERION, *MARK, *USUAL["question_id"]}
    rows = read_rows(path, files, expected | RATED_COLUMNS | {*SIDES})
    # Beside votes and grades, a number may only count the rows.
    if not rows[0].column(*VERDICT_COLUMNS, ITEM):
        ids = {theirs: ours for theirs, ours in usual_names(rows[0].values, files).items() if ours == "question_id"}
        rows = [renamed(row, ids) for row in rows]
    reader = _Reader(rows, name, notes, as_votes)
    for row in rows:
        reader.add(row)
    file = reader.file
    if path.name == JUDGMENTS and rows[0].column("format_version") and is_run_file(beside := path.with_name(ANSWERS)):
        file.seed = RunFolder(path.parent).seed()
        (stored,) = answer_files([beside], files)
        file.answers += [read_answer_row(conversation.row) for conversation in stored.conversations]
        if embedded := embedded_questions([stored]):
            file.questions += embedded.questions
    return file


def read_arena_store(path: Path, judged: Collection[str | None], notes: Notes) -> JudgmentFile:
    """Reads the votes and labels in the arena's store.

    Battles and labels are on different questions, so if only one kind is on the `judged` ids, the other is left out.
    """
    stored = read_store(path)
    labels = stored.label_judgments
    if stored.votes and labels:
        on_battles, on_labels = (any(j.question_id in judged for j in kind) for kind in (stored.votes, labels))
        if on_battles == on_labels:
            notes["battles_and_labels"].append(str(path))
        elif on_battles:
            notes["votes_elsewhere"].append(worded("labels_of_store", name=path.name))
            labels = []
        else:
            notes["votes_elsewhere"].append(worded("battles_of_store", name=path.name))
            stored = replace(stored, battles=[], votes=[], flagged=0)
    if stored.flagged:
        notes["battles_flagged"].append(worded("flagged_in_store", flagged=stored.flagged, name=path.name))
    if stored.skipped and labels:
        notes["items_skipped"].append(worded("skipped_in_store", skipped=stored.skipped, name=path.name))
    judgments = stored.votes + labels
    if not judgments:
        raise InputError(worded("store_empty", path=path))
    places = [worded("place_of_question", path=path, question_id=judgment.question_id) for judgment in judgments]
    answers = stored.answers + (stored.labelled_answers if labels else [])
    return JudgmentFile(judgments, places, answers, [battle.question for battle in stored.battles])


def _add_conversations(file: JudgmentFile, row: Row, vote: Judgment, notes: Notes) -> None:
    if vote.question_id is None or vote.opponent in (None, vote.model):
        return
    for column, model in (("conversation_a", vote.model), ("conversation_b", vote.opponent or "")):
        try:
            chat = read_messages(row, listed(row, column))
        except InputError:
            notes["no_conversation"].append(row.place)
            continue
        if chat.asked:
            turns = tuple(asked.text or "" for asked in chat.asked.values())
            file.questions.append(Question(id=vote.question_id, turns=turns, category=vote.category))
            file.answers += [
                Answer(model=model, question_id=vote.question_id, turn=turn, question=turns[turn - 1], text=text)
                for turn, reply in chat.replies.items()
                if (text := reply.text) is not None
            ]


def own_judgment(row: Row, calls: dict[str, Call]) -> Judgment:
    """Reads a row that `RunFolder.write_judgments` wrote. `calls` keeps those that later rows of the file share."""
    values = row.values
    if isinstance(values.get("question_id"), int | float):
        values = values | {"question_id": row.id("question_id")}
    try:
        judgment = _ROW.validate_python(values).judgment()
    except ValidationError as error:
        problem = error.errors()[0]
        raise row.error(worded("not_a_judgment_row", loc=problem["loc"][0], msg=problem["msg"])) from None
    except ValueError as error:
        raise row.error(worded(str(error), mode=str(values.get("mode"))[:40])) from None
    if judgment.turn < 1 or judgment.weight < 1:
        raise row.error(worded("turn_or_weight_too_low"))
    return replace(judgment, call=calls.setdefault(call, judgment.call)) if (call := row.text("call")) else judgment
