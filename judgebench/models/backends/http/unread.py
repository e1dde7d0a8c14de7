"""Accounts for the parts of an app's reply that none of its paths chose."""

import json

from judgebench.data.questions.calls import call_id, calls_within
from judgebench.data.questions.unread import names_in, unread
from judgebench.data.tables.rows import as_text
from judgebench.messages import worded
from judgebench.records import Unread


def beyond_the_paths(documents: list[object], answer: object, steps: object) -> tuple[Unread, ...]:
    """Gives the calls in the documents that are not among the `steps`, and the other names that stand in them."""
    chosen, parts = as_text(steps) or "", []
    for call in calls_within(documents):
        known_by = call.get("id") or call_id(call) or call.get("name")
        if known_by and json.dumps(known_by, ensure_ascii=False) not in chosen:
            parts.append(unread(worded("call_outside_path"), call, "calls"))
    if names := names_in(documents) - names_in([answer, steps]):
        parts.append(unread(worded("rest_of_reply"), " ".join(sorted(names)), "names"))
    return tuple(parts)
