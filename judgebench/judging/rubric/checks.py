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

from judgebench.config.plugins import users_function
from judgebench.data.questions.columns import REFERENCE
from judgebench.data.tables.rows import column_name
from judgebench.errors import InputError
from judgebench.judging.rubric import tool_calls
from judgebench.judging.rubric.criterion import Criterion
from judgebench.judging.rubric.json_schemas import REGEX_SECONDS, json_problem, schema_validator, unknown_formats
from judgebench.judging.rubric.listed_values import items_in, may_hold_unsplit_items, text_may_be_a_list
from judgebench.judging.rubric.tool_calls import Match, ToolCall, expected_call, failed_by, made_call, mark_calls
from judgebench.messages import Phrases, note, some_of, unchecked, worded
from judgebench.records import LATENCY, Answer, Failure, Mark, Question

_NUMERIC_CHECKS = ("max_length", "max_latency_ms", "max_tool_calls")
_LIST_CHECKS = ("contains", "not_contains", "tool_calls", "forbidden_tools")
_BANS = ("not_contains", "forbidden_tools")
_TOOL_CHECKS = ("tool_calls", "forbidden_tools", "max_tool_calls")
_TRUTH = {"true": True, "1": True, "1.0": True, "yes": True, "false": False, "0": False, "0.0": False, "no": False}
# The marks that stand whatever an unread part holds, since what was read already shows them.
_CONCLUSIVE_MARKS = {"contains": True, "max_length": False, "max_tool_calls": False} | dict.fromkeys(_BANS, False)


class Check(Criterion):
    """A criterion that code decides, such as a length limit or a banned text."""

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
    # Whether texts are compared as written. Otherwise ３０ is 30, and `closeAccount` is `close_account`.
    exact: bool = False
    match: Match = "exact"
    # The tools that count. With none, all do.
    only: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, entry: Any) -> Any:
        if isinstance(entry, dict) and entry.get("check") in (*_TOOL_CHECKS, "is_true"):
            only = {"only": items_in(entry["only"])} if isinstance(entry.get("only"), str) else {}
            return {"name": entry["check"], "scope": "conversation"} | entry | only
        return entry

    @property
    def reads_steps(self) -> bool:
        return self.check in _TOOL_CHECKS

    @model_validator(mode="after")
    def _complete(self) -> Self:
        sources = [source for source in (self.value, self.column, self.json_schema) if source is not None]
        if len(sources) > 1 or (not sources and self.check != "json") or (self.json_schema and self.check != "json"):
            raise ValueError(worded("check_needs_a_value"))
        if (self.only and not self.reads_steps) or ("match" in self.model_fields_set and self.check != "tool_calls"):
            raise ValueError(worded("check_option_unused", check=self.check))
        if self.check == "is_true" and not self.column:
            raise ValueError(worded("check_needs_a_column", check=self.check))
        if self.scale or self.weight < 0:
            raise ValueError(worded("check_has_no_scale"))
        if self.check == "tool_calls" and self.value == () and self.match != "exact":
            raise ValueError(worded("check_value_empty"))
        if self.check == "python" and not isinstance(self.value, str):
            raise ValueError(worded("check_needs_a_function"))
        if self.value is not None and self.check != "python":
            self._validate(self.value)
        if self.json_schema:
            schema_validator(self.json_schema)
        return self

    def _validate(self, value: str | tuple[str, ...]) -> None:
        if not isinstance(value, str) and self.check not in _LIST_CHECKS:
            raise ValueError(worded("check_takes_no_list"))
        if self.check == "tool_calls":
            for item in [value] if isinstance(value, str) else value:
                expected_call(item)
        elif self.check != "equals" and not (value and all(value)):
            raise ValueError(worded("check_value_empty"))
        if self.check in _NUMERIC_CHECKS and not re.fullmatch(r"\d+(\.\d+)?", str(value).strip()):
            raise ValueError(worded("check_value_not_a_number", value=str(value)[:40]))
        if self.check == "forbidden_tools" and re.search(r"[*?]", "".join(value)):
            raise ValueError(worded("tool_has_wildcard"))
        try:
            # What matches an empty text, with nothing to tie it to a place, matches every text.
            if (
                self.check == "regex"
                and regex.search(str(value), "")
                and not re.search(r"[$^]|\\[AZzB]|\(\?<?!", str(value))
            ):
                raise ValueError(worded("regex_matches_all", value=str(value)[:40]))
        except regex.error as error:
            raise ValueError(worded("not_a_regex", error=error)) from None
        if self.check == "json":
            schema_validator(json.loads(str(value)))

    def cell(self, question: Question, turn: int) -> str:
        """Gives this check's value from its column, at this turn.

        Where the turn's own cell is blank, the conversation's limit or ban holds, but not what it asks for.
        """
        name = column_name(self.column or "")
        turn_cells = question.turn_fields[turn - 1] if turn <= len(question.turn_fields) else {}
        fields = question.at(turn).fields | (turn_cells if self.check not in (*_BANS, *_NUMERIC_CHECKS) else {})
        return (fields.get(name, question.reference(turn) if name in REFERENCE else None) or "").strip()

    def report_uncheckable(self, questions: Sequence[Question]) -> None:
        """Reports blank columns, values that may be lists, and schema formats that cannot be checked."""
        if self.column and self.check != "is_true":
            cells = {(q.id, turn): self.cell(q, turn) for q in questions for turn in range(1, len(q.turns) + 1)}
            if not any(cells.values()):
                unchecked("check_column_blank", name=self.name, column=self.column)
            bans = self.check in _BANS
            unclear = [question for (question, _), cell in cells.items() if may_hold_unsplit_items(cell, bans=bans)]
            if unclear and self.check in _LIST_CHECKS:
                # Taken whole, such a cell asks for too much of `contains`, but bans next to nothing.
                say = unchecked if bans else note
                say("check_cell_ambiguous", name=self.name, column=self.column, ids=some_of(unclear))
        if self.check in _BANS and isinstance(self.value, str) and text_may_be_a_list(self.value):
            unchecked("check_value_ambiguous", name=self.name, value=self.value[:60])
        if self.json_schema and (unknown := unknown_formats(self.json_schema)):
            unchecked("formats_not_checked", name=self.name, formats=some_of(sorted(unknown)))

    def refuse_unknown_tools(self, questions: Sequence[Question], offered: set[str], called: set[str]) -> None:
        """Raises InputError if a tool's name leaves this check unable to fail. `offered` is empty if it is unknown."""
        cases = (self.for_case(question, turn) for question in questions for turn in range(1, len(question.turns) + 1))
        values = {value for case in cases if case for value in case._values}
        forbidden = values if self.check == "forbidden_tools" else set()
        expected = {expected_call(value).name for value in values} if self.check == "tool_calls" else set()
        known = offered | called | expected
        for name in sorted({*forbidden, *self.only}):
            is_known = name in known or (name in forbidden and any(self._is_same_tool(name, tool) for tool in known))
            is_typo = not self.exact and any(tool_calls.is_near(name, tool) for tool in known)
            if not is_known and (offered or is_typo):
                raise InputError(
                    worded("tool_unknown", name=self.name, tool=name, nearest=tool_calls.nearest(name, known))
                )
        counted = forbidden or (expected and known)
        if self.only and counted and counted.isdisjoint(self.only):
            raise InputError(worded("only_leaves_nothing", name=self.name, tools=some_of(sorted(counted))))

    @property
    def _values(self) -> Sequence[str]:
        return [self.value] if isinstance(self.value, str) else self.value or ()

    def _is_same_tool(self, name: str, called: str) -> bool:
        return name == called if self.exact else tool_calls.is_same_tool(name, called)

    def for_case(self, question: Question, turn: int) -> Self | None:
        """Gives this check with the case's value and a description filled in. None where it does not apply."""
        if question.open_ended and self.check in ("contains", "regex") and "scope" not in self.model_fields_set:
            # With no fixed turns, nothing says which of them should hold the text.
            return self.model_copy(update={"scope": "conversation"}).for_case(question, turn)
        if not self.applies(question, turn):
            return None
        value = self.value
        if self.check == "is_true":
            wording = self.description or f"{self.check} {self.column}"
            return self.model_copy(update={"value": self.cell(question, turn), "description": wording})
        if self.column:
            cell = self.cell(question, turn)
            value = items_in(cell) if self.check in _LIST_CHECKS else cell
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
        return users_function(worded("value_of_check", name=self.name), str(self.value))

    def mark(self, conversation: Sequence[Answer], question: Question, say: Phrases) -> Mark | Failure:
        """Marks the last turn of `conversation`, or all of it if that is the check's scope."""
        answers = conversation if self.scope == "conversation" else conversation[-1:]
        try:
            mark = self._mark_steps(answers, say) if self.reads_steps else self._mark(answers, question, say)
        except TimeoutError:
            return Failure(worded("pattern_too_slow", name=self.name, seconds=REGEX_SECONDS), code="cannot_check")
        if isinstance(mark, Failure) or mark.passed == _CONCLUSIVE_MARKS.get(self.check):
            return mark
        doubt = self._unread_doubt(answers) or self._name_doubt(answers, question)
        return Failure(doubt, code="cannot_check") if doubt else mark

    def _unread_doubt(self, answers: Sequence[Answer]) -> str | None:
        """Says which unread part could change the mark."""
        if self.check in ("is_true", "max_latency_ms"):
            return None
        hiding = ("anything", "calls") if self.reads_steps or self.check == "python" else ("anything",)
        for part in (part for answer in answers for part in answer.unread):
            if part.hides in hiding:
                return worded("part_unread", part=part.name)
            if self.check == "not_contains" and part.hides == "calls":
                named = [text for text in self._values if self._normalised(text) in self._normalised(part.text)]
            elif self.check == "forbidden_tools" and part.name != column_name(self.column or ""):
                named = [name for name in self._values if tool_calls.is_mentioned(name, part.text)]
            else:
                named = []
            if named:
                return worded("named_in_unread_part", value=named[0], part=part.name)
        return None

    def _name_doubt(self, answers: Sequence[Answer], question: Question) -> str | None:
        """Says which call may be of a tool that the check names, though under another name."""
        if not self.reads_steps or self.exact:
            return None
        offered = tool_calls.offered_tools(question.fields.get("tools"))
        names = self._values if self.check == "forbidden_tools" else self.only
        for step in (step for answer in answers for step in answer.steps or () if step.name not in names):
            for name in names:
                is_near = self._is_same_tool(name, step.name) or tool_calls.is_near(name, step.name)
                if (is_near and not {name, step.name} <= offered) or tool_calls.is_dispatched(name, step.arguments):
                    return worded("call_may_be_of", called=step.name, tool=name)
        return None

    def _normalised(self, text: str) -> str:
        return text if self.exact else unicodedata.normalize("NFKC", text)

    def _holds_banned(self, text: str, banned: str) -> bool:
        """Whether the text contains the banned text.

        Unless `exact` is set, line breaks do not hide it, and one in lower case is banned in any case.
        """
        if self.exact:
            return banned in text
        words = map(re.escape, self._normalised(banned).split())
        pattern = r"\s+".join(word if word.isascii() else r"\n*".join(re.findall(r"\\?.", word)) for word in words)
        edges = [r"\s" * banned[end].isspace() for end in (0, -1)]
        return (
            re.search(pattern.join(edges), self._normalised(text), re.IGNORECASE if banned.islower() else 0) is not None
        )

    def _mark_steps(self, answers: Sequence[Answer], say: Phrases) -> Mark | Failure:
        if any(answer.steps is None for answer in answers):
            return Failure(worded("no_steps"), code="cannot_check")
        made = self._counted(made_call(step) for answer in answers for step in answer.steps or ())
        parts = self._values
        if self.check == "tool_calls":
            return mark_calls(self._counted(map(expected_call, parts)), made, self.match, say)
        if self.check == "forbidden_tools":
            banned = (call for call in made if any(self._is_same_tool(name, call.name) for name in parts))
            return next((failed_by(self.check, call, say) for call in banned), Mark(True))
        reason = say(self.check, found=len(made), value=parts[0]) if len(made) > float(parts[0]) else None
        return Mark(reason is None, reason=reason)

    def _counted(self, calls: Iterable[ToolCall]) -> list[ToolCall]:
        return [call for call in calls if not self.only or call.name in self.only]

    def _mark(self, answers: Sequence[Answer], question: Question, say: Phrases) -> Mark | Failure:
        answer, text = answers[-1], "\n\n".join(turn_answer.checked_text for turn_answer in answers)
        value, fields = self.value or "", question.fields | answer.extras
        parts = [value] if isinstance(value, str) else value
        match self.check:
            case "max_length":
                passed, observed = len(text) <= float(str(value)), str(len(text))
            case "max_latency_ms":
                if not re.fullmatch(r"\d+(\.\d+)?", observed := fields.get(LATENCY, "").strip()):
                    return Failure(worded("no_latency", latency=LATENCY), code="cannot_check")
                passed = float(observed) <= float(str(value))
            case "contains" | "not_contains":
                if self.check == "contains":
                    wrong = [part for part in parts if self._normalised(part) not in self._normalised(text)]
                else:
                    greeting = fields.get("greeting", "") if answers[0].turn == 1 else ""
                    wrong = [part for part in parts if self._holds_banned(f"{greeting}\0{text}", part)]
                passed, observed = not wrong, some_of(wrong)
                if wrong and not self.column:
                    return Mark(False, reason=say(self.check, found=observed), finding=(self.check, wrong[0]))
            case "equals":
                passed, observed = self._normalised(text).strip() == self._normalised(str(value)).strip(), ""
            case "regex":
                passed, observed = regex.search(str(value), text, timeout=REGEX_SECONDS) is not None, ""
            case "json":
                observed = json_problem(text, self.json_schema or (json.loads(str(value)) if value else {}))
                passed = not observed
            case "is_true":
                if (observed := str(value)).lower() not in _TRUTH:
                    return Failure(
                        worded("not_true_or_false", column=self.column, value=observed[:40]), code="cannot_check"
                    )
                passed, observed = _TRUTH[observed.lower()], f"{self.column} = {observed}"
            case "python":
                steps = [step for turn_answer in answers for step in turn_answer.steps or ()]
                return self._by_function(text, {"question": answer.question, "fields": fields, "steps": steps})
        return Mark(passed, reason=None if passed else say(self.check, found=observed, value=some_of(parts)))

    def _by_function(self, text: str, offered: Mapping[str, object]) -> Mark | Failure:
        function = self.function()
        try:
            wanted = inspect.signature(function).parameters
            # The run's own paths must mean the same afterwards.
            with chdir("."):
                result = function(text, **{name: argument for name, argument in offered.items() if name in wanted})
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
