"""Criteria that code decides, with no judge."""

import inspect
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import chdir
from typing import Any, Literal, Self

import regex
from pydantic import Field, model_validator

from judgebench.config.plugins import users_object
from judgebench.data.questions.columns import REFERENCE
from judgebench.data.questions.turns import list_in
from judgebench.data.tables.rows import BULLET, as_text, column_name
from judgebench.errors import InputError
from judgebench.judging.rubric.criterion import Criterion
from judgebench.judging.rubric.json_schemas import REGEX_SECONDS, json_problem, schema_validator, unknown_formats
from judgebench.judging.rubric.tool_calls import Match, ToolCall, expected_call, first_difference, made_call
from judgebench.messages import Phrases, note, some_of, unchecked, worded
from judgebench.records import LATENCY, Answer, Failure, Mark, Question

_NUMBERS = ("max_length", "max_latency_ms", "max_tool_calls")
_LISTS = ("contains", "not_contains", "tool_calls", "forbidden_tools")
_BANS = ("not_contains", "forbidden_tools")
_ON_STEPS = ("tool_calls", "forbidden_tools", "max_tool_calls")
_TRUTH = {"true": True, "1": True, "1.0": True, "yes": True, "false": False, "0": False, "0.0": False, "no": False}
# Between words, and not within a number such as 1,000.
_SEPARATOR = re.compile(r"[、;；]|(?<!\d)[,，]|[,，](?!\d)")


class Check(Criterion):
    origin = "check"

    check: Literal[
        "max_length",
        "contains",
        "not_contains",
        "equals",
        "regex",
        "json",
        "max_latency_ms",
        "python",
        "tool_calls",
        "forbidden_tools",
        "max_tool_calls",
        "is_true",
    ]
    value: str | tuple[str, ...] | None = None
    # Holds each case's value. Where its cell is blank, the check does not apply.
    column: str | None = None
    json_schema: dict[str, Any] | None = Field(default=None, alias="schema")
    # Whether texts are compared as written. Otherwise ３０ is 30, as after Unicode's NFKC.
    exact: bool = False
    match: Match = "exact"
    # The tools that count. With none, all do.
    only: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("check") in (*_ON_STEPS, "is_true"):
            only = {"only": _items(given["only"])} if isinstance(given.get("only"), str) else {}
            return {"name": given["check"], "scope": "conversation"} | given | only
        return given

    @property
    def reads_steps(self) -> bool:
        return self.check in _ON_STEPS

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = [each for each in (self.value, self.column, self.json_schema) if each is not None]
        if len(given) > 1 or (not given and self.check != "json") or (self.json_schema and self.check != "json"):
            raise ValueError(worded("check_needs_a_value"))
        if (self.only and not self.reads_steps) or ("match" in self.model_fields_set and self.check != "tool_calls"):
            raise ValueError(worded("check_option_unused", check=self.check))
        if self.check == "is_true" and not self.column:
            raise ValueError(worded("check_needs_a_column", check=self.check))
        if self.scale or self.weight < 0:
            raise ValueError(worded("check_has_no_scale"))
        if self.check == "python" and not isinstance(self.value, str):
            raise ValueError(worded("check_needs_a_function"))
        if self.value is not None and self.check != "python":
            self._validate(self.value)
        if self.json_schema:
            schema_validator(self.json_schema)
        return self

    def _validate(self, value: str | tuple[str, ...]) -> None:
        if not isinstance(value, str) and self.check not in _LISTS:
            raise ValueError(worded("check_takes_no_list"))
        if self.check == "tool_calls":
            for item in [value] if isinstance(value, str) else value:
                expected_call(item)
        elif self.check != "equals" and not (value and all(value)):
            raise ValueError(worded("check_value_empty"))
        if self.check in _NUMBERS and not re.fullmatch(r"\d+(\.\d+)?", str(value).strip()):
            raise ValueError(worded("check_value_not_a_number", value=str(value)[:40]))
        try:
            if self.check == "regex":
                regex.compile(str(value))
        except regex.error as error:
            raise ValueError(worded("not_a_regex", error=error)) from None
        if self.check == "json":
            schema_validator(json.loads(str(value)))

    def cell(self, question: Question, turn: int) -> str:
        """Where a turn's own cell is blank, the conversation's limit or ban holds, but not what it asks for."""
        name = column_name(self.column or "")
        own = question.turn_fields[turn - 1] if turn <= len(question.turn_fields) else {}
        fields = question.at(turn).fields | (own if self.check not in (*_BANS, *_NUMBERS) else {})
        return (fields.get(name, question.reference(turn) if name in REFERENCE else None) or "").strip()

    def say_what_it_cannot_check(self, questions: Sequence[Question]) -> None:
        if self.column and self.check != "is_true":
            cells = {(q.id, turn): self.cell(q, turn) for q in questions for turn in range(1, len(q.turns) + 1)}
            if not any(cells.values()):
                unchecked("check_column_blank", name=self.name, column=self.column)
            unclear = [question for (question, _), cell in cells.items() if _may_be_a_list(cell)]
            if unclear and self.check in _LISTS:
                # Taken whole, such a cell asks for too much of `contains`, but bans next to nothing.
                say = unchecked if self.check in _BANS else note
                say("check_cell_ambiguous", name=self.name, column=self.column, ids=some_of(unclear))
        if self.json_schema and (unknown := unknown_formats(self.json_schema)):
            unchecked("formats_not_checked", name=self.name, formats=some_of(sorted(unknown)))

    def for_case(self, question: Question, turn: int) -> Self | None:
        """With its value in place, and worded. None where it does not apply."""
        if not self.applies(question, turn):
            return None
        value = self.value
        if self.check == "is_true":
            wording = self.description or f"{self.check} {self.column}"
            return self.model_copy(update={"value": self.cell(question, turn), "description": wording})
        if self.column:
            cell = self.cell(question, turn)
            value = _items(cell) if self.check in _LISTS else cell
            # An empty list of calls asks for none.
            if not (cell if self.check == "tool_calls" else value):
                return None
            try:
                self._validate(value)
            except ValueError as error:
                raise InputError(
                    worded("check_column_unusable", id=question.id, column=self.column, error=error)
                ) from None
        wording = " ".join([self.check, *([value] if isinstance(value, str) else value or ())])
        return self.model_copy(update={"value": value, "description": self.description or wording})

    def function(self) -> Callable[..., Any]:
        return users_object(worded("value_of_check", name=self.name), *str(self.value).replace(":", ".").rsplit(".", 1))

    def mark(self, conversation: Sequence[Answer], question: Question, say: Phrases) -> Mark | Failure:
        """`conversation` runs up to the turn that is marked."""
        answers = conversation if self.scope == "conversation" else conversation[-1:]
        try:
            return self._mark_steps(answers, say) if self.reads_steps else self._mark(answers, question, say)
        except TimeoutError:
            return Failure(worded("pattern_too_slow", name=self.name, seconds=REGEX_SECONDS), code="cannot_check")

    def _compared(self, text: str) -> str:
        return text if self.exact else unicodedata.normalize("NFKC", text)

    def _mark_steps(self, answers: Sequence[Answer], say: Phrases) -> Mark | Failure:
        if any(answer.steps is None for answer in answers):
            return Failure(worded("no_steps"), code="cannot_check")
        made = self._counted(made_call(step) for answer in answers for step in answer.steps or ())
        parts = [self.value] if isinstance(self.value, str) else self.value or ()
        if self.check == "tool_calls":
            reason = first_difference(self._counted(map(expected_call, parts)), made, self.match, say)
        elif self.check == "forbidden_tools":
            reason = next((say(self.check, call=call) for call in made if call.name in parts), None)
        else:
            reason = say(self.check, found=len(made), value=parts[0]) if len(made) > float(parts[0]) else None
        return Mark(reason is None, reason=reason)

    def _counted(self, calls: Iterable[ToolCall]) -> list[ToolCall]:
        return [call for call in calls if not self.only or call.name in self.only]

    def _mark(self, answers: Sequence[Answer], question: Question, say: Phrases) -> Mark | Failure:
        answer, text = answers[-1], "\n\n".join(each.visible_text for each in answers)
        value, fields = self.value or "", question.fields | answer.extras
        parts = [value] if isinstance(value, str) else value
        match self.check:
            case "max_length":
                passed, seen = len(text) <= float(str(value)), str(len(text))
            case "max_latency_ms":
                if not re.fullmatch(r"\d+(\.\d+)?", seen := fields.get(LATENCY, "").strip()):
                    return Failure(worded("no_latency", latency=LATENCY), code="cannot_check")
                passed = float(seen) <= float(str(value))
            case "contains" | "not_contains":
                compared = self._compared(text)
                wrong = [part for part in parts if (self._compared(part) in compared) != (self.check == "contains")]
                passed, seen = not wrong, some_of(wrong)
            case "equals":
                passed, seen = self._compared(text).strip() == self._compared(str(value)).strip(), ""
            case "regex":
                passed, seen = regex.search(str(value), text, timeout=REGEX_SECONDS) is not None, ""
            case "json":
                seen = json_problem(text, self.json_schema or (json.loads(str(value)) if value else {}))
                passed = not seen
            case "is_true":
                if (seen := str(value)).lower() not in _TRUTH:
                    return Failure(
                        worded("not_true_or_false", column=self.column, value=seen[:40]), code="cannot_check"
                    )
                passed, seen = _TRUTH[seen.lower()], f"{self.column} = {seen}"
            case "python":
                steps = [step for each in answers for step in each.steps or ()]
                return self._by_function(text, {"question": answer.question, "fields": fields, "steps": steps})
        return Mark(passed, reason=None if passed else say(self.check, found=seen, value=some_of(parts)))

    def _by_function(self, text: str, offered: Mapping[str, object]) -> Mark | Failure:
        function = self.function()
        try:
            wanted = inspect.signature(function).parameters
            # The run's own paths must mean the same afterwards.
            with chdir("."):
                result = function(text, **{name: each for name, each in offered.items() if name in wanted})
        except AssertionError as error:
            return Mark(False, reason=str(error) or None)
        except (Exception, SystemExit) as error:  # the user's code, whose fault is not the answer's
            return Failure(
                worded("check_raised", name=self.name, exception=type(error).__name__, error=error), code="cannot_check"
            )
        passed, reason = result if isinstance(result, tuple) and len(result) == 2 else (result, None)
        if passed not in (True, False):
            return Failure(worded("check_returned_other", name=self.name, passed=passed), code="cannot_check")
        return Mark(bool(passed), reason=None if reason is None else str(reason))


def _items(cell: str) -> tuple[str, ...]:
    """Of a list in a cell: JSON's or Python's, or an item on each line, with or without a bullet."""
    listed = list_in(cell) if not cell.startswith("{") else list_in(f"[{cell}]")
    lines = [BULLET.sub("", line.strip()) for line in cell.split("\n")] if listed is None else map(as_text, listed)
    return tuple(item for line in lines if (item := (line or "").strip()))


def _may_be_a_list(cell: str) -> bool:
    is_list = "\n" in cell or BULLET.match(cell) or list_in(cell) is not None
    return not is_list and _SEPARATOR.search(cell) is not None
