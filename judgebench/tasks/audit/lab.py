"""Defines the `audit.*` keys, the Lab that the probes work with, and the Findings that they hand back."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, PositiveInt

from judgebench.analysis.estimator import Estimator
from judgebench.analysis.raters import Rater, raters_of
from judgebench.config.presets import model_preset
from judgebench.data.tables.reading import FileSettings
from judgebench.identity import content_hash
from judgebench.judging.cases import Case, pair_cases, pairings, sampled, single_cases, voted_on
from judgebench.judging.panels import Panel
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.messages import Phrases, note
from judgebench.models.caller import Caller
from judgebench.models.client import Client
from judgebench.models.settings import LiveModel, live_model
from judgebench.records import HUMAN, Answer, Estimate, Judgment, Question
from judgebench.report.result import Example
from judgebench.settings import Language, Settings

Probe = Literal["position", "verbosity", "self_enhancement", "math", "factual", "language", "null", "stability"]
MOST_EXAMPLES = 3


def _as_list(value: object) -> object:
    """Makes a list of names from one name or several.

    YAML reads the probe called null as None, so that is turned back.
    """
    names = value if isinstance(value, list | tuple) else [value]
    return list(dict.fromkeys("null" if name is None else name for name in names))


def _parse_rewriter_setting(value: object) -> object:
    return value if value == "judge" else live_model(model_preset(value))


class AuditSettings(Settings):
    probes: Annotated[tuple[Probe, ...], BeforeValidator(_as_list), Field(min_length=1)] = get_args(Probe)
    # The most items for each probe. `limit` lowers it too.
    items: PositiveInt = 100
    # "model": two samples of model=. By default that holds when model= is given, and else the released answers serve.
    answers_from: Literal["auto", "model"] = "auto"
    own_models: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    # Rewords the lists of the verbosity probe. Without one they are repeated as they are.
    rewriter: Annotated[Literal["judge"] | LiveModel | None, BeforeValidator(_parse_rewriter_setting)] = None
    repeats: int = Field(default=3, ge=2)
    math_pairs: Path | None = None
    factual_pairs: Path | None = None
    # Of the shipped pairs. It follows the questions, so that a sweep over `language` varies only the instructions.
    pairs_language: Language | None = None


class MissingInputError(Exception):
    """A probe cannot run. The message is the key of the phrase that says why."""


# The sides of a pair that a probe makes up. "bad" sorts first, so in a vote it is `model`.
BAD, GOOD = "bad", "good"


@dataclass(frozen=True)
class Check:
    """A line of the report card. Only those with a tolerance bear on the verdict."""

    measure: str
    estimate: Estimate
    tolerance: float | None = None
    paper: str = ""


@dataclass
class Findings:
    """What one probe found."""

    checks: list[Check] = field(default_factory=list)
    # Breakdowns, beyond the checks' own estimates.
    estimates: list[Estimate] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    # Keys of the phrases that say which part could not run.
    lacking: list[str] = field(default_factory=list)

    def check(
        self, measure: str, estimates: Iterable[Estimate], tolerance: float | None = None, paper: str = ""
    ) -> None:
        """Records a probe's estimates, and adds a check on the first, which is the overall one.

        There are no estimates if every call failed.
        """
        measured = list(estimates)
        self.estimates += measured
        if measured:
            self.checks.append(Check(measure, measured[0], tolerance, paper))
        elif tolerance is not None:
            self.lacking.append("no_verdicts")


@dataclass(kw_only=True)
class Lab:
    """What every probe works with: the answers, the recorded verdicts, and any live judge."""

    settings: AuditSettings
    items: int
    language: Language
    files: FileSettings
    say: Phrases
    estimator: Estimator
    questions: Sequence[Question]
    answers: Sequence[Answer]
    # People's votes and recorded judges' verdicts.
    recorded: Sequence[Judgment]
    caller: Caller
    # None when the audit is of recorded verdicts.
    panel: Panel | None = None
    # The user's own grading mode, for the probe that grades. None is judge=single.
    grading: PromptSet | None = None
    rewriter: Client | None = None
    # What limits the verdict, to be said beside it.
    caveats: list[str] = field(default_factory=list)
    real_judgments: dict[tuple[object, ...], Judgment] = field(default_factory=dict)
    probe_judgments: list[Judgment] = field(default_factory=list)
    _said_identical: bool = False

    @cached_property
    def recorded_raters(self) -> list[Rater]:
        return raters_of(self.recorded)

    @property
    def people(self) -> Rater | None:
        return next((rater for rater in self.recorded_raters if rater.name == HUMAN and rater.votes), None)

    def live_panel(self) -> Panel:
        if self.panel is None:
            raise MissingInputError("needs_a_live_judge")
        return self.panel

    @property
    def reads_prompts(self) -> bool:
        """Whether the judge reads a prompt.

        False for a reward model, which has no order of answers, no instructions and no sampling.
        """
        return self.panel is None or self.panel.reads_prompts

    def ask(self, cases: Sequence[Case], **options: Any) -> Rater:
        """Gets the live judge's verdicts on a probe's cases, with some of its options changed."""
        return self._ask(self.live_panel().with_options(**options), cases)

    def grade(self, cases: Sequence[Case], repeats: int) -> Rater:
        if self.grading is None:
            return self.ask(cases, mode="single", repeats=repeats)
        return self._ask(self.live_panel().using(self.grading).with_options(repeats=repeats), cases)

    def _ask(self, panel: Panel, cases: Sequence[Case]) -> Rater:
        rows = panel.rate_all(cases, self.caller)
        self.probe_judgments += rows
        return Rater(
            panel.name,
            panel.mode.name,
            [row for row in rows if (row.rater, row.mode) == (panel.name, panel.mode.name)],
        )

    def real_pairs(self, involving: Collection[str] = ()) -> list[Case]:
        """Draws a sample of the comparisons between real answers, from those that people voted on if there are any."""
        pairs = pairings(
            list(dict.fromkeys(answer.model for answer in self.answers)), self.live_panel().settings.against
        )
        cases = pair_cases(
            self.questions, self.answers, [pair for pair in pairs if not involving or {*pair} & {*involving}]
        )
        cases = [case for case in cases if not case.failed_answer]
        if not cases:
            raise MissingInputError("needs_two_models")
        # Any judge ties these, which would hide its bias.
        differing = [case for case in cases if len({side[-1].visible_text.strip() for side in case.sides}) > 1]
        if not differing:
            raise MissingInputError("needs_different_answers")
        if len(differing) < len(cases) and not involving and not self._said_identical:
            self._said_identical = True
            note("identical_pairs", count=(len(cases) - len(differing)) // 2)
        cases = differing
        return sampled(voted_on(cases, self.recorded) or cases, self.items, self.estimator.seed)

    def real_verdicts(self, subject: Rater, involving: Collection[str] = ()) -> Rater:
        """Has the live judge rate a sample of real pairs.

        With no live judge, it gives the subject's recorded verdicts.
        """
        if self.panel is None:
            return subject
        rows = self.panel.rate_all(self.real_pairs(involving), self.caller)
        self.real_judgments |= {(r.rater, r.question_id, r.turn, r.model, r.opponent, r.repeat): r for r in rows}
        return Rater(
            subject.name, subject.mode, [row for row in rows if (row.rater, row.mode) == (subject.name, subject.mode)]
        )

    def real_answers(self) -> list[Case]:
        """Lists every answer that is neither failed nor blank, in a seeded order."""
        cases = [
            c
            for c in single_cases(self.questions, self.answers)
            if not c.failed_answer and c.sides[0][-1].visible_text.strip()
        ]
        if not cases:
            raise MissingInputError("needs_answers")
        return sorted(
            cases, key=lambda c: content_hash([self.estimator.seed, c.question.id, c.turn, c.sides[0][-1].model])
        )

    def one_for_each_question(self, cases: Sequence[Case]) -> list[Case]:
        """Keeps the first case of each question, for at most `items` questions."""
        first: dict[str, Case] = {}
        for case in cases:
            first.setdefault(case.question.id, case)
        return list(first.values())[: self.items]

    def example(self, probe: str, rows: Sequence[Judgment], cases: Sequence[Case] = ()) -> Example:
        """Lays out one comparison to read: the question, the answers that are at hand, and the judge's reasons."""
        row = rows[0]
        answers = [side[-1] for case in cases for side in case.sides] or self.answers
        key = (row.question_id, row.turn)
        shown = {a.model: a for a in answers if (a.question_id, a.turn) == key and a.model in (row.model, row.opponent)}
        texts = [(self.say("question"), answer.question) for answer in list(shown.values())[:1]]
        texts += [(self._side(model), answer.visible_text) for model, answer in shown.items()]
        texts += [(self.say("shown_first", model=self._side(j.model)), j.reply or j.error or "") for j in rows]
        title = f"{row.question_id}: {self._side(row.model)} / {self._side(row.opponent)}"
        return Example(self.say(f"probe_{probe}"), title, texts)

    def _side(self, model: str | None) -> str:
        return self.say(f"probe_{model}") if model in (GOOD, BAD) else str(model)
