"""Reads questions and their references from a user's files, and draws subsets of them."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count, zip_longest
from pathlib import Path
from typing import Any

from judgebench.data.questions.columns import CATEGORY, REFERENCE
from judgebench.data.questions.conversations import (
    CaseFile,
    Conversation,
    asked_in,
    fill_in,
    missing_column,
    read_conversations,
)
from judgebench.data.questions.matching import QuestionIndex
from judgebench.data.tables.reading import FileSettings
from judgebench.data.tables.rows import Row
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.messages import note, some_of, unchecked, worded
from judgebench.records import CHECKLIST, GOAL, REMARKS, TIMINGS, Question

FAILURE_MARKER = "$ERROR$"


def read_questions(path: Path, files: FileSettings) -> list[Question]:
    return questions_in(CaseFile(path, path.stem, files, holds_answers=False))


def questions_in(file: CaseFile, *, answered: bool = False) -> list[Question]:
    """Reads a file's questions.

    Questions with no id are numbered from 1. Where they are already `answered`, a goal alone will do.
    """
    path, files, conversations = file.path, file.settings, file.conversations
    numbers = unused_ids({conversation.id for conversation in conversations})
    by_id: dict[str, Conversation] = {}
    for conversation in conversations:
        if not conversation.asked:
            if not conversation.row.text(*GOAL):
                raise missing_column(conversation.row, "question")
            if not (files.goal_asks or answered):
                lacking = missing_column(conversation.row, "question")
                raise InputError(worded("goal_needs_user_model", lacking=lacking))
            conversation = replace(conversation, asked={1: ""}, open_ended=True)
        # An outcome in a file of questions is that of some earlier try.
        conversation = without_cells(conversation, files.outcomes)
        question_id = conversation.id or next(numbers)
        if first := by_id.get(question_id):
            if first.asked.keys() & conversation.asked.keys():
                raise conversation.row.error(worded("id_taken", id=conversation.id, place=first.row.numbered))
            fill_in(first, conversation)
        else:
            by_id[question_id] = replace(conversation)
    if any(conversation.answers for conversation in conversations):
        note("only_questions_used", path=path)
    return [as_question(question_id, conversation) for question_id, conversation in by_id.items()]


def given_question(question_id: str, asked: str | Sequence[Any]) -> Question:
    """Reads a case that a program gives: a text, the texts of several turns, or chat messages."""
    if isinstance(asked, str) or all(isinstance(turn, str) for turn in asked):
        return Question(id=question_id, turns=(asked,) if isinstance(asked, str) else tuple(asked))
    row = Row(Path("questions"), "item", int(question_id), {"messages": list(asked)}, {"messages": "messages"})
    return as_question(question_id, asked_in(row))


def without_cells(conversation: Conversation, blanked: Collection[str], dropped: Collection[str] = ()) -> Conversation:
    """Takes out a try's own cells. A blanked column stays, so that rubrics and templates can name it."""

    def kept(fields: dict[str, str]) -> dict[str, str]:
        return {name: "" if name in blanked else text for name, text in fields.items() if name not in dropped}

    by_turn = {turn: kept(fields) for turn, fields in conversation.turn_fields.items()}
    return replace(conversation, fields=kept(conversation.fields), turn_fields=by_turn)


def unused_ids(used: Collection[str | None]) -> Iterator[str]:
    return (number for number in map(str, count(1)) if number not in used)


def as_question(question_id: str, conversation: Conversation) -> Question:
    """Builds the question that a conversation asks. Raises InputError if a turn is skipped."""
    if conversation.open_ended:
        conversation = _opening(conversation)
    turns = range(1, len(conversation.asked) + 1)
    if gap := next((turn for turn in turns if turn not in conversation.asked), None):
        raise conversation.row.error(
            worded("turn_skipped", question_id=question_id, asked=max(conversation.asked), gap=gap)
        )
    temperature = conversation.row.decimal("required_temperature")
    if temperature is not None and temperature < 0:
        raise conversation.row.error(worded("temperature_negative"))
    return Question(
        id=question_id,
        turns=tuple(conversation.asked[turn] for turn in turns),
        history=conversation.history,
        category=category_of(conversation.row),
        references=_references(conversation.references, len(turns), conversation),
        required_temperature=temperature,
        fields=conversation.fields,
        turn_fields=_turn_fields([conversation.turn_fields.get(turn, {}) for turn in turns]),
        expected=tuple(map(conversation.expected.get, turns)) if conversation.expected else (),
        open_ended=conversation.open_ended,
        recorded=conversation.recorded,
    )


def _opening(conversation: Conversation) -> Conversation:
    """Reduces an open-ended conversation to one turn: its first message, with what is expected at the end."""

    def last(texts: dict[int, str]) -> dict[int, str]:
        return {1: texts[max(texts)]} if texts else {}

    return replace(
        conversation,
        asked={1: conversation.asked.get(1, "")},
        references=last(conversation.references),
        expected=last(conversation.expected),
        turn_fields={},
    )


def _turn_fields(rows: Sequence[dict[str, str]]) -> tuple[dict[str, str], ...]:
    """Gives each turn its cells in the columns that differ between turns.

    A checklist is each turn's own even where it repeats. Remarks and latency are no part of a question.
    """
    names = dict.fromkeys(name for row in rows for name in row if name not in (*REMARKS, *TIMINGS))
    varying = [name for name in names if name == CHECKLIST or len({row.get(name, "") for row in rows}) > 1]
    return tuple({name: row.get(name, "") for name in varying} for row in rows) if varying and len(rows) > 1 else ()


def category_of(row: Row) -> str | None:
    """Gives a row's category in one spelling, because `Math` must get the temperature and the references of `math`."""
    text = row.text(*CATEGORY)
    if text is None or "format_version" in row.values:
        return text
    return " ".join(unicodedata.normalize("NFKC", text).lower().split()).rstrip(".。") or None


def _references(texts: dict[int, str], turns: int, conversation: Conversation) -> tuple[str | None, ...]:
    if max(texts, default=0) > turns:
        raise conversation.row.error(worded("references_per_turn", texts=max(texts), turns=turns))
    return tuple(texts.get(turn) for turn in range(1, turns + 1)) if texts else ()


def with_references(questions: Sequence[Question], path: Path, files: FileSettings) -> list[Question]:
    """Replaces the questions' references with a file's, turn by turn. The file may be laid out as an answer file."""
    index = QuestionIndex(questions)
    from_file: dict[str, dict[int, str]] = defaultdict(dict)
    updated: dict[str, Question] = {}
    unmatched, repeated = [], []
    for conversation in read_conversations(path, files, answers=True):
        texts = _reference_texts(conversation)
        if (question := index.find(conversation)) is None:
            unmatched.append(conversation.id or conversation.row.numbered)
            continue
        if from_file[question.id].keys() & texts.keys():
            repeated.append(question.id)
        from_file[question.id] |= texts
        existing = {turn: text for turn, text in enumerate(question.references, 1) if text}
        references = _references(existing | from_file[question.id], len(question.turns), conversation)
        updated[question.id] = replace(question, references=references)
    if not updated:
        raise InputError(worded("no_reference_matches", path=path, unmatched=some_of(unmatched)))
    if unmatched:
        unchecked("references_unmatched", path=path, count=len(unmatched), names=some_of(unmatched))
    if repeated:
        note("references_replaced", path=path, names=some_of(repeated))
    return [updated.get(question.id, question) for question in questions]


def _reference_texts(conversation: Conversation) -> dict[int, str]:
    if conversation.references or conversation.row.column(*REFERENCE):
        return conversation.references
    if len(conversation.answers) != 1:
        raise missing_column(conversation.row, "reference")
    [replies] = conversation.answers.values()
    texts = {turn: reply.text for turn, reply in replies.items()}
    return {turn: text for turn, text in texts.items() if text and text.strip() not in ("", FAILURE_MARKER)}


def spread_subset(questions: Sequence[Question], limit: int | None, seed: int) -> list[Question]:
    """Draws up to `limit` questions, evenly over the categories, and keeps their order.

    A larger limit only adds questions.
    """
    if limit is None:
        return list(questions)
    if limit < 1:
        raise InputError(worded("limit_too_low", limit=limit))
    # Shuffled by hash, so that the choice depends on neither the file's order nor Python's version.
    by_category: dict[str | None, list[str]] = defaultdict(list)
    for question in sorted(questions, key=lambda question: content_hash([seed, question.id])):
        by_category[question.category].append(question.id)
    dealt = [chosen for round_ in zip_longest(*by_category.values()) for chosen in round_ if chosen is not None]
    kept = set(dealt[:limit])
    return [question for question in questions if question.id in kept]
