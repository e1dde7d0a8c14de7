"""Criteria that code decides, with no judge."""

import inspect
import json
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from judgebench.config.plugins import users_object
from judgebench.data.questions.columns import REFERENCE
from judgebench.data.tables.rows import column_name
from judgebench.errors import InputError
from judgebench.judging.rubric.criterion import Criterion
from judgebench.messages import Phrases, some_of, worded
from judgebench.records import LATENCY, Answer, Failure, Mark, Question

_NUMBERS = ("max_length", "max_latency_ms")
_FENCE = re.compile(r"\A```(?:json)?\s*\n(.*)\n```\Z", re.DOTALL)


class Check(Criterion):
    origin = "check"

    check: Literal["max_length", "contains", "not_contains", "equals", "regex", "json", "max_latency_ms", "python"]
    value: str | tuple[str, ...] | None = None
    # Holds each case's value. Where its cell is blank, the check does not apply.
    column: str | None = None
    json_schema: dict[str, Any] | None = Field(default=None, alias="schema")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = [each for each in (self.value, self.column, self.json_schema) if each is not None]
        if len(given) > 1 or (not given and self.check != "json") or (self.json_schema and self.check != "json"):
            raise ValueError(worded("check_needs_a_value"))
        if self.scale or self.weight < 0:
            raise ValueError(worded("check_has_no_scale"))
        if self.check == "python" and not isinstance(self.value, str):
            raise ValueError(worded("check_needs_a_function"))
        if self.value is not None and self.check != "python":
            self._validate(self.value)
        if self.json_schema:
            _validator(self.json_schema)
        return self

    def _validate(self, value: str | tuple[str, ...]) -> None:
        if not isinstance(value, str) and self.check not in ("contains", "not_contains"):
            raise ValueError(worded("check_takes_no_list"))
        if self.check != "equals" and not (value and all(value)):
            raise ValueError(worded("check_value_empty"))
        if self.check in _NUMBERS and not re.fullmatch(r"\d+(\.\d+)?", str(value).strip()):
            raise ValueError(worded("check_value_not_a_number", value=str(value)[:40]))
        try:
            if self.check == "regex":
                re.compile(str(value))
        except re.error as error:
            raise ValueError(worded("not_a_regex", error=error)) from None
        if self.check == "json":
            _validator(json.loads(str(value)))

    def for_case(self, question: Question, turn: int) -> Self | None:
        """With its value in place, and worded. None where it does not apply."""
        value = self.value
        if self.column:
            name = column_name(self.column)
            value = question.fields.get(name, question.reference(turn) if name in REFERENCE else None)
            if not (value and value.strip()):
                return None
            if self.check in ("contains", "not_contains"):
                value = tuple(line.strip() for line in value.split("\n") if line.strip())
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

    def mark(self, answer: Answer, question: Question, say: Phrases) -> Mark | Failure:
        text, value, fields = answer.visible_text, self.value or "", question.fields | answer.extras
        parts = [value] if isinstance(value, str) else value
        match self.check:
            case "max_length":
                passed, seen = len(text) <= float(str(value)), str(len(text))
            case "max_latency_ms":
                if not re.fullmatch(r"\d+(\.\d+)?", seen := fields.get(LATENCY, "").strip()):
                    return Failure(worded("no_latency", latency=LATENCY))
                passed = float(seen) <= float(str(value))
            case "contains" | "not_contains":
                wrong = [part for part in parts if (part in text) != (self.check == "contains")]
                passed, seen = not wrong, some_of(wrong)
            case "equals":
                passed, seen = text.strip() == str(value).strip(), ""
            case "regex":
                passed, seen = re.search(str(value), text) is not None, ""
            case "json":
                seen = _json_problem(text, self.json_schema or (json.loads(str(value)) if value else {}))
                passed = not seen
            case "python":
                return self._by_function(text, {"question": answer.question, "fields": fields})
        return Mark(passed, reason=None if passed else say(self.check, found=seen, value=some_of(parts)))

    def _by_function(self, text: str, offered: Mapping[str, object]) -> Mark | Failure:
        function = self.function()
        try:
            wanted = inspect.signature(function).parameters
            result = function(text, **{name: each for name, each in offered.items() if name in wanted})
        except AssertionError as error:
            return Mark(False, reason=str(error) or None)
        except Exception as error:  # the user's code, whose fault is not the answer's
            return Failure(worded("check_raised", name=self.name, exception=type(error).__name__, error=error))
        passed, reason = result if isinstance(result, tuple) and len(result) == 2 else (result, None)
        if passed not in (True, False):
            return Failure(worded("check_returned_other", name=self.name, passed=passed))
        return Mark(bool(passed), reason=None if reason is None else str(reason))


def _validator(schema: Any) -> Any:
    import jsonschema
    from referencing import Registry

    kind = jsonschema.validators.validator_for(schema)
    try:
        kind.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise ValueError(worded("not_a_schema", message=error.message)) from None
    # An empty registry, so that a $ref is never fetched.
    return kind(schema, registry=Registry())


def _json_problem(text: str, schema: Any) -> str:
    from referencing.exceptions import Unresolvable

    def refuse(constant: str) -> None:
        raise ValueError(worded("constant_not_json", constant=constant))

    try:
        document = json.loads(_FENCE.sub(r"\1", text.strip()), parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        return str(error)
    try:
        return next((f"{e.json_path}: {e.message[:200]}" for e in _validator(schema).iter_errors(document)), "")
    except Unresolvable as error:
        raise InputError(worded("schema_refers_outside", ref=error.ref)) from None
