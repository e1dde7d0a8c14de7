"""Questions and answers."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from judgebench.records.reasoning import without_thinking

REFERENCE_CATEGORIES = ("math", "reasoning", "coding")
# The field of a question that holds its own points, one on a line.
CHECKLIST = "checklist"
# Columns that hold a person's remarks, often an earlier verdict.
REMARKS = ("備考", "メモ", "コメント", "note", "notes", "comment", "comments", "remark", "remarks", "判定", "合否")
# Columns that hold what a system retrieved or did on its way to an answer.
OUTPUT_COLUMNS = ("context", "contexts", "passages", "retrieved_contexts", "tool_calls", "文脈")
# Among an answer's extras.
LATENCY = "latency_ms"
Status = Literal["ok", "failed"]
# What makes a player or rater the one it is: weights, system prompt, settings. Equal labels never merge unequal traits.
Traits = dict[str, str]


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    id: str
    turns: tuple[str, ...]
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

    def at(self, turn: int) -> "Question":
        """With this turn's own cells. A blank one keeps the conversation's, unless it is the checklist."""
        if turn > len(self.turn_fields):
            return self
        own = {name: text for name, text in self.turn_fields[turn - 1].items() if text or name == CHECKLIST}
        return replace(self, fields=self.fields | own)

    def reference(self, turn: int) -> str | None:
        return self.references[turn - 1] if turn <= len(self.references) else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """One model's answer to one turn. Turns count from 1."""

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

    @property
    def visible_text(self) -> str:
        return without_thinking(self.text or "")
