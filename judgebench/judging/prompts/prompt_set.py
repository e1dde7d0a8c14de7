"""Picks the template for each case: the user's or the benchmark's where one fits, else ours."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from judgebench.data.tables.reading import read_text
from judgebench.errors import InputError
from judgebench.judging.cases import Case
from judgebench.judging.identities import prompts_hash
from judgebench.judging.prompts.examples import read_examples, worked_examples
from judgebench.judging.prompts.other_tools import read_fastchat_prompts
from judgebench.judging.prompts.templates import JinjaTemplate, Quote, Template, material_in, unseen_columns
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import Note, Phrases, note, some_of, worded
from judgebench.models.markers import marker_escaper
from judgebench.records import SYSTEM, Answer, Judgment, Material, Message, Question, as_tagged
from judgebench.settings import Language

_PROBE = "\0system"


def _with_context(template: Template, case: Case, quote: Quote) -> tuple[Message, ...]:
    """Renders a case with its system message and fixed history ahead of the first question, in any template."""
    question = case.question
    context = question.context
    if question.system:
        probed = replace(
            question, fields=question.fields | {name: _PROBE for name in SYSTEM if question.fields.get(name)}
        )
        if any(_PROBE in message.content for message in template.render(replace(case, question=probed), str)):
            # The template shows it in a place of its own.
            context = question.history
    if context:
        opening = f"{as_tagged(context)}\n{case.sides[0][0].question}"
        case = replace(case, sides=tuple((replace(side[0], question=opening), *side[1:]) for side in case.sides))
    return template.render(case, quote)


class PromptSet:
    """A judge's mode, templates and examples, from which it builds the messages for each case."""

    def __init__(self, settings: JudgeSettings, language: Language, file: Path | None = None) -> None:
        self.settings, self.language, self.file = settings, language, file
        self.mode = mode = settings.mode_class(settings, language)
        self._say = Phrases(language, "prompts")
        self._pair = settings.compares
        self._writes_references = settings.writes_references
        self._needs_reference = mode.references == "required" or settings.references == "always"
        self._renamed = settings.rename_assistants
        options: dict[str, object] = {
            "verdict_only": settings.verdict == "logprobs",
            "explain_in": settings.explain_in or language,
            "name_a": "B" if self._renamed else "A",
            "name_b": "A" if self._renamed else "B",
            **mode.variables(),
        }
        self._builtin = JinjaTemplate(mode.prompt(), worded("prompt_of_mode", name=mode.name), options)
        self._from_file: Sequence[Template] = []
        if file is not None and (theirs := mode.templates(file)) is not None:
            self._from_file = theirs
        elif file is not None and file.suffix.lower() in (".jsonl", ".json"):
            self._from_file = read_fastchat_prompts(file, self._renamed) if mode.reads_fastchat else []
        elif file is not None:
            self._from_file = [JinjaTemplate(read_text(file), str(file), options)]
        self._own_examples = read_examples(Path(settings.examples).expanduser()) if settings.examples else []
        sources = [template.source for template in (*self._from_file, self._builtin)]
        self.hash = prompts_hash(sources, options, self._own_examples)
        self.name = file.name if file and self._from_file else "builtin"

    def with_settings(self, settings: JudgeSettings) -> "PromptSet":
        """Gives the prompts for other settings.

        A user's Jinja template asks for one kind of verdict, so it does not follow into another mode.
        """
        follows = settings.mode == self.settings.mode or (self.file is not None and self.file.suffix == ".jsonl")
        return PromptSet(settings, self.language, self.file if follows else None)

    @property
    def can_rename(self) -> bool:
        return self._template(1, False).can_rename and self._template(1, True).can_rename

    def check(self, questions: Sequence[Question]) -> None:
        """Checks the prompts before any call.

        It rejects unknown variables, and notes where the given file does not serve.
        """
        if self._renamed and not self.can_rename:
            raise InputError(worded("prompt_cannot_rename", name=self.name))
        columns = {name for question in questions for name in question.fields}
        self.mode.check(questions)
        shown = {example.question for example in self._own_examples}
        if seen := [question.id for question in questions if question.turns[0] in shown]:
            note("examples_are_judged", questions=some_of(seen))
        if misfits := [str(n) for n, example in enumerate(self._own_examples, 1) if not any(example.worked(self.mode))]:
            raise InputError(worded("example_misfits", name=self.mode.name, misfits=some_of(misfits)))
        if self.settings.orders == "one":
            note("one_order")
        if self.settings.rubric and not self.mode.rubric:
            note("rubric_unused")
        if self.file and not self._from_file:
            note("prompts_unused", file=self.file.name, mode=self.mode.name)
        for template in (*self._from_file, self._builtin):
            if isinstance(template, JinjaTemplate):
                template.check_variables(columns)
        kinds = {
            (turn, self._needs_reference or question.reference(turn) is not None)
            for question in questions
            for turn in range(1, len(question.turns) + 1)
        }
        lacking = [kind for kind in sorted(kinds) if self._template(*kind) is self._builtin]
        if self._from_file and lacking:
            turns = [Note("turn_with_reference" if ref else "turn", {"turn": turn}) for turn, ref in lacking]
            note("no_pair_prompt" if self._pair else "no_grading_prompt", file=self.name, turns=turns)
        if not all(self._builtin.fits(pair=self._pair, turn=turn, reference=False) for turn, _ in lacking):
            raise InputError(
                worded("prompt_lacks_slots", name=self.mode.name, detail="answer_a" if self._pair else "answer")
            )
        if any(
            ref and not self._template(turn, ref).fits(pair=self._pair, turn=turn, reference=True)
            for turn, ref in kinds
        ):
            note("references_unseen", file=self.name if self._from_file else self.mode.name)
        shown_by = [self]
        if self.settings.checks_facts_first:
            shown_by.append(self.with_settings(self.settings.for_fact_checks()))
        if unseen := unseen_columns(
            questions, lambda question: [prompts._placeholder_prompts(question) for prompts in shown_by]
        ):
            note("columns_unseen", names=some_of(unseen, 20))

    def _placeholder_prompts(self, question: Question) -> list[tuple[Message, ...]]:
        """Renders the prompts of this question's turns, with a placeholder for each answer."""
        side = tuple(
            Answer(model="", question_id=question.id, turn=turn, question=wording, text="…")
            for turn, wording in enumerate(question.turns, 1)
        )
        cases = (Case(question, (side[: answer.turn],) * (2 if self._pair else 1)) for answer in side)
        return [
            _with_context(self._template(part.turn, self._needs_reference or part.reference is not None), part, str)
            for case in cases
            for part in self.mode.split(case)
        ]

    def messages(self, case: Case) -> tuple[Message, ...]:
        """Builds what the judge is sent: any system message, the worked examples, and then the case."""
        *system, asked = self._rendered(case)
        if self.settings.solve_first and not self._writes_references:
            asked = Message("user", f"{asked.content}\n\n{self._say('solve_first')}")
        user_examples = (
            message
            for example in self._own_examples
            for shown, reply in example.worked(self.mode, case)
            for message in (self._rendered(shown)[-1], Message("assistant", reply))
        )
        return (*system, *self._examples, *user_examples, asked)

    def material(self, case: Case) -> Material:
        """Finds which columns, references and history the judge is shown for this case."""
        template, rubric = self._template(case.turn, case.reference is not None), self.mode.rubric
        description = rubric.description if rubric else ""
        seen = material_in(case, lambda changed: _with_context(template, changed, str), description)
        history = [("history", as_tagged(case.question.history))] if case.question.history else []
        return replace(seen, columns=(*seen.columns, *history))

    @property
    def source(self) -> str | None:
        """Gives the text of the Jinja template in use. None for another tool's prompt."""
        template = self._template(1, False)
        return template.source if isinstance(template, JinjaTemplate) else None

    @cached_property
    def _examples(self) -> list[Message]:
        if not self.settings.few_shot:
            return []
        reasons_in = None if self.settings.verdict == "logprobs" else self.settings.explain_in or self.language
        return [
            message
            for case, reply in worked_examples(self.mode, reasons_in, self._renamed)
            for message in (self._rendered(case)[-1], Message("assistant", reply))
        ]

    def _rendered(self, case: Case) -> tuple[Message, ...]:
        template = self._template(case.turn, case.reference is not None)

        def render(quote: Quote) -> tuple[Message, ...]:
            *system, asked = _with_context(template, case, quote)
            if case.checks:
                asked = Message("user", f"{asked.content}\n\n{self._findings(case.checks, quote)}")
            return (*system, asked)

        skeleton = render(lambda text: text and "…")
        return render(marker_escaper("\n".join(message.content for message in skeleton)))

    def _findings(self, checks: Sequence[Judgment], quote: Quote) -> str:
        say, parts = self._say, []
        for name, check in zip("BA" if self._renamed else "AB", checks, strict=True):
            finding = say("check_sound") if check.passed else quote(check.reason or say("check_unsound"))
            parts.append(f"{say('check_heading', name=name)}\n{finding}")
        return "\n\n".join([*parts, say("check_closing")])

    def _template(self, turn: int, reference: bool) -> Template:
        for template in self._from_file:
            # A user's one template keeps its criteria on every question, even where a reference goes unused.
            optional = isinstance(template, JinjaTemplate) and not self._needs_reference
            if template.fits(pair=self._pair, turn=turn, reference=reference and not optional):
                return template
        return self._builtin
