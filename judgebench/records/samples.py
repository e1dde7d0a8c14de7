"""Pairs, picks and names the several samples of one model's answer to one question."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from judgebench.records.conversation import Answer
from judgebench.records.judgment import Judgment


def paired_samples(first: Collection[int], second: Collection[int]) -> Iterator[tuple[int, int]]:
    """Pairs two sides' samples, the k-th with the k-th.

    The side with fewer starts again, so an only sample meets them all.
    """
    ones, others = sorted(first), sorted(second)
    for number in range(max(len(ones), len(others)) if ones and others else 0):
        yield ones[number % len(ones)], others[number % len(others)]


def first_samples(answers: Sequence[Answer]) -> list[Answer]:
    """Keeps each model's lowest-numbered sample on each question."""
    lowest: dict[tuple[str, str], int] = {}
    for answer in answers:
        key = answer.model, answer.question_id
        lowest[key] = min(answer.sample, lowest.get(key, answer.sample))
    return [answer for answer in answers if answer.sample == lowest[answer.model, answer.question_id]]


def on_first_samples(judgments: Iterable[Judgment], answers: Sequence[Answer]) -> list[Judgment]:
    """Keeps the judgments that are about first samples alone."""
    first = {(answer.model, answer.question_id): answer.sample for answer in first_samples(answers)}
    return [j for j in judgments if all(first.get((m, j.question_id or ""), 0) == sample for m, sample in j.sides)]


def sample_name(model: str, sample: int) -> str:
    """Names a model's sample for readers, who count from 1. The first goes by the model's name alone."""
    return f"{model} #{sample + 1}" if sample else model


def try_name(case: str, sample: int) -> str:
    """Names one of a case's several tries, counting from 1."""
    return f"{case} #{sample + 1}"
