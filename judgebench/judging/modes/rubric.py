"""A mark for each criterion of a rubric."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from judgebench.data.tables.rows import column_name
from judgebench.errors import InputError
from judgebench.judging.cases import Case
from judgebench.judging.marks_json import marks_schema, read_marks
from judgebench.judging.modes.base import JudgeMode, likeliest
from judgebench.judging.rubric import Rubric, load_rubric
from judgebench.judging.settings import JudgeSettings
from judgebench.judging.templates import builtin_prompt
from judgebench.messages import note, some_of
from judgebench.models.interface import Request
from judgebench.records import Mark, Question


class RubricMarks(JudgeMode):
    name = "rubric"
    kind = "mark"
    references = "any"
    symbols = ("YES", "NO")
    # Only whole JSON is read, wherever the reply stops.
    ending = ""
    rubric: Rubric

    @classmethod
    def check_settings(cls, settings: JudgeSettings) -> None:
        if not settings.rubric:
            raise ValueError("judge=rubric needs judge.rubric=FILE, or test_cases, customer_replies or general_quality")

    def __init__(self, settings: JudgeSettings, language: str) -> None:
        super().__init__(settings, language)
        self.rubric = load_rubric(settings.rubric or "", language)
        self._columns = None if self.rubric.context is None else [*map(column_name, self.rubric.context)]

    def check(self, questions: Sequence[Question]) -> None:
        columns = {name for question in questions for name in question.fields}
        if absent := set(self._columns or ()) - columns:
            raise InputError(f"The rubric needs a column named {some_of(sorted(absent))}, which the questions lack.")
        if self._columns is None and columns:
            note("judge_sees_columns", columns=some_of(sorted(columns)))

    def prompt(self) -> str:
        return builtin_prompt("rubric", self.language)

    def variables(self) -> dict[str, object]:
        own = {"rubric_description": self.rubric.description, "shown_columns": self._columns, "rubric": self.rubric}
        return super().variables() | own

    def split(self, case: Case) -> list[Case]:
        """One call marks a whole rubric, but token probabilities give only one mark a call."""
        criteria = self.rubric.criteria
        groups = [criteria] if self.settings.verdict == "text" else [(criterion,) for criterion in criteria]
        return [replace(case, criteria=group) for group in groups]

    def request(self, plain: Request, case: Case | None) -> Request:
        request = super().request(plain, case)
        if case and not request.symbols:
            return replace(request, json_schema=marks_schema(case.criteria))
        if case and case.criteria[0].scale:
            return replace(request, symbols=tuple(map(str, case.criteria[0].steps)))
        return request

    def read(self, reply: str, case: Case) -> list[Mark | None]:
        return read_marks(reply, case.criteria)

    def weigh(self, chances: Mapping[str, float], case: Case) -> Mark:
        (criterion,) = case.criteria
        if criterion.scale is None:
            return Mark(likeliest(chances) == "YES")
        score = round(sum(float(symbol) * chance for symbol, chance in chances.items()), 9)
        return Mark(criterion.rule.passes(score), score)
