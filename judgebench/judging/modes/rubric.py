"""Marks each criterion of a rubric as passed or failed."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from judgebench.data.questions.columns import EXPECTED, REFERENCE, USUAL
from judgebench.data.questions.turns import list_in
from judgebench.data.tables.rows import column_name
from judgebench.errors import InputError
from judgebench.judging.cases import PASSAGES, Case
from judgebench.judging.modes.base import JudgeMode, likeliest
from judgebench.judging.prompts.templates import builtin_prompt
from judgebench.judging.rubric.checks import Check
from judgebench.judging.rubric.criterion import Criterion, own_columns, own_criteria
from judgebench.judging.rubric.files import MAX_CRITERIA, Rubric, load_rubric
from judgebench.judging.rubric.marks_json import marks_schema, read_marks
from judgebench.judging.rubric.tool_calls import offered_tools
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import Phrases, note, some_of, worded
from judgebench.models.interface import Request
from judgebench.records import CHECKLIST, REMARKS, Answer, Failure, Mark, Question, Verdict

_DECLINES = re.compile(
    r"\b(can ?not|can[’']t|could ?n[o’']t|unable to|do(es)? ?n[o’']t) (\w+ )?(tell|say|answer|find|know|have|confirm)"
    r"|\bno (\w+ )?information\b|\bnot sure\b"
    r"|[分わ]か(りません|らない|りかね)|(答え|回答|確認|判断)(でき|られ|いたし)(ません|ない|かね)"
    r"|見つかりません|見当たりません|(情報|記載)[がは](ありません|ございません|ない)",
    re.IGNORECASE,
)


def _column(question: Question, name: str) -> str:
    """Gives the text of a question's column, or "" if it is missing, blank or a list of blanks."""
    texts = (question.fields.get(column, "") for column in (PASSAGES if name == "context" else (name,)))
    return next((text for text in texts if not _is_blank(text)), "")


def _is_blank(text: str) -> bool:
    items = list_in(text)
    return not any(str(item or "").strip() for item in ([text] if items is None else items))


class RubricMarks(JudgeMode):
    name = "rubric"
    kind = "mark"
    references = "any"
    symbols = ("YES", "NO")
    # Only whole JSON is read, wherever the reply stops.
    ending = ""
    marks_points = True
    rubric: Rubric

    def __init__(self, settings: JudgeSettings, language: str) -> None:
        super().__init__(settings, language)
        self.rubric = (
            load_rubric(settings.rubric, language, settings.encoding)
            if settings.rubric
            else Rubric.model_construct(criteria=())
        )
        self._checks = [criterion for criterion in self.rubric.criteria if isinstance(criterion, Check)]
        self._judged = [criterion for criterion in self.rubric.criteria if not isinstance(criterion, Check)]
        # Expected results that a check goes by need no judge.
        checked = {column_name(check.column or "") for check in self._checks}
        self._checks_expected = not checked.isdisjoint((*REFERENCE, *USUAL[EXPECTED]))
        self._columns = None if (shown := self.rubric.shown_columns) is None else [*map(column_name, shown)]
        self._needs = [*map(column_name, self.rubric.needs)]

    def check(self, questions: Sequence[Question]) -> None:
        columns = {name for question in questions for name in question.fields}
        passages = {"context"} if columns & set(PASSAGES) else set()
        if absent := {*map(column_name, self.rubric.context or ()), *self._needs} - columns - passages:
            raise InputError(worded("rubric_needs_column", absent=some_of(sorted(absent))))
        references = REFERENCE if any(any(question.references) for question in questions) else ()
        for check in self._checks:
            if check.column and column_name(check.column) not in (*columns, *references):
                raise InputError(worded("check_needs_column", name=check.name, column=check.column))
            if check.check == "python":
                check.function()
            check.report_uncheckable(questions)
        bare = [question.id for question in questions if not any(any(criteria) for criteria in self._by_turn(question))]
        if len(bare) == len(questions):
            raise InputError(worded("rubric_needed", checklist=CHECKLIST))
        if bare:
            raise InputError(worded("questions_without_criteria", bare=some_of(bare)))
        filled = {name for question in questions for name, text in question.fields.items() if text}
        shown = filled.difference(REMARKS, *map(own_columns, questions))
        if self._columns is None and shown and self.calls_judge(questions):
            note("judge_sees_columns", columns=some_of(sorted(shown)))

    def check_tools(self, questions: Sequence[Question], answers: Sequence[Answer]) -> None:
        lists = [offered_tools(cell) for cell in {question.fields.get("tools") for question in questions}]
        offered = set().union(*lists) if all(lists) else set()
        called = {step.name for answer in answers for step in answer.steps or ()}
        for check in self._checks:
            if check.reads_steps:
                check.refuse_unknown_tools(questions, offered, called.union(*lists))

    def calls_judge(self, questions: Sequence[Question]) -> bool:
        return any(judged for question in questions for judged, _ in self._by_turn(question))

    @property
    def reads_latency(self) -> bool:
        return any(check.check == "max_latency_ms" for check in self._checks)

    @property
    def reads_steps(self) -> bool:
        return any(check.reads_steps for check in self._checks)

    @property
    def expected_columns(self) -> list[str]:
        return sorted(
            {column_name(check.column) for check in self._checks if check.column and check.check != "is_true"}
        )

    def _by_turn(self, question: Question) -> list[tuple[tuple[Criterion, ...], tuple[Criterion, ...]]]:
        return [self._criteria(question, turn) for turn in range(1, len(question.turns) + 1)]

    def _criteria(self, question: Question, turn: int) -> tuple[tuple[Criterion, ...], tuple[Criterion, ...]]:
        """Gives the criteria that apply at this turn: first those for the judge, then the checks."""
        case_criteria = own_criteria(replace(question, expected=()) if self._checks_expected else question, turn)
        judged = [*(criterion for criterion in self._judged if criterion.applies(question, turn)), *case_criteria]
        names = [criterion.name for criterion in (*judged, *self._checks)]
        if len(judged) > MAX_CRITERIA or len(set(names)) < len(names):
            raise InputError(worded("too_many_criteria", id=question.id, max_criteria=MAX_CRITERIA))
        checks = (check.for_case(question, turn) for check in self._checks)
        return tuple(map(self._worded_for_judge, judged)), tuple(check for check in checks if check)

    def _worded_for_judge(self, criterion: Criterion) -> Criterion:
        """Rewords a fault, or a criterion about the whole conversation, as an instruction to the judge."""
        if criterion.weight > 0 and criterion.scope != "conversation":
            return criterion
        say, wording = Phrases(self.language, "prompts"), criterion.description or criterion.name
        if criterion.weight < 0:
            wording = say("fault", text=wording)
        if criterion.scope == "conversation":
            wording = say("whole_conversation", text=wording)
        return criterion.model_copy(update={"description": wording})

    def prompt(self) -> str:
        return builtin_prompt("rubric", self.language)

    def variables(self) -> dict[str, object]:
        rubric_variables = {
            "rubric_description": self.rubric.description,
            "shown_columns": self._columns,
            "rubric": self.rubric,
        }
        return super().variables() | rubric_variables

    def split(self, case: Case) -> list[Case]:
        """Splits a case into the judge's calls and the checks.

        One call marks a whole rubric, but token probabilities give only one mark a call.
        """
        judged, checks = self._criteria(case.question, case.turn)
        groups = [judged] if self.settings.verdict == "text" else [(criterion,) for criterion in judged]
        criterion_columns = own_columns(case.question)
        shown = replace(
            case.question,
            fields={name: text for name, text in case.question.fields.items() if name not in criterion_columns},
        )
        if "context" in (self._columns or ()) and not set(PASSAGES[1:]).intersection(self._columns or ()):
            shown = replace(shown, fields=shown.fields | {"context": _column(shown, "context")})
        if (
            "context" in self._needs
            and not _column(shown, "context")
            and _DECLINES.search(case.sides[0][-1].visible_text)
        ):
            # Saying so is the right answer where nothing was retrieved, and the judge sees whether it says more.
            shown = replace(shown, fields=shown.fields | {"context": Phrases(self.language, "prompts")("no_passages")})
        parts = [*(replace(case, question=shown, criteria=group) for group in groups), replace(case, criteria=checks)]
        return [part for part in parts if part.criteria]

    def decide(self, case: Case) -> list[Mark | Failure] | None:
        lacking = [name for name in self._needs if not _column(case.question, name)]
        if lacking and not isinstance(case.criteria[0], Check):
            return [Failure(worded("answer_lacks_material", lacking=some_of(lacking)), code="cannot_check")] * len(
                case.criteria
            )
        say = Phrases(self.language, "checks")
        return [c.mark(case.sides[0], case.question, say) for c in case.criteria if isinstance(c, Check)] or None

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
