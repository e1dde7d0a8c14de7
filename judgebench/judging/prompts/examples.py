"""Worked examples that come before the real case: ours for few-shot judging, and a user's own labelled cases."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import Field, ValidationError

from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.errors import InputError
from judgebench.judging.cases import Case
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.prompts.templates import builtin_file
from judgebench.messages import Phrases, worded
from judgebench.records import Answer, Grade, Mark, Preference, Question, Verdict
from judgebench.settings import Settings

MOST_EXAMPLES = 20


class OwnExample(Settings):
    """One of the user's labelled cases, which the judge is shown as a worked example."""

    format_version: Literal[1] = 1
    question: str
    answers: tuple[str, ...] = Field(min_length=1, max_length=2)
    reference: str | None = None
    fields: dict[str, str] = Field(default_factory=dict)
    # One of these four is the label. `model` is the first answer.
    winner: Literal["model", "opponent", "tie"] | None = None
    score: float | None = None
    passed: bool | None = None
    marks: dict[str, bool | float] = Field(default_factory=dict)

    def worked(self, mode: JudgeMode, asked: Case | None = None) -> Iterator[tuple[Case, str]]:
        """Yields each call that this example stands for, with the reply to imitate.

        Of a rubric, it covers only the criteria of the case `asked`.
        """
        if (len(self.answers) == 2) != (mode.kind == "preference"):
            return
        question = Question(id="example", turns=(self.question,), references=(self.reference,), fields=self.fields)
        sides = tuple((Answer(model="", question_id="", question=self.question, text=text),) for text in self.answers)
        wanted = self.marks.keys() & {criterion.name for criterion in asked.criteria} if asked else self.marks
        for part in mode.split(Case(question, sides)):
            shown = tuple(
                criterion for criterion in part.criteria if criterion.name in wanted and criterion.origin != "check"
            )
            verdicts = (
                [_mark(self.marks[criterion.name]) for criterion in shown] if part.criteria else self._verdicts(mode)
            )
            if verdicts and (reply := mode.write(verdicts, case := replace(part, criteria=shown))):
                yield case, reply

    def _verdicts(self, mode: JudgeMode) -> list[Verdict]:
        if self.winner:
            vote = Preference(self.winner)
            return [vote.swapped() if mode.settings.rename_assistants else vote]
        if self.score is not None:
            return [Grade(round(self.score))]
        return [] if self.passed is None else [Mark(self.passed)]


def _mark(label: bool | float) -> Verdict:
    return Mark(label) if isinstance(label, bool) else Mark(None, label)


def read_examples(path: Path) -> list[OwnExample]:
    examples = []
    for row in read_rows(path, FileSettings()):
        try:
            examples.append(OwnExample.model_validate(row.values))
        except ValidationError as error:
            problem = error.errors()[0]
            raise row.error(f"`{problem['loc'][0]}`: {problem['msg']}.") from None
    if len(examples) > MOST_EXAMPLES:
        raise InputError(worded("too_many_examples", path=path, count=len(examples), most_examples=MOST_EXAMPLES))
    return examples


@cache
def _builtin_examples(language: str) -> dict[str, list[dict[str, Any]]]:
    return yaml.safe_load(builtin_file("examples.yaml", language))


def worked_examples(mode: JudgeMode, reasons_in: str | None, renamed: bool) -> Iterator[tuple[Case, str]]:
    """Yields the built-in examples, each with the reply to imitate.

    A reply gives its reasons in the language `reasons_in`, if any, and then its verdict.
    """
    names = {"first": "B", "second": "A"} if renamed else {"first": "A", "second": "B"}
    lead = Phrases(mode.language, "prompts")(mode.lead)
    for example in _builtin_examples(mode.language)[mode.examples or ""]:
        question = Question(id="example", turns=(example["question"],))
        sides = [
            (Answer(model="", question_id="", question=question.turns[0], text=text),) for text in example["answers"]
        ]
        reasons = f"{example['reasons'][reasons_in].format(**names)}\n\n" if reasons_in else ""
        verdict = names.get(example["verdict"], example["verdict"])
        yield Case(question, tuple(sides)), f"{reasons}{lead}{verdict}]]"
