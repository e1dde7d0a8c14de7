"""Puts a log's events together as a conversation: its turns, and the calls of tools within each."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from judgebench.data.questions.calls import Called, Returned, call_events, is_result, result_of
from judgebench.data.questions.dialects import Ended, Event, Said, events_of, response_messages, role_of
from judgebench.data.questions.extracted_text import ExtractedText, extract_text, with_ending
from judgebench.data.tables.rows import Row
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.records import Answer, Message, Step, Unread


class MalformedChatError(InputError):
    """One row's messages make no conversation."""


@dataclass(slots=True)
class Chat:
    """Holds a conversation that was read from a log, with its texts by turn."""

    asked: dict[int, ExtractedText] = field(default_factory=dict)
    replies: dict[int, ExtractedText] = field(default_factory=dict)
    system: str | None = None
    # What the assistant said before the first question.
    greeting: str | None = None


def read_messages(row: Row, messages: list[Any]) -> Chat:
    """Reads a list of messages as a conversation.

    A turn is what the user says, and all that the assistant says and does until the user speaks again.
    """
    try:
        reader = _Reader(answered=has_reply(messages))
        for message in messages:
            reader.add(events_of(message))
    except ValueError as error:
        raise MalformedChatError(str(row.error(str(error)))) from None
    return reader.finished()


def history_of(chat: Chat, turn: int) -> tuple[Message, ...]:
    """Gives all that was said before a turn, with any calls written out."""
    history = [Message("assistant", chat.greeting)] if chat.greeting else []
    for answer in chat_answers(chat, "", "")[: turn - 1]:
        history += [Message("user", answer.question), Message("assistant", answer.transcript)]
    return tuple(history)


def chat_answers(chat: Chat, model: str, question_id: str) -> list[Answer]:
    """Gives an answer for each turn of a chat. A reply with no words is an empty answer."""
    replies = (chat.replies.get(turn, ExtractedText("")) for turn in chat.asked)
    return [
        Answer(
            model=model,
            question_id=question_id,
            turn=turn,
            question=asked.text or "",
            text=reply.text or "",
            steps=reply.steps,
            unread=reply.unread,
        )
        for (turn, asked), reply in zip(chat.asked.items(), replies, strict=True)
    ]


def log_with_calls(messages: list[Any] | None, question: Any, answer: Any) -> list[Any] | None:
    """Joins a request's messages and its response into one log. None if neither holds a call or an unknown part."""
    bare = [] if answer is None else [{"role": "assistant", "content": answer}]
    wrapped = response_messages(answer)
    log = [*(messages or [{"role": "user", "content": question}]), *(bare if wrapped is None else wrapped)]
    # A bare answer that is JSON, or that quotes a call, is only a text.
    events = readable_events(log)
    has_unread = any(isinstance(e, Unread) and (wrapped is not None or e.hides == "anything") for e in events)
    has_items = (
        wrapped is not None
        and not any(role_of(message) == "user" for message in wrapped)
        and extract_text(answer).structure
    )
    return log if has_unread or has_items or any(isinstance(event, Called) for event in events) else None


def records_calls(row: Row, messages: list[Any]) -> bool:
    """Whether the log would show a call if there had been one."""
    return (
        bool(row.get("tools"))
        or any(isinstance(message, dict) and "tool_calls" in message for message in messages)
        or any(isinstance(event, Called) for event in readable_events(messages))
    )


def has_reply(messages: list[Any]) -> bool:
    return any(role_of(message) == "assistant" for message in messages) or any(
        isinstance(event, Called) for event in readable_events(messages)
    )


def readable_events(messages: Iterable[Any]) -> list[Event]:
    """Gives the events of those messages that can be read, for a first look at a log."""
    events: list[Event] = []
    for message in messages:
        with suppress(ValueError):
            events += events_of(message)
    return events


def read_steps(items: list[Any]) -> tuple[tuple[Step, ...], tuple[Unread, ...]]:
    """Reads one turn's calls, results and messages, in any mix. Raises ValueError if they make no sense."""
    reader = _Reader(answered=True)
    for item in items:
        if is_result(item):
            # An app's own result may be spelled as its call is.
            reader.add([result_of({"call_id": item.get("id")} | item)])
        else:
            reader.add(events_of(item) if role_of(item) or not _may_be_a_call(item) else call_events(item))
    # An agent may return its whole history. The places of calls are in those messages, and not in the answer.
    reply = reader.finished().replies.get(reader.turn, ExtractedText(""))
    return tuple(replace(step, after=0) for step in reply.steps or ()), reply.unread


def _may_be_a_call(item: object) -> bool:
    """Whether an item could be a call of a tool.

    An app's own calls need no type, so only an item that has a type and names no tool is something else.
    """
    if not isinstance(item, dict) or "type" not in item:
        return True
    return item["type"] != "mcp_approval_request" and bool(
        item.keys() & {"name", "function", "custom", "tool", "tool_name", "toolName"}
    )


class _Reader:
    """Builds a Chat from a log's events, matching each result to its call."""

    def __init__(self, *, answered: bool) -> None:
        # With no reply anywhere, the user's messages are a script with a turn for each.
        self._answered = answered
        self._chat = Chat()
        self._steps: list[tuple[int, Step]] = []
        # Calls that await a result, by id and place. Ids are used again in real logs.
        self._open: list[tuple[object, int]] = []
        self._unread: dict[int, list[Unread]] = defaultdict(list)
        self._endings: dict[int, str | None] = {}
        self._after_chunk = False

    @property
    def turn(self) -> int:
        return max(len(self._chat.asked), 1)

    def add(self, message: Iterable[Event]) -> None:
        events = list(message)
        beside_results = any(isinstance(event, Returned) for event in events)
        remarks = []
        for event in events:
            match event:
                case Said("user", words) if beside_results:
                    remarks.append(words.text)
                case Said("user", words):
                    self._ask(words)
                case Said("system", words):
                    self._chat.system = "\n\n".join(filter(None, [self._chat.system, words.text]))
                case Said(_, words, is_chunk):
                    self._say(words, "" if is_chunk and self._after_chunk else "\n\n")
                    self._after_chunk = is_chunk
                case Ended(reason):
                    self._endings[self.turn] = reason
                case Called():
                    self._call(event)
                case Returned():
                    self._result(event)
                case Unread():
                    self._unread[self.turn].append(event)
        if remark := "\n\n".join(filter(None, remarks)):
            turn, step = self._steps[-1]
            self._steps[-1] = turn, replace(step, user_said=remark)

    def finished(self) -> Chat:
        replies, steps = self._chat.replies, defaultdict(list)
        for turn, step in self._steps:
            steps[turn].append(step)
        for turn, turn_steps in steps.items():
            reply = replies.get(turn, ExtractedText(""))
            replies[turn] = reply._replace(text=reply.text or "", cause=None, steps=tuple(turn_steps))
        for turn, parts in self._unread.items():
            if self._answered:
                replies[turn] = replies.get(turn, ExtractedText(""))._replace(unread=tuple(dict.fromkeys(parts)))
        self._chat.replies = {turn: with_ending(replies[turn], self._endings.get(turn)) for turn in sorted(replies)}
        return self._chat

    def _ask(self, words: ExtractedText) -> None:
        asked, turn = self._chat.asked, len(self._chat.asked)
        replied = turn in self._chat.replies or any(step_turn == turn for step_turn, _ in self._steps[-1:])
        if turn and self._answered and not replied:
            asked[turn] = _joined(asked[turn], words)
        else:
            asked[turn + 1] = words

    def _say(self, words: ExtractedText, gap: str) -> None:
        chat = self._chat
        if chat.asked:
            chat.replies[self.turn] = _joined(chat.replies.get(self.turn), words, gap)
        else:
            chat.greeting = _joined(ExtractedText(chat.greeting), words).text

    def _call(self, call: Called) -> None:
        said = self._chat.replies.get(self.turn)
        if call.step.result is None:
            self._open.append((call.id, len(self._steps)))
        self._steps.append((self.turn, replace(call.step, after=len(said.text or "") if said else 0)))

    def _result(self, result: Returned) -> None:
        waiting = [call for call in self._open if result.id is None or call[0] in (result.id, None)]
        if result.name and not any(call[0] is not None and call[0] == result.id for call in waiting):
            waiting = [call for call in waiting if self._steps[call[1]][1].name == result.name]
        if not waiting:
            raise ValueError(worded("result_without_call", id=str(result.id or result.name or "?")[:60]))
        # An earlier turn's call that never got its result does not take this one.
        chosen = next((call for call in waiting if self._steps[call[1]][0] == self.turn), waiting[-1])
        self._open.remove(chosen)
        turn, step = self._steps[chosen[1]]
        self._steps[chosen[1]] = turn, replace(step, result=result.text, error=result.error)
        if result.name not in (None, "", step.name):
            self._unread[turn].append(Unread(name="name", text=result.name or "", hides="names"))


def _joined(before: ExtractedText | None, now: ExtractedText, gap: str = "\n\n") -> ExtractedText:
    if before is None or not before.text:
        return now
    return now._replace(text=f"{before.text}{gap}{now.text}") if now.text else before
