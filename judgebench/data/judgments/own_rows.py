"""The rows of a run's own judgments.jsonl."""

from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from judgebench.data.tables.rows import Row
from judgebench.records import Call, Judgment, JudgmentRow

_ROW = TypeAdapter(JudgmentRow)


def own_judgment(row: Row, calls: dict[str, Call]) -> Judgment:
    """The inverse of `RunFolder.write_judgments`. `calls` keeps those that later rows of the file share."""
    values = row.values
    if isinstance(values.get("question_id"), int | float):
        values = values | {"question_id": row.id("question_id")}
    try:
        judgment = _ROW.validate_python(values).judgment()
    except ValidationError as error:
        problem = error.errors()[0]
        raise row.error(f"not a row of judgments.jsonl (`{problem['loc'][0]}`: {problem['msg']}).") from None
    except ValueError as error:
        raise row.error(f"{error}.") from None
    if judgment.turn < 1 or judgment.weight < 1:
        raise row.error("`turn` and `weight` must be at least 1.")
    return replace(judgment, call=calls.setdefault(call, judgment.call)) if (call := row.text("call")) else judgment
