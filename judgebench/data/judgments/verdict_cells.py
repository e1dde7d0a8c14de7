"""A grade or a winner, as FastChat, the Arena and people write one."""

from judgebench.data.tables.rows import Row, column_name
from judgebench.messages import worded
from judgebench.records import Winner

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


def grade(row: Row, *names: str) -> float | None:
    """The grade in a cell that is not blank. None is a failure."""
    score = row.decimal(*names)
    if score is None:
        raise row.error(worded("grade_missing"))
    return None if score == FAILED_GRADE else score


def winner(row: Row, names: tuple[str, ...], models: tuple[str, str]) -> Winner | None:
    """The winner in a cell that is not blank, by position or by name. None is a failure."""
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
    """The winner of one-hot columns. None if no column is marked."""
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
