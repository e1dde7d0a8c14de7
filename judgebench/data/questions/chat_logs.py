"""A conversation with its tool calls, from OpenAI's chat messages or Responses items, or Anthropic's messages."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from judgebench.data.questions.extracted_text import ExtractedText, extract_text
from judgebench.data.tables.rows import Row, as_text
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.records import Answer, Step

_ID_OF_A_CALL = ("tool_call_id", "tool_use_id", "call_id")


class MalformedChatError(InputError):
    """One row's messages make no conversation."""


@dataclass(slots=True)
class Chat:
    asked: dict[int, ExtractedText] = field(default_factory=dict)
    replies: dict[int, ExtractedText] = field(default_factory=dict)
    system: str | None = None
    # What the assistant said before the first question.
    greeting: str | None = None


def read_messages(row: Row, messages: list[Any]) -> Chat:
    """A turn is what the user says, and all that the assistant says and does until the user speaks again."""
    try:
        reader = _Reader(answered=has_reply(messages))
        for message in messages:
            reader.add(message)
    except ValueError as error:
        raise MalformedChatError(str(row.error(str(error)))) from None
    return reader.finished()


def chat_answers(chat: Chat, model: str, question_id: str) -> list[Answer]:
    """One for each turn. A reply with no words is an empty answer."""
    replies = (chat.replies.get(turn, ExtractedText("")) for turn in chat.asked)
    return [
        Answer(
            model=model,
            question_id=question_id,
            turn=turn,
            question=asked.text or "",
            text=reply.text or "",
            steps=reply.steps,
        )
        for (turn, asked), reply in zip(chat.asked.items(), replies, strict=True)
    ]


def log_with_calls(messages: list[Any] | None, question: Any, answer: Any) -> list[Any] | None:
    """A request's messages and its response as one log. None unless a tool was called."""
    log = [*(messages or [{"role": "user", "content": question}]), *_response_messages(answer)]
    return log if any(isinstance(message, dict) and any(_calls(message)) for message in log) else None


def records_calls(row: Row, messages: list[Any]) -> bool:
    """Whether the log would show a call if there had been one."""
    return bool(row.get("tools")) or any(
        isinstance(message, dict) and ("tool_calls" in message or any(_calls(message))) for message in messages
    )


def _response_messages(answer: Any) -> list[Any]:
    match answer:
        case None:
            return []
        case {"choices": [{"message": dict() as message}, *_]}:
            return [message]
        case {"output": list() as items}:
            return items
        case {"role": _}:
            return [answer]
        case [dict(), *_] if any(isinstance(item, dict) and ("call_id" in item or "role" in item) for item in answer):
            return list(answer)
    return [{"role": "assistant", "content": answer}]


def has_reply(messages: list[Any]) -> bool:
    return any(isinstance(each, dict) and (_role(each) == "assistant" or _is_call(each)) for each in messages)


def _role(message: dict[str, Any]) -> str:
    return str(message.get("role")).strip().lower()


def _is_call(part: object) -> bool:
    return isinstance(part, dict) and str(part.get("type")).endswith(("tool_use", "_call"))


def _is_result(part: object) -> bool:
    return isinstance(part, dict) and str(part.get("type")).endswith(("tool_result", "_call_output"))


def _parts(message: dict[str, Any]) -> list[Any]:
    content = message.get("content")
    return content if isinstance(content, list) else []


def _calls(message: dict[str, Any]) -> Iterator[Any]:
    yield from filter(_is_call, [message, *_parts(message)])
    yield from _listed_calls(message)


def _listed_calls(message: dict[str, Any]) -> list[Any]:
    listed = message.get("tool_calls") or message.get("function_call") or []
    return listed if isinstance(listed, list) else [listed]


def as_step(call: Any, after: int = 0) -> Step:
    """From a call in any of the layouts, which may hold its own result. Raises ValueError if it names no tool."""
    named = (call.get("function") or call.get("custom") or call) if isinstance(call, dict) else None
    # A provider's own tools, such as web_search_call, go by their type.
    own_tool = isinstance(named, dict) and _is_call(named) and named["type"] not in ("function_call", "tool_use")
    if not isinstance(named, dict) or not (named.get("name") or own_tool):
        raise ValueError(worded("call_without_name"))
    given = (named.get(key) for key in ("arguments", "input", "args", "action", "queries"))
    outcome = next((call[key] for key in ("error", "result", "output", "results") if call.get(key) is not None), None)
    return Step(
        name=str(named.get("name") or named["type"].removesuffix("_call")),
        arguments=as_text(next((each for each in given if each not in (None, "")), {})) or "{}",
        result=as_text(outcome),
        error=bool(call.get("error")),
        after=after,
    )


def read_steps(items: list[Any]) -> tuple[Step, ...]:
    """One turn's, from calls, results and messages in any mix. Raises ValueError if they make no sense."""
    reader = _Reader(answered=True)
    for item in items:
        if _is_result(item):
            reader.add(_with_usual_names(item))
        elif isinstance(item, dict) and ("role" in item or item.get("type") == "reasoning"):
            reader.add(item)
        else:
            reader._call(item)
    # An agent may return its whole history. The places of calls are in those messages, and not in the answer.
    return tuple(replace(step, after=0) for turn, step in reader._steps if turn == reader._turn)


def _with_usual_names(result: dict[str, Any]) -> dict[str, Any]:
    """An app's own result may be spelled as its call is."""
    error = result.get("error")
    return {"call_id": result.get("id"), "output": error or result.get("result"), "is_error": bool(error)} | result


class _Reader:
    def __init__(self, *, answered: bool) -> None:
        # With no reply anywhere, the user's messages are a script with a turn for each.
        self._answered = answered
        self._chat = Chat()
        self._steps: list[tuple[int, Step]] = []
        # Calls that await a result, by id and place. Ids are used again in real logs.
        self._open: list[tuple[object, int]] = []

    @property
    def _turn(self) -> int:
        return max(len(self._chat.asked), 1)

    def add(self, message: Any) -> None:
        if _is_call(message):
            self._call(message)
        elif _is_result(message):
            self._result(message)
        elif isinstance(message, dict) and "role" in message:
            self._message(message)
        elif not isinstance(message, dict) or message.get("type") != "reasoning":
            raise ValueError(worded("message_incomplete"))

    def finished(self) -> Chat:
        replies = self._chat.replies
        for turn, step in self._steps:
            reply = replies.get(turn, ExtractedText(""))
            replies[turn] = reply._replace(text=reply.text or "", cause=None, steps=(*(reply.steps or ()), step))
        self._chat.replies = dict(sorted(replies.items()))
        return self._chat

    def _message(self, message: dict[str, Any]) -> None:
        role = _role(message)
        if role in ("tool", "function"):
            self._result(message)
        elif role in ("system", "developer"):
            self._chat.system = "\n\n".join(filter(None, [self._chat.system, _words(message).text]))
        elif role in ("user", "assistant"):
            self._content(message, self._ask if role == "user" else self._say)
            for call in _listed_calls(message):
                self._call(call)
        else:
            raise ValueError(worded("role_unknown", role=role[:40]))

    def _content(self, message: dict[str, Any], speak: Any) -> None:
        parts = _parts(message)
        if not any(_is_call(part) or _is_result(part) for part in parts):
            speak(_words(message))
            return
        for part in parts:
            if _is_call(part):
                self._call(part)
            elif _is_result(part):
                self._result(part)
            elif (words := extract_text([part])).text:
                speak(words)

    def _ask(self, words: ExtractedText) -> None:
        asked, turn = self._chat.asked, len(self._chat.asked)
        replied = turn in self._chat.replies or any(each == turn for each, _ in self._steps[-1:])
        if turn and self._answered and not replied:
            asked[turn] = _joined(asked[turn], words)
        else:
            asked[turn + 1] = words

    def _say(self, words: ExtractedText) -> None:
        chat = self._chat
        if chat.asked:
            chat.replies[self._turn] = _joined(chat.replies.get(self._turn), words)
        else:
            chat.greeting = _joined(ExtractedText(chat.greeting), words).text

    def _call(self, call: Any) -> None:
        said = self._chat.replies.get(self._turn)
        step = as_step(call, len(said.text or "") if said else 0)
        if step.result is None:
            self._open.append((call.get("call_id") or call.get("id"), len(self._steps)))
        self._steps.append((self._turn, step))

    def _result(self, given: dict[str, Any]) -> None:
        wanted = next((given[key] for key in _ID_OF_A_CALL if given.get(key)), None)
        waiting = [each for each in self._open if wanted is None or each[0] in (wanted, None)]
        if not waiting:
            raise ValueError(worded("result_without_call", id=str(wanted or given.get("name") or "?")[:60]))
        # An earlier turn's call that never got its result does not take this one.
        chosen = next((each for each in waiting if self._steps[each[1]][0] == self._turn), waiting[-1])
        self._open.remove(chosen)
        turn, step = self._steps[chosen[1]]
        content = given.get("content", given.get("output"))
        text = extract_text(content).text if isinstance(content, list) else as_text(content)
        failed = bool(given.get("is_error")) or given.get("status") == "error"
        self._steps[chosen[1]] = turn, replace(step, result=text or "", error=failed)


def _words(message: dict[str, Any]) -> ExtractedText:
    return extract_text({"content": None} | message)


def _joined(before: ExtractedText | None, now: ExtractedText) -> ExtractedText:
    if before is None or not before.text:
        return now
    return now._replace(text=f"{before.text}\n\n{now.text}") if now.text else before
