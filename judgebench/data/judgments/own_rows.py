"""The rows of a run's own judgments.jsonl."""

from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from judgebench.data.tables.rows import Row
from judgebench.messages import worded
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
        raise row.error(worded("not_a_judgment_row", loc=problem["loc"][0], msg=problem["msg"])) from None
    except ValueError as error:
        raise row.error(worded(str(error), mode=str(values.get("mode"))[:40])) from None
    if judgment.turn < 1 or judgment.weight < 1:
        raise row.error(worded("turn_or_weight_too_low"))
    return replace(judgment, call=calls.setdefault(call, judgment.call)) if (call := row.text("call")) else judgment
