"""Renders Jinja prompt templates, ours and a user's own, and finds which columns they show."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from jinja2 import StrictUndefined, TemplateError, meta
from jinja2.sandbox import SandboxedEnvironment

from judgebench.errors import InputError
from judgebench.judging.cases import PASSAGES, Case
from judgebench.messages import some_of, worded
from judgebench.records import REMARKS, Material, Message, Question

BUILTIN_FOLDER = Path(__file__).parent
_CASE_VARIABLES = {
    "question",
    "answer",
    "answer_a",
    "answer_b",
    "reference",
    "history",
    "turn",
    "category",
    "fields",
    "criteria",
}
_JINJA = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
# Applied to every text that goes into a slot.
Quote = Callable[[str], str]
# A template may compute with a column.
_TEMPLATE_ERRORS = (InputError, ArithmeticError, LookupError, ValueError)


def words_in(source: str) -> set[str]:
    """Finds every name in a template's tags, whether it is a variable or a key of `fields`."""
    return {word for tag in re.findall(r"\{[{%].*?[%}]\}", source, re.DOTALL) for word in re.findall(r"\w+", tag)}


class Template(Protocol):
    """A prompt in any format. `fits` says which cases it serves, and `render` gives a case's messages."""

    source: str
    can_rename: bool

    def fits(self, *, pair: bool, turn: int, reference: bool) -> bool: ...

    def render(self, case: Case, quote: Quote) -> tuple[Message, ...]: ...


class _Fields(dict[str, str]):
    """A case's columns, in which a missing `context` falls back on the retrieved passages.

    A loop over it shows them only once.
    """

    def get(self, name: str, default: Any = None) -> Any:
        names = PASSAGES if name == "context" else (name,)
        return next((self[column] for column in names if super(_Fields, self).get(column)), super().get(name, default))

    def __missing__(self, name: str) -> str:
        if (text := self.get(name)) is None:
            raise KeyError(name)
        return text


class JinjaTemplate:
    """A prompt written in Jinja. It serves the modes and turns whose variables it uses."""

    def __init__(self, source: str, name: str, options: Mapping[str, Any]) -> None:
        self.source, self._name, self._options = source, name, options
        try:
            self.variables = meta.find_undeclared_variables(_JINJA.parse(source))
            self._template = _JINJA.from_string(source)
        except TemplateError as error:
            raise InputError(
                worded("template_broken", name=name, error=getattr(error, "lineno", "?"), message=error.message)
            ) from error
        # Remarks often hold an earlier verdict.
        self._hidden = set(REMARKS) - words_in(source) - set(options.get("shown_columns") or ())
        self.can_rename = "name_a" in self.variables
        if "answer" not in self.variables and not {"answer_a", "answer_b"} <= self.variables:
            raise InputError(worded("template_shows_no_answer", name=name))

    def check_variables(self, columns: Collection[str]) -> None:
        known = _CASE_VARIABLES | set(columns)
        if unknown := self.variables - known - set(self._options):
            raise InputError(
                worded(
                    "template_variables_unknown",
                    name=self._name,
                    unknown=some_of(sorted(unknown)),
                    known=", ".join(sorted(known)),
                )
            )

    def fits(self, *, pair: bool, turn: int, reference: bool) -> bool:
        needed = {"answer_a" if pair else "answer"}
        needed |= {"history"} if turn > 1 else set()
        needed |= {"reference"} if reference else set()
        return needed <= self.variables

    def render(self, case: Case, quote: Quote) -> tuple[Message, ...]:
        *history, current = (_turn_slots(case, turn, quote) for turn in range(1, case.turn + 1))
        fields = _Fields({name: quote(text) for name, text in case.question.fields.items() if name not in self._hidden})
        context = (
            dict.fromkeys(self.variables, "") | fields | dict(self._options) | current | {"criteria": case.criteria}
        )
        category = quote(case.question.category or "")
        try:
            text = self._template.render(context, history=history, turn=case.turn, category=category, fields=fields)
        except TemplateError as error:
            raise InputError(f"{self._name}: {error.message}") from error
        return (Message("user", text),)


def _turn_slots(case: Case, turn: int, quote: Quote) -> dict[str, str]:
    names = ("answer_a", "answer_b") if case.is_pair else ("answer",)
    slots = {name: quote(side[turn - 1].transcript) for name, side in zip(names, case.sides, strict=True)}
    reference = case.question.reference(turn)
    return slots | {
        "question": quote(case.sides[0][turn - 1].question),
        "reference": (reference and quote(reference)) or "",
    }


def builtin_file(name: str, language: str) -> str:
    if not (path := BUILTIN_FOLDER / language / name).is_file():
        raise InputError(worded("language_lacks_prompt", language=language, path=path))
    return path.read_text(encoding="utf-8")


def builtin_prompt(name: str, language: str) -> str:
    return builtin_file(f"{name}.jinja", language)


def unseen_columns(questions: Sequence[Question], prompts_of: Callable[[Question], object]) -> list[str]:
    """Lists the filled columns that no prompt shows, by blanking each and seeing whether a prompt changes."""

    def shows(question: Question, columns: Collection[str]) -> bool:
        blanked = replace(question, fields=question.fields | dict.fromkeys(columns, ""))
        try:
            return prompts_of(blanked) != prompts_of(question)
        except _TEMPLATE_ERRORS:
            return True

    unseen = {name for question in questions for name, text in question.fields.items() if text}
    for question in questions:
        filled = [name for name in unseen if question.fields.get(name)]
        if filled and shows(question, filled):
            unseen -= {name for name in filled if shows(question, [name])}
    return sorted(unseen)


def material_in(case: Case, render: Callable[[Case], Sequence[Message]], description: str) -> Material:
    """Finds which columns and references a template shows, by changing each and seeing whether the prompt changes."""
    question = case.question
    references = [question.reference(turn) for turn in range(1, case.turn + 1)]
    if not (description or any(references) or any(question.fields.values())):
        return Material()
    prompt = render(case)

    def shows(changed: Question) -> bool:
        try:
            return render(replace(case, question=changed)) != prompt
        except _TEMPLATE_ERRORS:
            return True

    def seen_reference(place: int) -> str | None:
        changed = tuple(f"?{text}" if n == place else text for n, text in enumerate(references))
        return references[place] if references[place] and shows(replace(question, references=changed)) else None

    columns = [
        (name, text)
        for name, text in question.fields.items()
        if text and shows(replace(question, fields=question.fields | {name: f"?{text}"}))
    ]
    described = any(description in message.content for message in prompt)
    return Material(description * described, tuple(columns), tuple(map(seen_reference, range(case.turn))))
