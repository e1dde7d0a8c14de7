"""Reads logs with a row for each request: a gateway's, Dify's, and the two files of OpenAI's Batch API."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from judgebench.data.layouts.base import Layout
from judgebench.data.questions.calls import Called, Returned
from judgebench.data.questions.chat_logs import has_reply, readable_events
from judgebench.data.questions.columns import ID, MODEL, SAMPLE
from judgebench.data.questions.dialects import Said, response_messages, role_of
from judgebench.data.questions.extracted_text import ExtractedText, extract_text
from judgebench.data.questions.turns import list_in, object_in
from judgebench.data.tables.rows import Row, as_text, column_name
from judgebench.messages import worded

_SESSION = ("session_id", "conversation_id", "thread_id", "trace_id")
# What a gateway records of every request.
_BOOKKEEPING = re.compile(r"(^|_)id$|time|date|_at$|created|latency|duration|cost|token|usage|status|meta|headers")


class RequestLog(Layout):
    """Reads rows that each hold a `request` and its `response`, and joins those of one conversation."""

    def matches(self, row: Row) -> bool:
        request = object_in(row.get("request"))
        return isinstance(request, dict) and bool(request.keys() & {"messages", "input"}) and "response" in row.values

    def rewritten(self, rows: list[Row]) -> list[Row]:
        sessions: dict[object, _Session] = {}
        # The session that has reached each response, or each list of messages, for rows that name none.
        reached: dict[object, object] = {}
        for row in rows:
            if not self.matches(row):
                sessions[row.number] = _Session(row)
                continue
            request, response = object_in(row.get("request")), object_in(row.get("response"))
            asked = _request_messages(request)
            earlier = as_text(request.get("previous_response_id")) or _signatures(asked[: _replied_up_to(asked)])
            named = row.id(*_SESSION)
            key = (named, row.text(*MODEL), row.text(*SAMPLE)) if named else reached.pop(earlier, None)
            key = key or ((row.id(*ID), row.text(*MODEL), row.text(*SAMPLE)) if row.id(*ID) else row.number)
            session = sessions.setdefault(key, _Session(row))
            session.add(row, asked, response, request.get("tools"))
            if isinstance(response, dict):
                reached |= {as_text(response.get("id")): key, _signatures(session.log): key}
        return [row for session in sessions.values() for row in session.rows(self.files.kept)]


class _Session:
    """Gathers the requests of one conversation into one log."""

    def __init__(self, first: Row) -> None:
        self._first = first
        self.log: list[Any] = []
        # Each request's row, with the length of the log after it.
        self._rows: list[tuple[int, Row]] = []
        self._last_request: tuple[object, ...] = ()
        self._tools: dict[str | None, object] = {}

    def add(self, row: Row, asked: list[Any], response: Any, tools: Any) -> None:
        """Adds what a request holds beyond the log so far, which it may repeat, shorten or leave out."""
        seen, signatures = Counter(_signatures(self.log)), _signatures(asked)
        is_retry, repeated = signatures == self._last_request, _replied_up_to(asked)
        for place, message in enumerate(asked):
            message_signatures = Counter(_signatures([message]))
            if (place < repeated or is_retry or role_of(message) == "system") and message_signatures <= seen:
                seen -= message_signatures
            else:
                self.log.append(message)
        failed = [{"role": "assistant", "content": None, "finish_reason": "error"}]
        self.log += response_messages(response) or (
            [{"role": "assistant", "content": response}] if isinstance(response, str) and response else failed
        )
        self._rows.append((len(self.log), row))
        self._last_request = signatures
        self._tools |= {as_text(tool): tool for tool in tools or ()}

    def rows(self, kept: Collection[str]) -> list[Row]:
        """Gives the conversation as one row, or as a row for each turn if its requests' other columns differ."""
        if not self.log:
            return [self._first]
        rows, session = [row for _, row in self._rows], self._first.id(*_SESSION)
        added: dict[str, Any] = {"tools": [*self._tools.values()]} if self._tools else {}
        names = {name for row in rows for name in row.values if name in kept or not _BOOKKEEPING.search(name)}
        differ = any(len({row.text(name) for row in rows}) > 1 for name in names - {"request", "response"})
        turns = _turns(self.log)
        if not differ or len(turns) == 1:
            whole = _as_one(rows).rewritten("request", "response", messages=self.log, **added)
            return [whole.rewritten(*_SESSION, *ID, id=session) if session else whole]
        added["id"] = session or self._first.id(*ID) or self._first.numbered
        shared = self._first.rewritten(*self._first.values.keys() - {*MODEL, *SAMPLE})
        by_turn, start = [], 0
        for turn, messages in enumerate(turns, 1):
            own = _as_one([shared, *(row for end, row in self._rows if start < end <= start + len(messages))])
            by_turn.append(own.rewritten("request", "response", *_SESSION, *ID, turn=turn, messages=messages, **added))
            start += len(messages)
        return by_turn


def _as_one(rows: list[Row]) -> Row:
    """Joins rows into one, in which each column has the first value that is not blank."""
    values: dict[str, Any] = {}
    for row in rows:
        values |= {name: value for name, value in row.values.items() if values.get(name) in (None, "")}
    headers = {name: header for row in rows for name, header in row.headers.items()}
    return replace(rows[0], values=values, headers=headers)


def _turns(log: list[Any]) -> list[list[Any]]:
    """Splits a log wherever the user speaks again after a reply."""
    turns: list[list[Any]] = [[]]
    has_asked = has_replied = False
    for message in log:
        events = readable_events([message])
        asks = role_of(message) == "user" and not any(isinstance(event, Returned) for event in events)
        if asks and has_replied:
            turns.append([])
        has_asked |= asks
        has_replied = has_asked and not asks and (has_replied or has_reply([message]))
        turns[-1].append(message)
    return turns


def _request_messages(request: dict[str, Any]) -> list[Any]:
    asked = request.get("messages") or request.get("input")
    system = request.get("instructions") or request.get("system")
    messages = asked if isinstance(asked, list) else [{"role": "user", "content": asked}]
    return [{"role": "system", "content": system}, *messages] if system else messages


def _replied_up_to(messages: list[Any]) -> int:
    """Gives the place after the last thing that the assistant said or did."""
    for place in range(len(messages), 0, -1):
        message = messages[place - 1]
        if role_of(message) == "assistant" or any(isinstance(event, Called) for event in readable_events([message])):
            return place
    return 0


def _signatures(messages: list[Any]) -> tuple[object, ...]:
    """Gives what messages say and do, which is the same in a response and in the request that repeats it."""
    signatures: list[object] = []
    for event in readable_events(messages):
        match event:
            case Said(role, words) if words.text:
                signatures.append((role, words.text))
            case Called(step, call_id):
                signatures.append((step.name, call_id))
            case Returned():
                signatures.append(event)
    return tuple(signatures)


class Dify(Layout):
    """Reads Dify's logs, which have a row for each turn: a `query`, its `answer`, and the agent's thoughts."""

    def matches(self, row: Row) -> bool:
        has_its_columns = row.column("agent_thoughts", "retriever_resources", "conversation_id")
        return bool(has_its_columns) and row.values.keys() >= {"query", "answer"} and not row.column("question")

    def rewritten(self, rows: list[Row]) -> list[Row]:
        conversations: dict[tuple[str, str | None], list[Row]] = defaultdict(list)
        for row in rows:
            conversations[row.id("conversation_id") or row.id(*ID) or str(row.number), row.text(*MODEL)].append(row)
        retrieves = any(list_in(row.get("retriever_resources")) for row in rows)
        return [
            self._turn(row, conversation, turn, retrieves)
            for (conversation, _), turn_rows in conversations.items()
            for turn, row in enumerate(sorted(turn_rows, key=lambda row: row.text("created_at") or ""), 1)
        ]

    def _turn(self, row: Row, conversation: str, turn: int, retrieves: bool) -> Row:
        thoughts = list_in(row.get("agent_thoughts")) or []
        # A workflow's tools leave no thoughts, so an empty list does not show that there was no call.
        calls = [{"role": "assistant", "content": "", "tool_calls": thoughts}] if thoughts else []
        ending = "error" if row.text("error") else row.text("status")
        reply = {"role": "assistant", "content": row.get("answer"), "finish_reason": ending}
        added = {
            "id": conversation,
            "turn": turn,
            "messages": [{"role": "user", "content": row.get("query")}, *calls, reply],
        }
        if retrieves:
            resources = list_in(row.get("retriever_resources")) or []
            added["context"] = "\n\n".join(
                as_text(resource.get("content", resource) if isinstance(resource, dict) else resource) or ""
                for resource in resources
            )
        read = ("query", "answer", "agent_thoughts", "retriever_resources", "conversation_id", "status", "error", *ID)
        bookkeeping = (
            "created_at",
            "parent_message_id",
            "message_files",
            "feedback",
            *["inputs"] * (not object_in(row.get("inputs"))),
        )
        return row.rewritten(*read, *(name for name in bookkeeping if name not in self.files.kept), **added)


class OpenAiBatch(Layout):
    """Reads the input file of OpenAI's Batch API as questions, and its output file as answers."""

    def matches(self, row: Row) -> bool:
        if not any(column_name(header) == "custom_id" for header in row.headers.values()):
            return False
        values = _values(row)
        return isinstance(values.get("body"), dict) or _is_result(values)

    def rewritten(self, rows: list[Row]) -> list[Row]:
        spelled = list(zip(rows, map(_values, rows), strict=True))
        if all(isinstance(values.get("body"), dict) for _, values in spelled):
            return [_request(row, values) for row, values in spelled]
        if not all(_is_result(values) for _, values in spelled):
            return rows
        # A batch has one model, and its failed rows do not name it.
        models = Counter(as_text(_body(values).get("model")) for _, values in spelled)
        model = next((name for name, _ in models.most_common() if name), None)
        return [
            row.rewritten(
                *row.values,
                question_id=values.get("custom_id"),
                model=values.get("model") or model,
                answer=_answer(values),
            )
            for row, values in spelled
        ]


def _values(row: Row) -> dict[str, Any]:
    return {name: object_in(value) for name, value in row.spelled().items()}


def _request(row: Row, values: dict[str, Any]) -> Row:
    """Rewrites a row of a Batch API input file as a question, with `custom_id` as its id."""
    body = values["body"]
    asked = body.get("messages") or body.get("input") or body.get("prompt")
    system = {"system": body["instructions"]} if body.get("instructions") else {}
    return row.rewritten(*row.values, question_id=values.get("custom_id"), question=asked, **system)


def _is_result(values: dict[str, Any]) -> bool:
    response = values.get("response")
    return bool({"body", "status_code"} & response.keys()) if isinstance(response, dict) else bool(values.get("error"))


def _body(values: dict[str, Any]) -> dict[str, Any]:
    match values:
        case {"response": {"body": dict() as body}}:
            return body
    return {}


def _answer(values: dict[str, Any]) -> ExtractedText:
    body = _body(values)
    if error := values.get("error") or body.get("error"):
        parts = (error.get("code"), error.get("message")) if isinstance(error, dict) else (error,)
        return ExtractedText(None, worded("batch_request_failed", parts=": ".join(str(part) for part in parts if part)))
    if (extracted := extract_text(body)).structure:
        return ExtractedText(None, worded("batch_result_empty", response=values["response"].get("status_code")))
    return extracted
