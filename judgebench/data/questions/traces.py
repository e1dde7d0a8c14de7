"""Reads questions and answers from an app's traces.

A session is a conversation, a trace is a turn, and a tool's span is a step.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from judgebench.data.questions.calls import ARGUMENT_KEYS, Called, Returned
from judgebench.data.questions.chat_logs import readable_events
from judgebench.data.questions.dialects import Ended, Event, Said, is_chat, response_messages
from judgebench.data.questions.extracted_text import ExtractedText, extract_text, with_ending
from judgebench.data.questions.foreign_answers import Notes, failed
from judgebench.data.questions.turns import object_in
from judgebench.data.questions.unread import names_in, unread, without_encoded_data
from judgebench.data.tables.rows import as_text
from judgebench.identity import content_hash
from judgebench.messages import note, some_of, worded
from judgebench.records import LATENCY, Answer, Question, Step, Unread

_OF_A_MODEL = ("LLM", "CHAT_MODEL")
_TOOL_NAME = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name")
# Under what names an app takes the user's words, and returns its own.
_ASKING = ("question", "query", "message", "user_message", "user_input", "messages", "input", "prompt", "text")
_WRAPPING = ("request", "inputs")
_REPLYING = ("answer", "response", "reply", "output", "result", "messages", "message", "text")


@dataclass(frozen=True, slots=True, kw_only=True)
class Span:
    """Holds one traced operation, such as a call of a model or of a tool."""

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
        rivals = [entry for entry in unclaimed if entry[1].name == call.step.name]
        same = [entry for entry in rivals if object_in(entry[1].arguments) == object_in(call.step.arguments)]
        if rivals:
            unclaimed.remove((same or rivals)[0])
            continue
        result = results.get(call.id)
        step = replace(call.step, result=result.text, error=result.error) if result else call.step
        # A dispatcher's span stands for the call that its arguments name.
        if dispatcher := next((entry for entry in unclaimed if f'"{step.name}"' in entry[1].arguments), None):
            unclaimed.remove(dispatcher)
            traced.remove(dispatcher)
            step = replace(dispatcher[1], name=step.name, arguments=step.arguments)
        traced.append((started, step))
    return tuple(step for _, step in sorted(traced, key=lambda entry: entry[0]))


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
    return sorted(calls, key=lambda entry: entry[0]), results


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
    retrieved = [span.outputs for span in spans if span.kind == "RETRIEVER"]
    documents = (
        document for outputs in retrieved for document in (outputs if isinstance(outputs, list) else [outputs])
    )
    texts = (
        next((document[key] for key in ("page_content", "content", "text") if key in document), document)
        if isinstance(document, dict)
        else document
        for document in documents
    )
    return "\n\n".join(filter(None, map(as_text, texts))) if retrieved else None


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


@dataclass(frozen=True, slots=True, kw_only=True)
class Trace:
    """Holds one traced request to an app, which is one turn."""

    id: str
    session: str | None
    started_ms: int
    latency_ms: int | None = None
    # The root span's inputs and outputs.
    inputs: Any = None
    outputs: Any = None
    spans: tuple[Span, ...] = ()
    # Whether the store has lost some of its spans.
    lacks_spans: bool = False
    # Why it holds no answer.
    error: str | None = None


def traced_conversations(traces: Iterable[Trace], model: str) -> tuple[list[Question], list[Answer]]:
    """Groups traces by session, and gives their questions and answers in the order in which they began."""
    sessions: dict[tuple[str | None, str | None], list[Trace]] = defaultdict(list)
    for trace in sorted(traces, key=lambda trace: (trace.started_ms, trace.id)):
        sessions[trace.session, None if trace.session else trace.id].append(trace)
    # An app whose tools are not traced must not be taken for one that called none.
    records_calls = any(
        steps_in(trace.spans) or offers_tools(trace.spans) for turns in sessions.values() for trace in turns
    )
    retrieves = any(passages_in(trace.spans) is not None for turns in sessions.values() for trace in turns)
    notes: Notes = defaultdict(list)
    uses = Counter(session for session, _ in sessions if session)
    questions, answers = [], list[Answer]()
    for (session, _), turns in sessions.items():
        session_answers = _turns(turns, model, records_calls, retrieves, notes)
        asked = tuple(answer.question for answer in session_answers)
        name = session or _id_from_wording(asked, uses)
        system = next(filter(None, (_system_prompt(trace.inputs) for trace in turns)), None)
        fields = {"system": system} if system else {}
        questions.append(Question(id=name, turns=asked, fields=fields, recorded=tuple(fields)))
        answers += [replace(answer, question_id=name) for answer in session_answers]
    for key, names in notes.items():
        note(key, count=len(set(names)), names=some_of(names))
    traits = {"answers": content_hash([(a.question_id, a.turn, a.transcript) for a in answers])}
    return questions, [replace(answer, traits=traits) for answer in answers]


def _id_from_wording(asked: Sequence[str], uses: Counter[str]) -> str:
    """Makes an id from what was asked.

    A trace's own id would make the same question a new one each time that it is asked.
    """
    name = f"q-{content_hash(asked)[:8]}"
    uses[name] += 1
    return name if uses[name] == 1 else f"{name}-{uses[name]}"


def _turns(traces: Sequence[Trace], model: str, records_calls: bool, retrieves: bool, notes: Notes) -> list[Answer]:
    answers: list[Answer] = []
    for turn, trace in enumerate(traces, 1):
        request, reply = (
            _request(trace.inputs, notes["trace_arguments_unused"]),
            with_ending(_reply(trace.outputs), ending_in(trace.spans)),
        )
        said = _user_messages(request)
        asked = said[-1].text if (said[-1].text or "").strip() else None
        lost = [Unread(name=worded("span_missing"), text="", hides="calls")] * trace.lacks_spans
        answer = Answer(
            model=model,
            question_id="",
            turn=turn,
            question=asked or worded("log_unreadable"),
            text=reply.text,
            truncated=reply.cut_off,
            extras=({} if trace.latency_ms is None else {LATENCY: str(trace.latency_ms)})
            | ({"context": passages_in(trace.spans) or ""} if retrieves else {}),
            steps=steps_in(trace.spans) if records_calls else None,
            unread=(*dict.fromkeys(unread_in(trace.spans)), *lost) if records_calls else (),
            trace_id=trace.id,
        )
        if trace.error or not asked or reply.text is None:
            cause = trace.error or reply.cause or worded("trace_without_output" if asked else "trace_without_input")
            answer = failed(answer, worded("trace_failed", id=trace.id, cause=cause))
            notes["traces_failed"].append(trace.id)
        elif answers and answers[-1].status == "failed":
            answer = failed(answer, worded("earlier_turn_failed"))
        else:
            notes["traces_as_json"] += [trace.id] * (said[-1].structure or reply.structure)
            notes["traces_lack_history"] += [trace.id] * (len(said) > turn)
        answers.append(answer)
    for key in [key for key, names in notes.items() if not names]:
        del notes[key]
    return answers


def _request(inputs: Any, unused: list[str]) -> Any:
    """Finds the argument that holds the user's words. Adds the names of the others to `unused`."""
    if not isinstance(inputs, dict) or "role" in inputs:
        return inputs
    filled = {name: value for name, value in inputs.items() if value not in (None, "", [], {})}
    alone = [*filled] if len(filled) == 1 else []
    name = next((name for name in (*_ASKING, *_WRAPPING, *alone) if name in filled), None)
    if name is None:
        return filled or None
    unused += [other for other in filled if other != name]
    return _request(filled[name], unused)


def _user_messages(request: Any) -> list[ExtractedText]:
    if isinstance(request, list) and (said := [message for message in request if _role(message) in ("user", "human")]):
        return [extract_text(message.get("content")) for message in said]
    return [extract_text(request)]


def _role(message: Any) -> object:
    """Gives a message's role, which LangChain calls its type."""
    return message.get("role") or message.get("type") if isinstance(message, dict) else None


def _system_prompt(inputs: Any) -> str:
    messages = request if is_chat(request := _request(inputs, [])) else []
    texts = (
        extract_text(message.get("content")).text for message in messages if _role(message) in ("system", "developer")
    )
    return "\n\n".join(filter(None, texts))


def _reply(outputs: Any) -> ExtractedText:
    match outputs:
        case [*_, last] if _role(last) in ("assistant", "ai"):
            return ExtractedText(words_in(outputs))
        case [{"choices": [{"delta": _}, *_]}, *_]:
            deltas = (choice.get("delta") or {} for chunk in outputs for choice in (chunk.get("choices") or ())[:1])
            return ExtractedText("".join(delta.get("content") or "" for delta in deltas))
        case {"error": error} if error and not any(map(outputs.get, _REPLYING)):
            return ExtractedText(None, str(error))
        case {"output": [*_, last]} if _role(last) == "assistant":
            return extract_text(last.get("content"))._replace(cut_off=outputs.get("status") == "incomplete")
        case {"type": "ai", "content": content}:
            return extract_text(content)
        case [_, *_] if all(isinstance(piece, str) for piece in outputs):
            # A generator's span holds the pieces that it yielded.
            return ExtractedText("".join(outputs))
    extracted = extract_text(outputs)
    if extracted.structure and isinstance(outputs, dict):
        return next((_reply(outputs[name]) for name in _REPLYING if name in outputs), extracted)
    return extracted
