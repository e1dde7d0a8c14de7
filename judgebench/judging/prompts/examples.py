"""The worked examples that few-shot judging puts before the real case."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import yaml

from judgebench.judging.cases import Case
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.prompts.templates import builtin_file
from judgebench.messages import Phrases
from judgebench.records import Answer, Question


@cache
def _written(language: str) -> dict[str, list[dict[str, Any]]]:
    return yaml.safe_load(builtin_file("examples.yaml", language))


def worked_examples(mode: JudgeMode, reasons_in: str | None, renamed: bool) -> Iterator[tuple[Case, str]]:
    """Each with the reply to imitate: its reasons in that language, if any, and its verdict."""
    names = {"first": "B", "second": "A"} if renamed else {"first": "A", "second": "B"}
    lead = Phrases(mode.language, "prompts")(mode.lead)
    for example in _written(mode.language)[mode.examples or ""]:
        question = Question(id="example", turns=(example["question"],))
        sides = [
            (Answer(model="", question_id="", question=question.turns[0], text=text),) for text in example["answers"]
        ]
        reasons = f"{example['reasons'][reasons_in].format(**names)}\n\n" if reasons_in else ""
        verdict = names.get(example["verdict"], example["verdict"])
        yield Case(question, tuple(sides)), f"{reasons}{lead}{verdict}]]"
