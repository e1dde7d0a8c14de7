"""Answers that are given in Python, as the records that a file would give."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, zip_longest

from judgebench.errors import InputError
from judgebench.messages import note, some_of, worded
from judgebench.records import Answer, Question


@dataclass(frozen=True)
class Sample:
    """One model's answer to one question. For a conversation, give a list of turns in place of each text."""

    question: str | Sequence[str]
    answer: str | Sequence[str]
    model: str = "model"
    category: str | None = None
    reference: str | Sequence[str] = ()
    # Further material for the judge, such as a specification.
    fields: Mapping[str, str] = field(default_factory=dict)
    # The question's id. Without one, questions are numbered from 1, as in a sheet.
    id: str | int | None = None


def as_records(samples: Iterable[Sample]) -> tuple[list[Question], list[Answer]]:
    """Samples with the same id share a question, as do those with none and the same wording and material."""
    samples = list(samples)
    given_ids = {str(sample.id) for sample in samples if sample.id is not None}
    free_ids = (str(number) for number in count(1) if str(number) not in given_ids)
    questions: dict[object, Question] = {}
    answers: dict[object, Answer] = {}
    conflicts: list[str] = []
    for number, sample in enumerate(samples, 1):
        turns, replies, references = _texts(sample, number)
        key = (turns, tuple(sorted(sample.fields.items()))) if sample.id is None else str(sample.id)
        if key not in questions:
            name = next(free_ids) if sample.id is None else str(sample.id)
            questions[key] = Question(id=name, turns=turns, fields=dict(sample.fields))
        known = questions[key]
        if (known.turns, known.fields) != (turns, dict(sample.fields)):
            raise InputError(worded("sample_id_taken", number=number, id=sample.id))
        both = [(known.category, sample.category), *zip_longest(known.references, references)]
        conflicts += [known.id for first, later in both if first and later and first != later]
        category, *merged = (first or later or None for first, later in both)
        questions[key] = replace(known, category=category, references=tuple(merged))
        for turn, (wording, text) in enumerate(zip(turns, replies, strict=True), 1):
            if (sample.model, known.id, turn) in answers:
                raise InputError(worded("sample_repeated", number=number, model=sample.model))
            answer = Answer(model=sample.model, question_id=known.id, turn=turn, question=wording, text=text)
            answers[sample.model, known.id, turn] = answer
    if not answers:
        raise InputError(worded("no_samples"))
    if conflicts:
        note("samples_differ", ids=some_of(conflicts))
    return list(questions.values()), list(answers.values())


def _texts(sample: Sample, number: int) -> list[tuple[str, ...]]:
    texts = [sample.question, sample.answer, sample.reference]
    if not all(isinstance(text, Sequence) and all(isinstance(part, str) for part in text) for text in texts):
        raise InputError(worded("sample_not_text", number=number))
    turns, replies, references = ((text,) if isinstance(text, str) else tuple(text) for text in texts)
    if not turns or len(turns) != len(replies):
        raise InputError(worded("sample_turns_differ", number=number, count=len(turns), count2=len(replies)))
    return [turns, replies, references]
