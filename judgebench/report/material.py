"""What the judges of an item saw: as their rows store it or, in older rows, as their prompts show it."""

import re
from collections.abc import Sequence
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from judgebench.judging.cases import PASSAGES, as_judged, as_material
from judgebench.records import REMARKS, Answer, Judgment, Material, Question

# A prompt alters the punctuation of text that looks like its own markers.
_PUNCTUATION = re.compile(r"[^\w\n○◯×✕△]+")
# With no heading and no line of its own, a shorter text could be in the prompt by chance.
_DISTINCTIVE = 12
_PASSAGES, _HOLDS_PASSAGES = TypeAdapter(list[str]), re.compile("|".join(PASSAGES))


def _bare(text: str) -> str:
    return _PUNCTUATION.sub("", text).strip("\n")


def _as_paragraphs(text: str) -> str:
    """Turns a JSON list of passages into paragraphs."""
    with suppress(ValidationError):
        return "\n\n".join(_PASSAGES.validate_json(text)) or text
    return text


def material_of(question: Question, answers: Sequence[Answer], judgments: Sequence[Judgment]) -> Material:
    """Finds what the judge was shown beside the answers. `answers` are those of the last turn."""
    seen = _as_seen(question, answers, judgments)
    columns = tuple(
        (name, _as_paragraphs(text) if _HOLDS_PASSAGES.search(name) else text) for name, text in seen.columns
    )
    return Material(seen.description, columns, seen.references)


def _as_seen(question: Question, answers: Sequence[Answer], judgments: Sequence[Judgment]) -> Material:
    """Works out which material the judges saw. With no record and no prompt to go by, all of it counts as seen."""
    turns = range(1, answers[0].turn + 1)
    if stored := list(dict.fromkeys(j.material for j in judgments if j.material)):
        # The judges saw both orders. What came with an answer goes with the side that it has here.
        sided = as_material([answer.extras for answer in answers]) if len(answers) == 2 else {}
        seen_by_any = ((name, sided.get(name, text)) for material in stored for name, text in material.columns)
        return Material(
            max(material.description for material in stored),
            tuple(column for column in dict.fromkeys(seen_by_any) if column[1]),
            tuple(next(filter(None, (material.reference(turn) for material in stored)), None) for turn in turns),
        )
    references = [question.reference(turn) for turn in turns]
    if not any(j.prompt for j in judgments):
        columns = [
            column for column in as_judged(question, answers).fields.items() if column[1] and column[0] not in REMARKS
        ]
        return Material("", tuple(columns), tuple(references))
    seen = tuple(text if text and was_shown(text, judgments) else None for text in references)
    return Material("", tuple(seen_columns(question, answers[0], judgments)), seen)


def was_shown(text: str, judgments: Sequence[Judgment]) -> bool:
    return any(_bare(text) in _bare(message.content) for j in judgments for message in j.prompt)


def seen_columns(question: Question, answer: Answer, judgments: Sequence[Judgment]) -> list[tuple[str, str]]:
    """Lists the columns that the judge saw as (name, text): the file's in order, then the answer's own."""
    columns = [
        column for column in dict.fromkeys([*question.fields.items(), *answer.extras.items()]) if column[1].strip()
    ]
    if not columns:
        return []
    # Between the system prompt and the last message lie worked examples.
    prompts = {
        "\n".join(m.content for m in j.prompt if m.role == "system" or m is j.prompt[-1]) for j in judgments if j.prompt
    }
    others = [answer.transcript, answer.question, question.reference(answer.turn), *{j.wording for j in judgments}]
    seen: set[tuple[str, str]] = set()
    for prompt in prompts:
        seen |= _found(f"\n{_bare(prompt)}\n", columns, [_bare(text) for text in others if text])
    return [column for column in columns if column in seen]


def _found(prompt: str, columns: Sequence[tuple[str, str]], others: Sequence[str]) -> set[tuple[str, str]]:
    """Finds which columns' texts occur in a prompt.

    Each text is removed once it is found, so that a hidden column that repeats it does not count.
    """
    in_prompt = set()
    for name, text in columns:
        if (headed := f"{_bare(name)}\n{_bare(text)}\n") in prompt:
            in_prompt.add((name, text))
            prompt = prompt.replace(headed, "\n", 1)
    if in_prompt:
        # This prompt names the columns that it shows.
        return in_prompt
    rest: list[tuple[str, tuple[str, str] | None]] = [(text, None) for text in others]
    rest += [(_bare(column[1]), column) for column in columns]
    for text, column in sorted(rest, key=lambda entry: -len(entry[0])):
        sought = text if len(text) >= _DISTINCTIVE else f"\n{text}\n"
        if text and sought in prompt:
            prompt = prompt.replace(sought, "\n", 1)
            in_prompt |= {column} if column else set()
    return in_prompt
