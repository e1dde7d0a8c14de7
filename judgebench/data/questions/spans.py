"""Finds an app's calls and passages among the spans of one trace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from judgebench.data.questions.calls import ARGUMENT_KEYS, Called, Returned
from judgebench.data.questions.chat_logs import readable_events
from judgebench.data.questions.dialects import Ended, Event, Said, response_messages
from judgebench.data.questions.turns import object_in
from judgebench.data.questions.unread import names_in, unread, without_encoded_data
from judgebench.data.tables.rows import as_text
from judgebench.records import Step, Unread

_OF_A_MODEL = ("LLM", "CHAT_MODEL")
_TOOL_NAME = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name")


@dataclass(frozen=True, slots=True, kw_only=True)
class Span:
    name: str
    kind: str | None
    started_ns: int
    inputs: Any = None
    outputs: Any = None
    attributes: dict[str, Any] = field(default_factory=dict)
    error: str | None = None

    @property
    def is_tool(self) -> bool:
        return self.kind == "TOOL" or any(key in self.attributes for key in _TOOL_NAME)


def steps_in(spans: Sequence[Span]) -> tuple[Step, ...]:
    """Gives the calls that have a tool's span, and those that only a model's messages show."""
    traced = [(span.started_ns, _step(span)) for span in spans if span.is_tool]
    unclaimed, (asked, results) = list(traced), _calls_of_models(spans)
    for started, call in asked:
        rivals = [each for each in unclaimed if each[1].name == call.step.name]
        same = [each for each in rivals if object_in(each[1].arguments) == object_in(call.step.arguments)]
        if rivals:
            unclaimed.remove((same or rivals)[0])
            continue
        result = results.get(call.id)
        step = replace(call.step, result=result.text, error=result.error) if result else call.step
        # A dispatcher's span stands for the call that its arguments name.
        if dispatcher := next((each for each in unclaimed if f'"{step.name}"' in each[1].arguments), None):
            unclaimed.remove(dispatcher)
            traced.remove(dispatcher)
            step = replace(dispatcher[1], name=step.name, arguments=step.arguments)
        traced.append((started, step))
    return tuple(step for _, step in sorted(traced, key=lambda each: each[0]))


def _calls_of_models(spans: Sequence[Span]) -> tuple[list[tuple[int, Called]], dict[str | None, Returned]]:
    """Gives each call with its time, and the results by id. Later requests and outer spans repeat a model's calls."""
    replies = [(span.started_ns, e) for span in spans if span.kind in _OF_A_MODEL for e in _this_turn(_replies(span))]
    calls = [(started, event) for started, event in replies if isinstance(event, Called)]
    known, results = {_identity(call) for _, call in calls}, {}
    for span in (span for span in spans if not span.is_tool):
        for event in (*_this_turn(_messages(span.inputs)), *_this_turn(_replies(span))):
            if isinstance(event, Returned):
                results[event.id] = event
            elif isinstance(event, Called) and _identity(event) not in known:
                known.add(_identity(event))
                calls.append((span.started_ns, event))
    return sorted(calls, key=lambda each: each[0]), results


def _identity(call: Called) -> tuple[str | None, ...]:
    return call.id, call.step.name, as_text(object_in(call.step.arguments))


def _this_turn(messages: list[Any]) -> list[Event]:
    """Gives what the messages hold after the user's last one. Earlier calls are other traces'."""
    events = readable_events(messages)
    return events[max((n for n, e in enumerate(events) if isinstance(e, Said) and e.role == "user"), default=0) :]


def _replies(span: Span) -> list[Any]:
    return response_messages(span.outputs) or _messages(span.outputs)


def words_in(outputs: Any) -> str | None:
    """Gives all that the assistant said in this turn, where an app returns a list of messages."""
    said = [e.words.text for e in _this_turn(_messages(outputs)) if isinstance(e, Said) and e.role == "assistant"]
    return "\n\n".join(filter(None, said)) or None


def ending_in(spans: Sequence[Span]) -> str | None:
    """Gives the reason why the last model's reply ended early, if it did."""
    last = max((span for span in spans if span.kind in _OF_A_MODEL), key=lambda span: span.started_ns, default=None)
    return next((e.reason for e in readable_events(_replies(last) if last else ()) if isinstance(e, Ended)), None)


def _messages(value: Any) -> list[Any]:
    match value:
        case {"messages": inner} | {"input": inner} | {"generations": inner} | [list() as inner]:
            return _messages(inner)
        case [*items]:
            return [item.get("message", item) if isinstance(item, dict) else item for item in items]
    return []


def _step(span: Span) -> Step:
    name, arguments = next(filter(None, map(span.attributes.get, _TOOL_NAME)), span.name), span.inputs
    match span.inputs:
        # A dispatcher's span, or LangChain's whole call.
        case {"call": {"tool_name": str() as name} as call} | ({"type": "tool_call", "name": str() as name} as call):
            arguments = next((call[key] for key in ARGUMENT_KEYS if key in call), {})
    result = span.error or as_text(span.outputs)
    return Step(
        name=str(name).removeprefix("execute_tool "),
        arguments=as_text(arguments) or "{}",
        result=result and without_encoded_data(result),
        error=span.error is not None,
    )


def offers_tools(spans: Sequence[Span]) -> bool:
    """Whether a model was offered tools, so that its span would show a call."""
    return any(
        span.kind in _OF_A_MODEL and isinstance(span.inputs, dict) and span.inputs.get("tools") for span in spans
    )


def passages_in(spans: Sequence[Span]) -> str | None:
    """Gives what the retrievers found. None if there is no retriever's span."""
    found = [span.outputs for span in spans if span.kind == "RETRIEVER"]
    documents = (each for own in found for each in (own if isinstance(own, list) else [own]))
    texts = (
        next((each[key] for key in ("page_content", "content", "text") if key in each), each)
        if isinstance(each, dict)
        else each
        for each in documents
    )
    return "\n\n".join(filter(None, map(as_text, texts))) if found else None


def unread_in(spans: Sequence[Span]) -> Iterator[Unread]:
    """Gives what may name a tool in spans of other kinds, and the parts of models' replies that were not read."""
    for span in spans:
        if span.kind in _OF_A_MODEL:
            events = readable_events(_replies(span))
            yield from (
                replace(e, hides="calls") if e.hides == "anything" else e for e in events if isinstance(e, Unread)
            )
            if not events:
                yield unread(span.name, " ".join(sorted(names_in(span.outputs))), "names")
        elif not (span.is_tool or span.kind in ("AGENT", "CHAIN", "WORKFLOW", "RETRIEVER") or _messages(span.inputs)):
            yield unread(span.name, " ".join([span.name, *sorted(names_in([span.inputs, span.outputs]))]), "names")
        else:
            yield unread(span.name, span.name, "names")
