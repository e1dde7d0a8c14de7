"""The judgments in one row, for each layout that we read."""

from collections.abc import Collection
from typing import Any

from pydantic import TypeAdapter, ValidationError

from judgebench.data.judgments import verdict_cells as cells
from judgebench.data.judgments.raters import RATER, Rater
from judgebench.data.questions.conversations import CATEGORY, ID, MODEL, missing_column
from judgebench.data.questions.question_files import category_of
from judgebench.data.tables.rows import Row, as_text
from judgebench.records import HUMAN, Judgment, Message, Winner

_GRADE = ("score", "grade", "点数")
_FIRST, _SECOND = ("model_a", "model_1", "モデルa"), ("model_b", "model_2", "モデルb")
VERDICT_COLUMNS = {*_GRADE, *_FIRST, *_SECOND, *cells.WINNER, *cells.ONE_HOT}
COLUMNS = {*ID, *MODEL, *RATER, *CATEGORY, *VERDICT_COLUMNS, "turn"}

_JUDGMENT = TypeAdapter(Judgment)
_SWAPPED: dict[Winner | None, Winner] = {"model": "opponent", "opponent": "model"}
_COUNTED: tuple[Winner, ...] = ("model", "opponent", "tie", "tie")


def own_judgment(row: Row) -> Judgment:
    """The inverse of `RunFolder.write_judgments`."""
    values = row.values
    if isinstance(values.get("question_id"), int | float):
        values = values | {"question_id": row.id("question_id")}
    try:
        judgment = _JUDGMENT.validate_python(values)
    except ValidationError as error:
        problem = error.errors()[0]
        raise row.error(f"not a row of judgments.jsonl (`{problem['loc'][0]}`: {problem['msg']}).") from None
    if judgment.turn < 1 or judgment.weight < 1:
        raise row.error("`turn` and `weight` must be at least 1.")
    if judgment.mode == "pairwise" and judgment.opponent is None:
        raise row.error("the mode is pairwise, but there is no `opponent`.")
    if judgment.status == "failed":
        if judgment.score is not None or judgment.winner is not None or judgment.passed is not None:
            raise row.error("the status is failed, but there is a verdict.")
    elif judgment.opponent is not None and judgment.winner is None:
        raise row.error("the status is ok, but there is no `winner`.")
    elif judgment.opponent is None and judgment.mode in ("single", "reference"):
        cells.on_scale(row, judgment.score)
    elif judgment.is_mark and judgment.passed is None and judgment.score is None:
        raise row.error("the status is ok, but there is no `passed`.")
    return judgment


def counted_votes(row: Row) -> list[Judgment]:
    """`X` holds pairs of indexes into `models`, and `Y` their counts: first wins, second wins, tie, both bad."""
    models, pairs, counts = row.get("models"), row.get("x"), row.get("y")
    if not all(isinstance(part, list) for part in (models, pairs, counts)) or len(pairs) != len(counts):
        raise row.error("`models`, `X` and `Y` must be lists, and `X` as long as `Y`.")
    votes = []
    for number, (pair, tally) in enumerate(zip(pairs, counts, strict=True), 1):
        if not _whole_numbers(pair, (2,)) or max(pair) >= len(models) or not _whole_numbers(tally, (3, 4)):
            raise row.error(f"pair {number} needs two indexes into `models` in `X`, and three or four counts in `Y`.")
        first, second = (str(models[index]) for index in pair)
        shared: dict[str, Any] = {"rater": HUMAN, "person": True, "mode": "pairwise", "question_id": None}
        votes += [
            Judgment(**shared, model=first, opponent=second, winner=winner, weight=count)
            for winner, count in zip(_COUNTED, tally, strict=False)
            if count
        ]
    return votes


def _whole_numbers(value: object, lengths: tuple[int, ...]) -> bool:
    return isinstance(value, list) and len(value) in lengths and all(type(n) is int and n >= 0 for n in value)


def foreign_judgments(row: Row, rater: Rater, columns: Collection[str]) -> list[Judgment]:
    """No judgments if the row is not labelled. `columns` are the whole file's, since JSON rows may omit a blank."""
    is_pair = bool(row.column(*_FIRST, *_SECOND))
    labels = (*cells.WINNER, *cells.ONE_HOT, "g1_winner") if is_pair else (*_GRADE, *cells.WINNER)
    if not any(name in columns for name in labels):
        raise missing_column(row, "winner" if is_pair else "score")
    if not is_pair and row.column(*cells.WINNER) and not row.column(*_GRADE):
        raise missing_column(row, "model_a")
    if not any(row.text(name) for name in (*labels, "g2_winner")):
        return []
    shared: dict[str, Any] = {
        "rater": rater.name,
        "person": rater.person,
        "mode": "pairwise" if is_pair else "single",
        "question_id": row.id(*ID),
        "turn": row.turn() or 1,
        "category": category_of(row),
        "repeat": int(row.decimal("repeat") or 0),
    }
    if not is_pair:
        score = cells.grade(row, *_GRADE)
        model = _required(row, "model", MODEL)
        return [Judgment(**shared | _outcome("score", score) | _exchange(row), model=model)]
    models = _required(row, "model_a", _FIRST), _required(row, "model_b", _SECOND)
    if row.column("g1_winner", "g2_winner"):
        return _games(row, shared, models)
    if row.text(*cells.WINNER):
        winner = cells.winner(row, cells.WINNER, models)
    elif (winner := cells.marked_winner(row)) is None:
        return []
    return [Judgment(**shared | _outcome("winner", winner) | _exchange(row), model=models[0], opponent=models[1])]


def _games(row: Row, shared: dict[str, Any], models: tuple[str, str]) -> list[Judgment]:
    """FastChat's two games. Both winners are named as in the first, although the second shows the models swapped."""
    one, two = models
    first, second = (
        cells.winner(row, (name,), models) if row.text(name) else None for name in ("g1_winner", "g2_winner")
    )
    if row.text("m1_score") or row.text("m2_score"):
        # Each answer was graded alone, so there are no orders. FastChat lets a failed grade lose; we do not.
        failed = None in (cells.grade(row, "m1_score"), cells.grade(row, "m2_score"))
        games = _exchange(row, "g1_"), _exchange(row, "g2_")
        exchange = {
            "prompt": games[0]["prompt"] + games[1]["prompt"],
            "reply": "\n\n".join(game["reply"] for game in games if game["reply"]) or None,
        }
        return [Judgment(**shared | _outcome("winner", None if failed else first) | exchange, model=one, opponent=two)]
    shared = shared | {"one_order": True}
    swapped = _SWAPPED.get(second, second)
    return [
        Judgment(**shared | _outcome("winner", first) | _exchange(row, "g1_"), model=one, opponent=two),
        Judgment(**shared | _outcome("winner", swapped) | _exchange(row, "g2_"), model=two, opponent=one),
    ]


def _required(row: Row, name: str, spellings: tuple[str, ...]) -> str:
    if text := row.text(*spellings):
        return text
    raise missing_column(row, row.column(*spellings) or name)


def _outcome(field: str, verdict: object) -> dict[str, Any]:
    if verdict is None:
        return {"status": "failed", "failed_stage": "judging", "error": "the file records a failure"}
    return {field: verdict}


def _exchange(row: Row, prefix: str = "") -> dict[str, Any]:
    prompt = as_text(row.get(f"{prefix}user_prompt"))
    return {
        "prompt": (Message("user", prompt),) if prompt else (),
        "reply": as_text(row.get(f"{prefix}judgment")) or None,
    }
