"""A user's own labelled cases, as worked examples for the judge."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.errors import InputError
from judgebench.judging.cases import Case
from judgebench.judging.modes.base import JudgeMode
from judgebench.messages import worded
from judgebench.records import Answer, Grade, Mark, Preference, Question, Verdict
from judgebench.settings import Settings

MOST_EXAMPLES = 20


class OwnExample(Settings):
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
        """Each call that it stands for, with the reply to imitate. Of a rubric, only the criteria that are asked."""
        if (len(self.answers) == 2) != (mode.kind == "preference"):
            return
        question = Question(id="example", turns=(self.question,), references=(self.reference,), fields=self.fields)
        sides = tuple((Answer(model="", question_id="", question=self.question, text=text),) for text in self.answers)
        wanted = self.marks.keys() & {each.name for each in asked.criteria} if asked else self.marks
        for part in mode.split(Case(question, sides)):
            shown = tuple(each for each in part.criteria if each.name in wanted and each.origin != "check")
            verdicts = [_mark(self.marks[each.name]) for each in shown] if part.criteria else self._verdicts(mode)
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
