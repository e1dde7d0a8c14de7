"""What reaches a prompt: whatever cannot be changed without changing the prompt."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from judgebench.errors import InputError
from judgebench.judging.cases import Case
from judgebench.records import Material, Message, Question

# A template may compute with a column.
_TEMPLATE_ERRORS = (InputError, ArithmeticError, LookupError, ValueError)


def unseen_columns(questions: Sequence[Question], prompts_of: Callable[[Question], object]) -> list[str]:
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
