"""Which of the questions' columns reach no prompt: those that can be blanked with no change to any."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from judgebench.errors import InputError
from judgebench.records import Question


def unseen_columns(questions: Sequence[Question], prompts_of: Callable[[Question], object]) -> list[str]:
    def shows(question: Question, columns: Collection[str]) -> bool:
        blanked = replace(question, fields=question.fields | dict.fromkeys(columns, ""))
        try:
            return prompts_of(blanked) != prompts_of(question)
        except (InputError, ArithmeticError, LookupError, ValueError):  # the template computes with them
            return True

    unseen = {name for question in questions for name, text in question.fields.items() if text}
    for question in questions:
        filled = [name for name in unseen if question.fields.get(name)]
        if filled and shows(question, filled):
            unseen -= {name for name in filled if shows(question, [name])}
    return sorted(unseen)
