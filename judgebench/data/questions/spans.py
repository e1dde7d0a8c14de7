"""Finds an app's calls and passages among the spans of one trace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from judgebench.data.questions.calls import ARGUMENT_KEYS, Called, Returned
from judgebench.data.questions.chat_logs import readable_events
from judgebench.data.questions.dialects import Said, response_messages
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
    unclaimed, results, asked = [step for _, step in traced], {}, dict[tuple[str | None, ...], tuple[int, Step]]()
    # An outer span repeats its inner ones' calls, and ends after them.
    for span in sorted(spans, key=lambda span: (span.kind not in _OF_A_MODEL, span.started_ns)):
        for event in _events_of_this_turn(span):
            if isinstance(event, Returned):
                results[event.id] = event
            elif isinstance(event, Called):
                key = event.id, event.step.name, as_text(object_in(event.step.arguments))
                asked.setdefault(key, (span.started_ns, event.step))
    for (call_id, *_), (started, step) in asked.items():
        rivals = [each for each in unclaimed if each.name == step.name]
        same = [each for each in rivals if object_in(each.arguments) == object_in(step.arguments)]
        if rivals:
            unclaimed.remove((same or rivals)[0])
        else:
            result = results.get(call_id)
            traced.append((started, replace(step, result=result.text, error=result.error) if result else step))
    return tuple(step for _, step in sorted(traced, key=lambda each: each[0]))


def _events_of_this_turn(span: Span) -> list[Any]:
    """Gives what a span's messages hold after the user's last one. Earlier calls are other traces'."""
    if span.is_tool:
        return []
    given, made = _messages(span.inputs), response_messages(span.outputs) or _messages(span.outputs)
    events = []
    for messages in (given, made):
        own = readable_events(messages)
        events += own[max((n for n, e in enumerate(own) if isinstance(e, Said) and e.role == "user"), default=0) :]
    return events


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
            events = readable_events(response_messages(span.outputs) or _messages(span.outputs))
            yield from (
                replace(e, hides="calls") if e.hides == "anything" else e for e in events if isinstance(e, Unread)
            )
            if not events:
                yield unread(span.name, " ".join(sorted(names_in(span.outputs))), "names")
        elif not (span.is_tool or span.kind in ("AGENT", "CHAIN", "WORKFLOW", "RETRIEVER") or _messages(span.inputs)):
            yield unread(span.name, " ".join([span.name, *sorted(names_in([span.inputs, span.outputs]))]), "names")
        else:
            yield unread(span.name, span.name, "names")
