"""Defines a bot's calls of tools within a turn, and writes them out for a judge or a person."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from judgebench.records.reasoning import without_thinking

_NO_CALLS = "<no_tool_calls/>"
_TAG = re.compile(
    r"<(?=\s*/?\s*(?:tool_call|tool_result|tool_error|no_tool_calls|no_tool_result|user_after|unread))", re.I
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """Holds one call of a tool."""

    name: str
    # JSON, or whatever the model wrote in its place.
    arguments: str = "{}"
    # None if the record holds no result.
    result: str | None = None
    # Whether the record itself marks the result as an error.
    error: bool = False
    # How many characters of the turn's text were said before the call.
    after: int = 0
    # What the user said beside the result.
    user_said: str | None = None


# What an unread part may hold: words and calls, only calls, or nothing but a mention of a tool.
Hidden = Literal["anything", "calls", "names"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Unread:
    """Holds a part of a turn's record that its reader did not understand."""

    # Its type or key.
    name: str
    text: str
    hides: Hidden


def transcript(text: str, steps: Sequence[Step], closing: str | None, unread: Sequence[Unread] = ()) -> str:
    """Writes out a turn's words and calls in their order.

    No text can pass for a call, because our tags are escaped in it.
    """
    as_written = (_tagged("unread", part.text) for part in unread)
    parts = [*_interleaved(text, steps), *as_written, *([_tagged("user_after", closing)] if closing else ())]
    return "\n".join(part for part in parts if part)


def without_calls(text: str, closing: str | None) -> str:
    """Writes out a turn in which the bot could have called a tool, and did not."""
    return f"{_NO_CALLS}\n{transcript(text, (), closing)}"


def stored_steps(steps: Sequence[Step]) -> list[dict[str, object]]:
    """Gives the steps as they are written, without a key that few have and earlier versions do not know."""
    return [{key: value for key, value in asdict(step).items() if value or key != "user_said"} for step in steps]


def _interleaved(text: str, steps: Sequence[Step]) -> Iterator[str]:
    said = 0
    for step in steps:
        yield _words(text[said : step.after])
        said = max(said, step.after)
        yield _tagged("tool_call", f"{step.name} {step.arguments}")
        if step.result is None:
            yield "<no_tool_result/>"
        else:
            yield _tagged("tool_error" if step.error else "tool_result", step.result)
        if step.user_said:
            yield _tagged("user_after", step.user_said)
    yield _words(text[said:])


def _words(text: str) -> str:
    return _TAG.sub("&lt;", without_thinking(text).strip())


def _tagged(tag: str, text: str) -> str:
    return f"<{tag}>{_TAG.sub('&lt;', text)}</{tag}>"
