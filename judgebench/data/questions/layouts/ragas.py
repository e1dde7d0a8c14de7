"""ragas's samples: `user_input`, `response`, `reference` and lists of passages."""

from judgebench.data.questions.columns import QUESTION
from judgebench.data.questions.turns import list_in, turns_in
from judgebench.data.tables.rows import Row

# `contexts` is the name before ragas 0.2.
PASSAGES = ("retrieved_contexts", "contexts", "reference_contexts")
_ROLES = {"human": "user", "ai": "assistant", "tool": "tool"}


def adapted(row: Row) -> Row:
    for name in PASSAGES:
        if name in row.values and (passages := turns_in(row.values[name])):
            row = row.rewritten(**{name: "\n\n".join(filter(None, passages))})
        elif row.values.get(name) in ([], "[]"):
            row = row.rewritten(**{name: ""})
    if "user_input" not in row.values or row.column(*QUESTION, "turns", "messages"):
        return row
    asked = row.values["user_input"]
    messages = list_in(asked)
    if messages and all(isinstance(message, dict) and str(message.get("type")) in _ROLES for message in messages):
        return row.rewritten("user_input", messages=[each | {"role": _ROLES[each["type"]]} for each in messages])
    return row.rewritten("user_input", question=asked)
