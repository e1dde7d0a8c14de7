"""Picks the template for each case: the user's or the benchmark's where one fits, else ours."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from judgebench.data.tables.reading import read_text
from judgebench.data.tables.rows import column_name
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.judging import additions
from judgebench.judging.cases import Case
from judgebench.judging.examples import worked_examples
from judgebench.judging.fastchat_prompts import read_fastchat_prompts
from judgebench.judging.forms import FORMS
from judgebench.judging.markers import defuser
from judgebench.judging.rubric import load_rubric
from judgebench.judging.settings import JudgeSettings
from judgebench.judging.templates import JinjaTemplate, Quote, Template, builtin_template
from judgebench.messages import some_of
from judgebench.records import Message, Question
from judgebench.settings import Language

logger = logging.getLogger(__name__)


class PromptSet:
    def __init__(self, settings: JudgeSettings, language: Language, file: Path | None = None) -> None:
        self.settings, self.language, self.file = settings, language, file
        self._pair = settings.mode == "pairwise"
        self._needs_reference = settings.mode == "reference" or settings.references == "always"
        self._renamed = settings.rename_assistants
        options: dict[str, object] = {
            "verdict_only": settings.verdict == "logprobs",
            "explain_in": settings.explain_in or language,
            "name_a": "B" if self._renamed else "A",
            "name_b": "A" if self._renamed else "B",
        }
        self.rubric = load_rubric(settings.rubric or "", language) if settings.mode == "rubric" else None
        if settings.rubric and not self.rubric:
            logger.warning("judge.rubric is used only with judge=rubric.")
        self._columns = (
            None if not self.rubric or self.rubric.context is None else [*map(column_name, self.rubric.context)]
        )
        if self.rubric:
            options |= {
                "rubric_description": self.rubric.description,
                "shown_columns": self._columns,
                "rubric": self.rubric,
            }
        self._builtin = builtin_template(FORMS[settings.mode].template, language, options)
        self._given: Sequence[Template] = []
        if file is not None and file.suffix.lower() in (".jsonl", ".json"):
            self._given = (
                read_fastchat_prompts(file, self._renamed) if settings.mode not in ("factcheck", "rubric") else []
            )
        elif file is not None:
            self._given = [JinjaTemplate(read_text(file), str(file), options)]
        self.hash = content_hash([[template.source for template in (*self._given, self._builtin)], options])
        self.name = file.name if file and self._given else "builtin"

    def with_settings(self, settings: JudgeSettings) -> "PromptSet":
        """A user's Jinja template asks for one kind of verdict, so it does not follow into another mode."""
        follows = settings.mode == self.settings.mode or (self.file is not None and self.file.suffix == ".jsonl")
        return PromptSet(settings, self.language, self.file if follows else None)

    @property
    def can_rename(self) -> bool:
        return all(template.can_rename for template in self._given if template.fits(pair=True, turn=1, reference=False))

    def check(self, questions: Sequence[Question]) -> None:
        """Before any call: rejects unknown variables, and says where the given file does not serve."""
        if self._renamed and not self.can_rename:
            raise InputError(
                f"{self.name} has no {{{{ name_a }}}} or 'Assistant A', so its assistants cannot be renamed."
            )
        columns = {name for question in questions for name in question.fields}
        if absent := set(self._columns or ()) - columns:
            raise InputError(f"The rubric needs a column named {some_of(sorted(absent))}, which the questions lack.")
        if self.rubric and self._columns is None and columns:
            logger.warning(
                "The judge sees the columns %s. To choose, list them as the rubric's context.", some_of(sorted(columns))
            )
        for template in self._given:
            if isinstance(template, JinjaTemplate):
                template.check_variables(columns)
        kinds = {
            (turn, self._needs_reference or question.reference(turn) is not None)
            for question in questions
            for turn in range(1, len(question.turns) + 1)
        }
        lacking = [kind for kind in sorted(kinds) if self._template(*kind) is self._builtin]
        if self._given and lacking:
            turns = some_of(f"turn {turn}{' with a reference' * reference}" for turn, reference in lacking)
            mode = "pairwise" if self._pair else "grading"
            logger.warning("%s has no %s prompt for %s, so the built-in one is used there.", self.name, mode, turns)
        if any(
            ref and not self._template(turn, ref).fits(pair=self._pair, turn=turn, reference=True)
            for turn, ref in kinds
        ):
            logger.warning("%s has no {{ reference }}, so the judge sees no references.", self.name)

    def messages(self, case: Case) -> tuple[Message, ...]:
        *system, asked = self._rendered(case)
        if self.settings.solve_first and not self.settings.writes_references:
            asked = Message("user", f"{asked.content}\n\n{additions.SOLVE_FIRST[self.language]}")
        return (*system, *self._examples, asked)

    @cached_property
    def _examples(self) -> list[Message]:
        if not self.settings.few_shot:
            return []
        reasons_in = None if self.settings.verdict == "logprobs" else self.settings.explain_in or self.language
        return [
            message
            for case, reply in worked_examples(FORMS[self.settings.mode], self.language, reasons_in, self._renamed)
            for message in (self._rendered(case)[-1], Message("assistant", reply))
        ]

    def _rendered(self, case: Case) -> tuple[Message, ...]:
        template = self._template(case.turn, case.reference is not None)

        def render(quote: Quote) -> tuple[Message, ...]:
            *system, asked = template.render(case, quote)
            if case.checks:
                findings = additions.findings(case.checks, "BA" if self._renamed else "AB", self.language, quote)
                asked = Message("user", f"{asked.content}\n\n{findings}")
            return (*system, asked)

        skeleton = render(lambda text: text and "…")
        return render(defuser("\n".join(message.content for message in skeleton)))

    def _template(self, turn: int, reference: bool) -> Template:
        for template in self._given:
            # A user's one template keeps its criteria on every question, even where a reference goes unused.
            optional = isinstance(template, JinjaTemplate) and not self._needs_reference
            if template.fits(pair=self._pair, turn=turn, reference=reference and not optional):
                return template
        return self._builtin
