"""A mark for each criterion of a rubric."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from judgebench.data.questions.columns import REFERENCE
from judgebench.data.tables.rows import column_name
from judgebench.errors import InputError
from judgebench.judging.cases import PASSAGES, Case
from judgebench.judging.modes.base import JudgeMode, likeliest
from judgebench.judging.prompts.templates import builtin_prompt
from judgebench.judging.rubric.checklist import own_columns, own_criteria
from judgebench.judging.rubric.checks import Check
from judgebench.judging.rubric.criterion import Criterion
from judgebench.judging.rubric.files import MAX_CRITERIA, Rubric, load_rubric
from judgebench.judging.rubric.marks_json import marks_schema, read_marks
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import Phrases, note, some_of, worded
from judgebench.models.interface import Request
from judgebench.records import CHECKLIST, REMARKS, Failure, Mark, Question, Verdict


def _column(question: Question, name: str) -> str:
    return next(filter(None, map(question.fields.get, PASSAGES if name == "context" else (name,))), "")


class RubricMarks(JudgeMode):
    name = "rubric"
    kind = "mark"
    references = "any"
    symbols = ("YES", "NO")
    # Only whole JSON is read, wherever the reply stops.
    ending = ""
    rubric: Rubric

    def __init__(self, settings: JudgeSettings, language: str) -> None:
        super().__init__(settings, language)
        self.rubric = (
            load_rubric(settings.rubric, language, settings.encoding)
            if settings.rubric
            else Rubric.model_construct(criteria=())
        )
        self._checks = [each for each in self.rubric.criteria if isinstance(each, Check)]
        self._judged = [each for each in self.rubric.criteria if not isinstance(each, Check)]
        self._columns = None if self.rubric.context is None else [*map(column_name, self.rubric.context)]
        self._needs = [*map(column_name, self.rubric.needs)]

    def check(self, questions: Sequence[Question]) -> None:
        columns = {name for question in questions for name in question.fields}
        passages = {"context"} if columns & set(PASSAGES) else set()
        if absent := {*(self._columns or ()), *self._needs} - columns - passages:
            raise InputError(worded("rubric_needs_column", absent=some_of(sorted(absent))))
        for check in self._checks:
            if check.column and column_name(check.column) not in (*columns, *REFERENCE):
                raise InputError(worded("check_needs_column", name=check.name, column=check.column))
            if check.check == "python":
                check.function()
        bare = [question.id for question in questions if not any(self._criteria(question, len(question.turns)))]
        if len(bare) == len(questions):
            raise InputError(worded("rubric_needed", checklist=CHECKLIST))
        if bare:
            raise InputError(worded("questions_without_criteria", bare=some_of(bare)))
        filled = {name for question in questions for name, text in question.fields.items() if text}
        shown = filled.difference(REMARKS, *map(own_columns, questions))
        if self._columns is None and shown and self.calls_judge(questions):
            note("judge_sees_columns", columns=some_of(sorted(shown)))

    def calls_judge(self, questions: Sequence[Question]) -> bool:
        return bool(self._judged) or any(map(own_criteria, questions))

    def _criteria(self, question: Question, turn: int) -> tuple[tuple[Criterion, ...], tuple[Criterion, ...]]:
        """The judge's, and the checks. A case's own are about its last answer."""
        judged = [*self._judged, *(own_criteria(question) if turn == len(question.turns) else ())]
        names = [each.name for each in (*judged, *self._checks)]
        if len(judged) > MAX_CRITERIA or len(set(names)) < len(names):
            raise InputError(worded("too_many_criteria", id=question.id, max_criteria=MAX_CRITERIA))
        checks = (check.for_case(question, turn) for check in self._checks)
        return tuple(map(self._worded, judged)), tuple(check for check in checks if check)

    def _worded(self, criterion: Criterion) -> Criterion:
        if criterion.weight > 0:
            return criterion
        wording = Phrases(self.language, "prompts")("fault", text=criterion.description or criterion.name)
        return criterion.model_copy(update={"description": wording})

    def prompt(self) -> str:
        return builtin_prompt("rubric", self.language)

    def variables(self) -> dict[str, object]:
        own = {"rubric_description": self.rubric.description, "shown_columns": self._columns, "rubric": self.rubric}
        return super().variables() | own

    def split(self, case: Case) -> list[Case]:
        """One call marks a whole rubric, but token probabilities give only one mark a call."""
        judged, checks = self._criteria(case.question, case.turn)
        groups = [judged] if self.settings.verdict == "text" else [(criterion,) for criterion in judged]
        own = own_columns(case.question)
        shown = replace(
            case.question, fields={name: text for name, text in case.question.fields.items() if name not in own}
        )
        if "context" in (self._columns or ()) and not set(PASSAGES[1:]).intersection(self._columns or ()):
            shown = replace(shown, fields=shown.fields | {"context": _column(shown, "context")})
        parts = [*(replace(case, question=shown, criteria=group) for group in groups), replace(case, criteria=checks)]
        return [part for part in parts if part.criteria]

    def decide(self, case: Case) -> list[Mark | Failure] | None:
        lacking = [name for name in self._needs if _column(case.question, name).strip() in ("", "[]")]
        if lacking and not isinstance(case.criteria[0], Check):
            return [Failure(worded("answer_lacks_material", lacking=some_of(lacking)))] * len(case.criteria)
        say = Phrases(self.language, "checks")
        return [c.mark(case.sides[0][-1], case.question, say) for c in case.criteria if isinstance(c, Check)] or None

    def request(self, plain: Request, case: Case | None) -> Request:
        request = super().request(plain, case)
        if case and not request.symbols:
            return replace(request, json_schema=marks_schema(case.criteria))
        if case and case.criteria[0].scale:
            return replace(request, symbols=tuple(map(str, case.criteria[0].steps)))
        return request

    def read(self, reply: str, case: Case) -> list[Mark | None]:
        return read_marks(reply, case.criteria)

    def write(self, verdicts: Sequence[Verdict], case: Case) -> str:
        marks = [(mark.passed, mark.score) for mark in verdicts if isinstance(mark, Mark)]
        if self.settings.verdict == "logprobs":
            ((passed, score),) = marks
            symbol = ("YES" if passed else "NO") if score is None else round(score)
            return f"{Phrases(self.language, 'prompts')(self.lead)}{symbol}]]"
        written = (("pass" if passed else "fail") if score is None else round(score) for passed, score in marks)
        return json.dumps(
            {number: {"reason": "…", "mark": mark} for number, mark in enumerate(written, 1)}, ensure_ascii=False
        )

    def weigh(self, chances: Mapping[str, float], case: Case) -> Mark:
        (criterion,) = case.criteria
        if criterion.scale is None:
            return Mark(likeliest(chances) == "YES")
        score = round(sum(float(symbol) * chance for symbol, chance in chances.items()), 9)
        return Mark(criterion.rule.passes(score), score)
