"""Defines a case, which is what is given and what is expected, and the turns of a model's try at it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from judgebench.records.reasoning import without_thinking
from judgebench.records.steps import Step, Unread, transcript, without_calls
from judgebench.records.verdicts import FailureCode

REFERENCE_CATEGORIES = ("math", "reasoning", "coding")
# The field of a question that holds its own points, one on a line.
CHECKLIST = "checklist"
# Columns that say what the user wants of a conversation.
GOAL = ("goal", "目的")
# Columns that hold a person's remarks, often an earlier verdict.
REMARKS = ("備考", "メモ", "コメント", "note", "notes", "comment", "comments", "remark", "remarks", "判定", "合否")
# Columns that hold what a system retrieved or did on its way to an answer.
OUTPUT_COLUMNS = ("context", "contexts", "passages", "retrieved_contexts", "tool_calls", "文脈")
# Columns that hold a system message.
SYSTEM = ("system", "system_prompt")
# Among an answer's extras.
LATENCY = "latency_ms"
FIRST_PIECE = "first_piece_ms"
# Measured, and so neither material for a judge nor part of a question.
TIMINGS = (LATENCY, FIRST_PIECE)
Status = Literal["ok", "failed"]
# What makes a player or rater the one it is: weights, system prompt, settings. Equal labels never merge unequal traits.
Traits = dict[str, str]


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """Holds a case: what is given, and what is expected."""

    id: str
    turns: tuple[str, ...]
    # The fixed beginning of the conversation, which no model writes and no verdict is about.
    history: tuple[Message, ...] = ()
    # Later turns that a run leaves out. They still tell which question this is.
    unasked: tuple[str, ...] = ()
    category: str | None = None
    references: tuple[str | None, ...] = ()
    required_temperature: float | None = None
    # The other columns of a user's file, for the judge's template.
    fields: dict[str, str] = field(default_factory=dict)

    # Where each turn has a row of its own: its cells in the columns that are not the same for all turns.
    turn_fields: tuple[dict[str, str], ...] = ()
    # For each turn, what a column of expected results asks for beyond the checklist. It has a point on each line.
    expected: tuple[str | None, ...] = ()
    # Whether each try has its own user's messages, and as many as it likes. `turns` then holds only an opening.
    open_ended: bool = False
    # The `fields` that record what a logged try was told or did. Another try at the case must not be given them.
    recorded: tuple[str, ...] = field(default=(), compare=False)

    @property
    def system(self) -> str | None:
        return next(filter(None, map(self.fields.get, SYSTEM)), None)

    @property
    def context(self) -> tuple[Message, ...]:
        """Gives all that comes before the first turn: the system message, and the fixed history."""
        return (Message("system", self.system), *self.history) if self.system else self.history

    @property
    def script(self) -> tuple[str, ...]:
        """Gives all the user's messages, those of the fixed history included."""
        return (*(message.content for message in self.history if message.role == "user"), *self.turns)

    def without_records(self) -> "Question":
        """Gives the case alone, with nothing of the try that it was read from."""

        def case_fields(fields: dict[str, str]) -> dict[str, str]:
            return {name: text for name, text in fields.items() if name not in self.recorded}

        by_turn = tuple(map(case_fields, self.turn_fields))
        return replace(self, fields=case_fields(self.fields), turn_fields=by_turn if any(by_turn) else (), recorded=())

    @property
    def goal(self) -> str | None:
        return next(filter(None, map(self.fields.get, GOAL)), None)

    @property
    def opening(self) -> str:
        """Gives the first message, or the goal of a case that has none."""
        return self.turns[0] or self.goal or ""

    @property
    def wording(self) -> tuple[str, ...]:
        """Gives what tells this question from others, in any run."""
        if self.open_ended:
            return (self.goal or self.id,)
        return (*(message.content for message in self.history), *self.turns, *self.unasked)

    def as_tried(self, answers: Sequence["Answer"]) -> "Question":
        """Gives an open-ended case with the turns of one whole try. What is expected is then about its last turn."""
        if not self.open_ended:
            return self
        earlier = (None,) * (len(answers) - 1)
        return replace(
            self,
            turns=tuple(answer.question for answer in answers),
            references=self.references and earlier + self.references[-1:],
            expected=self.expected and earlier + self.expected[-1:],
        )

    def at(self, turn: int) -> "Question":
        """Gives the question with one turn's own cells.

        A blank cell keeps the conversation's, unless it is the checklist.
        """
        if turn > len(self.turn_fields):
            return self
        turn_cells = {name: text for name, text in self.turn_fields[turn - 1].items() if text or name == CHECKLIST}
        return replace(self, fields=self.fields | turn_cells)

    def reference(self, turn: int) -> str | None:
        return self.references[turn - 1] if turn <= len(self.references) else None


def as_tagged(context: Sequence[Message]) -> str:
    """Writes out what came before the first turn, for a judge or a person."""
    tags = {"system": "system_message", "user": "earlier_user", "assistant": "earlier_assistant"}
    escaped = (re.sub(rf"<(?=\s*/?\s*(?:{'|'.join(tags.values())}))", "&lt;", m.content, flags=re.I) for m in context)
    return "\n".join(f"<{tags[m.role]}>{text}</{tags[m.role]}>" for m, text in zip(context, escaped, strict=True))


class Unmasked(NamedTuple):
    """Holds what a model really said, where that holds secrets. Only checks see it, and it is never written."""

    text: str
    extras: dict[str, str]
    steps: tuple[Step, ...] | None
    secrets: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """Holds one turn of a try, which is one model's whole conversation on a case. Turns count from 1."""

    model: str
    question_id: str
    turn: int = 1
    # The wording that was answered, which is the wording that the judge sees.
    question: str
    text: str | None
    status: Status = "ok"
    error: str | None = None
    truncated: bool = False
    traits: Traits = field(default_factory=dict)
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    sent: dict[str, Any] = field(default_factory=dict)
    # Which of the model's conversations on this question it is part of, from 0.
    sample: int = 0
    # What came with the answer and belongs to it: passages, tool calls, latency.
    extras: dict[str, str] = field(default_factory=dict)
    # Its calls of tools. None where nothing records whether it made any.
    steps: tuple[Step, ...] | None = None
    unread: tuple[Unread, ...] = ()
    # What the user said after the conversation's last answer.
    closing: str | None = None
    # The model that played the user. If that failed, this turn was never asked, and its failure is not `model`'s.
    user_model: str | None = None
    user_failed: bool | None = None
    # The MLflow trace that it was read from.
    trace_id: str | None = None
    error_code: FailureCode | None = None
    unmasked: Unmasked | None = field(default=None, compare=False, repr=False)

    def with_secrets(self) -> "Answer":
        """Gives the answer with its secrets in place."""
        said = self.unmasked
        return replace(self, text=said.text, extras=said.extras, steps=said.steps) if said and self.text else self

    @property
    def visible_text(self) -> str:
        return without_thinking(self.text or "")

    @property
    def checked_text(self) -> str:
        """Gives the text that checks see. An app, known by its timing, shows its users all that it sends."""
        return self.text or "" if LATENCY in self.extras else self.visible_text

    @property
    def transcript(self) -> str:
        """Gives what a judge or a labeller is shown: the visible text, with the steps in their places."""
        if unknown := [part for part in self.unread if part.hides != "names"]:
            return transcript(self.text or "", self.steps or (), self.closing, unknown)
        if self.steps is None and not self.closing:
            return self.visible_text
        if self.steps == ():
            return without_calls(self.text or "", self.closing)
        return transcript(self.text or "", self.steps or (), self.closing)
