"""Reads a grade or a winner from a row, as FastChat, the Arena and people write one."""

from collections.abc import Collection
from typing import Any

from judgebench.data.judgments.raters import RATER, Rater
from judgebench.data.questions.columns import CATEGORY, ID, MODEL
from judgebench.data.questions.conversations import missing_column
from judgebench.data.questions.question_files import category_of
from judgebench.data.tables.rows import Row, as_text, column_name
from judgebench.messages import worded
from judgebench.records import (
    HUMAN,
    Call,
    Failure,
    Grade,
    Judgment,
    Message,
    Preference,
    Source,
    Subject,
    Verdict,
    Winner,
    swap,
)

_GRADE = ("score", "grade", "点数")
_FIRST, _SECOND = ("model_a", "model_1", "モデルa"), ("model_b", "model_2", "モデルb")
# The verdict, the call, and the fields of the subject that say who was judged.
_Outcome = tuple[Verdict | Failure, Call, dict[str, Any]]
_COUNTED: tuple[Winner, ...] = ("model", "opponent", "tie", "tie")
_PEOPLE = Source.plain(HUMAN, "preference", person=True)
FAILED_GRADE = -1
FAILED_WINNER = "error"
WINNER = ("winner", "vote", "preference", "勝者")
ONE_HOT: dict[str, Winner] = {"winner_model_a": "model", "winner_model_b": "opponent", "winner_tie": "tie"}
_SPELLINGS: dict[Winner, tuple[str, ...]] = {
    "model": ("modela", "a", "model1", "1", "left", "leftvote", "assistanta", "answera", "aisbetter"),
    "opponent": ("modelb", "b", "model2", "2", "right", "rightvote", "assistantb", "answerb", "bisbetter"),
    "tie": ("tie", "tiebothbad", "bothbad", "bothgood", "tievote", "bothbadvote", "draw", "equal", "引き分け"),
    "inconsistent": ("tieinconsistent", "inconsistent"),
}
_WINNERS = {spelling: winner for winner, spellings in _SPELLINGS.items() for spelling in spellings}
_PUNCTUATION = str.maketrans("", "", "_()[].。")
_MARKED = ("1", "true", "yes", "x")
_UNMARKED = ("0", "false", "no", "")
VERDICT_COLUMNS = {*_GRADE, *_FIRST, *_SECOND, *WINNER, *ONE_HOT}
COLUMNS = {*ID, *MODEL, *RATER, *CATEGORY, *VERDICT_COLUMNS, "turn"}


def foreign_judgments(row: Row, rater: Rater, columns: Collection[str]) -> list[Judgment]:
    """Reads the grade or votes in a row, if it has any.

    `columns` are the whole file's, since JSON rows may omit a blank.
    """
    is_pair = bool(row.column(*_FIRST, *_SECOND))
    labels = (*WINNER, *ONE_HOT, "g1_winner") if is_pair else (*_GRADE, *WINNER)
    if not any(name in columns for name in labels):
        raise missing_column(row, "winner" if is_pair else "score")
    if not is_pair and row.column(*WINNER) and not row.column(*_GRADE):
        raise missing_column(row, "model_a")
    if not any(row.text(name) for name in (*labels, "g2_winner")):
        return []
    source = Source.plain(rater.name, "preference" if is_pair else "grade", rater.person)
    about: dict[str, Any] = {"turn": row.turn() or 1, "category": category_of(row)}
    samples = [int(row.decimal(name) or 0) for name in ("model_sample", "opponent_sample")]

    def subject(who: dict[str, Any]) -> Subject:
        swapped = is_pair and who["model"] != row.text(*_FIRST)
        return Subject(row.id(*ID), **about, **who, sample=samples[swapped], opponent_sample=samples[not swapped])

    return [
        Judgment(source, subject(who), verdict, call, int(row.decimal("repeat") or 0))
        for verdict, call, who in (_votes(row) if is_pair else _grades(row))
    ]


def _grades(row: Row) -> list[_Outcome]:
    score = grade(row, *_GRADE)
    return [
        (
            Failure(worded("recorded_failure")) if score is None else Grade(score),
            _call(row),
            {"model": _required(row, "model", MODEL)},
        )
    ]


def _votes(row: Row) -> list[_Outcome]:
    one, two = models = _required(row, "model_a", _FIRST), _required(row, "model_b", _SECOND)
    pair = {"model": one, "opponent": two}
    if not row.column("g1_winner", "g2_winner"):
        if row.text(*WINNER):
            return [(_vote(named_winner(row, WINNER, models)), _call(row), pair)]
        return [(_vote(winner), _call(row), pair)] if (winner := marked_winner(row)) else []
    # FastChat's two games. Both winners are named as in the first, although the second shows the models swapped.
    first, second = (
        named_winner(row, (name,), models) if row.text(name) else None for name in ("g1_winner", "g2_winner")
    )
    calls = _call(row, "g1_"), _call(row, "g2_")
    if row.text("m1_score") or row.text("m2_score"):
        # Each answer was graded alone, so there are no orders. FastChat lets a failed grade lose; we do not.
        failed = None in (grade(row, "m1_score"), grade(row, "m2_score"))
        both = Call(calls[0].prompt + calls[1].prompt, "\n\n".join(call.reply for call in calls if call.reply) or None)
        return [(_vote(None if failed else first), both, pair)]
    return [
        (_vote(first), calls[0], {**pair, "one_order": True}),
        (_vote(swap(second)), calls[1], {"model": two, "opponent": one, "one_order": True}),
    ]


def _required(row: Row, name: str, spellings: tuple[str, ...]) -> str:
    if text := row.text(*spellings):
        return text
    raise missing_column(row, row.column(*spellings) or name)


def _vote(winner: Winner | None) -> Preference | Failure:
    return Preference(winner) if winner else Failure(worded("recorded_failure"))


def _call(row: Row, prefix: str = "") -> Call:
    prompt = as_text(row.get(f"{prefix}user_prompt"))
    return Call((Message("user", prompt),) if prompt else (), as_text(row.get(f"{prefix}judgment")) or None)


def counted_votes(row: Row) -> list[Judgment]:
    """Reads votes that come as counts for each pair of models.

    `X` holds pairs of indexes into `models`, and `Y` their counts: first wins, second wins, tie, both bad.
    """
    models, pairs, counts = row.get("models"), row.get("x"), row.get("y")
    if not all(isinstance(part, list) for part in (models, pairs, counts)) or len(pairs) != len(counts):
        raise row.error(worded("counts_not_lists"))
    votes = []
    for number, (pair, tally) in enumerate(zip(pairs, counts, strict=True), 1):
        if not _whole_numbers(pair, (2,)) or max(pair) >= len(models) or not _whole_numbers(tally, (3, 4)):
            raise row.error(worded("counted_pair_incomplete", number=number))
        first, second = (str(models[index]) for index in pair)
        votes += [
            Judgment(_PEOPLE, Subject(None, first, second), Preference(winner), weight=count)
            for winner, count in zip(_COUNTED, tally, strict=False)
            if count
        ]
    return votes


def _whole_numbers(value: object, lengths: tuple[int, ...]) -> bool:
    return isinstance(value, list) and len(value) in lengths and all(type(n) is int and n >= 0 for n in value)


def grade(row: Row, *names: str) -> float | None:
    """Reads the grade in a cell that is not blank. Gives None for a recorded failure."""
    score = row.decimal(*names)
    if score is None:
        raise row.error(worded("grade_missing"))
    return None if score == FAILED_GRADE else score


def named_winner(row: Row, names: tuple[str, ...], models: tuple[str, str]) -> Winner | None:
    """Reads the winner in a cell that is not blank, by position or by name. Gives None for a recorded failure."""
    text = row.id(*names) or ""
    word = column_name(text).translate(_PUNCTUATION)
    by_position = _WINNERS.get(word)
    if by_position and text in ("model_a", "model_b", "model_1", "model_2"):
        return by_position
    named = [model == text for model in models]
    if not any(named):
        named = [column_name(model) == column_name(text) for model in models]
    if sum(named) == 1:
        by_name: Winner = "model" if named[0] else "opponent"
        if by_position not in (None, by_name):
            raise row.error(worded("winner_ambiguous", text=text))
        return by_name
    if by_position is None and word != FAILED_WINNER and models[0] != models[1]:
        raise row.error(worded("winner_unreadable", text=text[:40], model=models[0], opponent=models[1]))
    return by_position


def marked_winner(row: Row) -> Winner | None:
    """Reads the winner from one-hot columns. Gives None if no column is marked."""
    marked = []
    for name, outcome in ONE_HOT.items():
        cell = (row.id(name) or "").casefold()
        if cell in _MARKED:
            marked.append(outcome)
        elif cell not in _UNMARKED:
            raise row.error(worded("not_zero_or_one", name=name, cell=cell[:40]))
    if len(marked) > 1:
        raise row.error(worded("several_winners", one_hot=", ".join(ONE_HOT)))
    return marked[0] if marked else None
