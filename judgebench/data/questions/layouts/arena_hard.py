"""Arena-Hard v2: the id is `uid`, and an answer is `{"thought": ..., "answer": ...}`. v0.1 has FastChat's layout."""

from typing import Any

from judgebench.data.questions.columns import ID
from judgebench.data.questions.said import ExtractedText, said
from judgebench.data.questions.turns import listed
from judgebench.data.tables.rows import Row
from judgebench.messages import worded


def adapted(row: Row) -> Row:
    if "uid" not in row.values and "ans_id" not in row.values:
        return row
    if not row.column("ans_id", "messages") and not row.values.keys() >= {"prompt", "category"}:
        return row
    if row.column("messages"):
        row = row.rewritten("ans_id", messages=[_message(message) for message in listed(row, "messages")])
    return row if row.column(*ID) else row.rewritten("uid", question_id=row.get("uid"))


def _message(message: Any) -> Any:
    match message:
        case {"role": "assistant", "content": {"answer": answer} as content}:
            thought_only = content.get("thought") and not answer
            return message | {
                "content": ExtractedText(None, worded("answer_only_reasoning")) if thought_only else said(answer)
            }
    return message
