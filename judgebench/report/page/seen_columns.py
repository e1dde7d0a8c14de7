"""Which of a case's columns a judge saw, read from the stored prompts."""

import re
from collections.abc import Sequence

from judgebench.records import Answer, Judgment, Question

# A prompt alters the punctuation of text that looks like its own markers.
_PUNCTUATION = re.compile(r"[^\w\n○◯×✕△]+")
# With no heading and no line of its own, a shorter text could be in the prompt by chance.
_DISTINCTIVE = 12


def _bare(text: str) -> str:
    return _PUNCTUATION.sub("", text).strip("\n")


def seen_columns(question: Question, answer: Answer, judgments: Sequence[Judgment]) -> list[tuple[str, str]]:
    """Each is (name, text), in the file's order, then what came with the answer."""
    columns = [each for each in dict.fromkeys([*question.fields.items(), *answer.extras.items()]) if each[1].strip()]
    if not columns:
        return []
    # Between the system prompt and the last message lie worked examples.
    prompts = {
        "\n".join(m.content for m in j.prompt if m.role == "system" or m is j.prompt[-1]) for j in judgments if j.prompt
    }
    others = [answer.visible_text, answer.question, question.reference(answer.turn), *{j.wording for j in judgments}]
    seen: set[tuple[str, str]] = set()
    for prompt in prompts:
        seen |= _found(f"\n{_bare(prompt)}\n", columns, [_bare(text) for text in others if text])
    return [column for column in columns if column in seen]


def _found(prompt: str, columns: Sequence[tuple[str, str]], others: Sequence[str]) -> set[tuple[str, str]]:
    """Each text is taken out once it is accounted for, so that a hidden column that repeats it does not count."""
    found = set()
    for name, text in columns:
        if (headed := f"{_bare(name)}\n{_bare(text)}\n") in prompt:
            found.add((name, text))
            prompt = prompt.replace(headed, "\n", 1)
    if found:
        # This prompt names the columns that it shows.
        return found
    rest: list[tuple[str, tuple[str, str] | None]] = [(text, None) for text in others]
    rest += [(_bare(column[1]), column) for column in columns]
    for text, column in sorted(rest, key=lambda each: -len(each[0])):
        sought = text if len(text) >= _DISTINCTIVE else f"\n{text}\n"
        if text and sought in prompt:
            prompt = prompt.replace(sought, "\n", 1)
            found |= {column} if column else set()
    return found
