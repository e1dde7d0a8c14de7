"""A judge mode: the kind of verdict that it gives, what it asks, and how it reads the reply."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.judging.cases import Case
from judgebench.judging.prompts.templates import Template
from judgebench.judging.reading import matched_verdict
from judgebench.judging.rubric.files import Rubric
from judgebench.messages import Phrases, worded
from judgebench.models.interface import Reply, Request
from judgebench.records import (
    GRADE_SCALE,
    Answer,
    Failure,
    Grade,
    Kind,
    Mark,
    Preference,
    Question,
    Verdict,
    without_thinking,
)
from judgebench.records.pooling import certainty_of
from judgebench.settings import Settings

if TYPE_CHECKING:
    from judgebench.judging.settings import JudgeSettings

# For a case with several criteria, one entry for each. None is unreadable.
Reading = Verdict | Sequence[Verdict | None] | None


def likeliest(chances: Mapping[str, float]) -> str:
    return max(chances, key=chances.__getitem__)


class JudgeMode(ABC):
    """The base class of judge modes. A subclass sets `kind`, and writes `prompt` and `read`."""

    kind: ClassVar[Kind]
    # In results. By default the class's, in snake case.
    name: ClassVar[str]
    # The keys of `judge.options`.
    Options: ClassVar[type[Settings]] = Settings
    # Under judge.references=auto: those of some categories, any that exist, or one for every question.
    references: ClassVar[Literal["by_category", "any", "required"]] = "by_category"
    # The criteria that it marks, if it has any.
    rubric: Rubric | None = None
    usual_scale: ClassVar[tuple[float, float]] = GRADE_SCALE
    # What `judge.verdict=logprobs` weighs, and the phrase that comes before one.
    symbols: tuple[str, ...] = ()
    lead: ClassVar[str] = "verdict_lead"
    # A reply that was cut off counts only if it ends with this text: a verdict in its middle may be a first thought.
    ending: ClassVar[str] = "]]"
    # Which of examples.yaml suit its prompt, and whether FastChat's prompts ask for what it reads.
    examples: ClassVar[str | None] = None
    reads_fastchat: ClassVar[bool] = False
    # Whether it marks a case's checklist and expected results.
    marks_points: ClassVar[bool] = False
    # Whether it asks only which answer is better or how good one is, so that a reward model can stand in.
    takes_rewards: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        declared = vars(cls)
        cls.name = declared.get("name") or re.sub(r"(?<=[a-z])(?=[A-Z])", "_", cls.__name__).lower()
        if "prompt" in declared:
            # What suited the parent's prompt must not replace or precede this one.
            cls.examples, cls.reads_fastchat = declared.get("examples"), declared.get("reads_fastchat", False)
            cls.takes_rewards = declared.get("takes_rewards", False)

    def __init__(self, settings: "JudgeSettings", language: str) -> None:
        self.settings, self.language = settings, language
        self.scale: tuple[float, float] = settings.scale or self.usual_scale
        self.options: Any = self.Options(**settings.options)

    def check(self, questions: Sequence[Question]) -> None:  # noqa: B027 (optional)
        """Raises InputError, before any call, if the mode cannot judge these questions."""

    @abstractmethod
    def prompt(self) -> str:
        """Gives the prompt as a Jinja template."""

    def variables(self) -> dict[str, object]:
        """Gives the template's variables, beside those of the case."""
        return self.options.model_dump()

    def templates(self, file: Path) -> Sequence[Template] | None:
        """Reads a prompt file in another tool's layout. None leaves the file to be read as FastChat's, or as Jinja."""
        return None

    def shows(self, case: Case) -> bool:
        """Whether this is the order to ask under judge.orders=one. It goes by the question, so that runs pair up."""
        return case.reversed == bool(int(content_hash([case.question.turns, case.turn]), 16) % 2)

    def split(self, case: Case) -> list[Case]:
        """Splits a case into parts, one for each call."""
        return [case]

    @property
    def reads_latency(self) -> bool:
        return False

    def check_tools(self, questions: Sequence[Question], answers: Sequence[Answer]) -> None:  # noqa: B027
        """Raises InputError if it names a tool that the logs show not to exist."""

    @property
    def reads_steps(self) -> bool:
        return False

    @property
    def expected_columns(self) -> list[str]:
        """Gives the columns whose cells it takes for what is expected."""
        return []

    def calls_judge(self, questions: Sequence[Question]) -> bool:
        return True

    def decide(self, case: Case) -> Sequence[Verdict | Failure] | None:
        """Gives the verdicts on a part of `split` that needs no judge, or None if it needs one."""
        return None

    def request(self, plain: Request, case: Case | None) -> Request:
        """Adds to a request what this mode needs.

        With no case, the request only tries whether the model can serve the mode.
        """
        if self.settings.verdict == "text":
            return plain
        return replace(plain, symbols=self.symbols, symbol_lead=Phrases(self.language, "prompts")(self.lead))

    @abstractmethod
    def read(self, reply: str, case: Case) -> Reading:
        """Reads the verdict from a reply, whose reasoning has been removed. None means unreadable."""

    def weigh(self, chances: Mapping[str, float], case: Case) -> Reading:
        """Gives the verdict from each symbol's probability."""
        return self.read(f"[[{likeliest(chances)}]]", case)

    def write(self, verdicts: Sequence[Verdict], case: Case) -> str | None:
        """Writes a reply that reads as these verdicts, for a worked example. None if there is no such reply."""
        lead = Phrases(self.language, "prompts")(self.lead)
        replies = (reply for symbol in self.symbols for reply in (f"{lead}{symbol}]]", symbol))
        return next((reply for reply in replies if [self.read(reply, case)] == list(verdicts)), None)

    def verdicts(self, reply: Reply, case: Case) -> Sequence[Verdict | None]:
        """Reads a reply into one verdict for each criterion, from its probabilities or its text."""
        reading: Reading = None
        if reply.symbol_probabilities:
            reading = self.weigh(reply.symbol_probabilities, case)
            if isinstance(reading, Grade | Mark):
                reading = replace(reading, certainty=certainty_of(reply.symbol_probabilities))
        elif pattern := self.settings.verdict_pattern:
            if symbol := matched_verdict(pattern, without_thinking(reply.text), at_end=reply.truncated):
                reading = self.read(f"[[{symbol}]]", case) or self.read(symbol, case)
        elif not reply.truncated or reply.text.rstrip().endswith(self.ending):
            reading = self.read(without_thinking(reply.text), case)
        verdicts = reading if isinstance(reading, list | tuple) else [reading] * (len(case.criteria) or 1)
        return [self._checked(verdict) for verdict in verdicts]

    def _checked(self, verdict: Any) -> Verdict | None:
        if verdict is not None and getattr(verdict, "kind", None) != self.kind:
            raise InputError(worded("mode_read_other_kind", name=self.name, kind=self.kind, verdict=verdict))
        if isinstance(verdict, Preference) and verdict.winner not in ("model", "opponent", "tie"):
            raise InputError(worded("mode_read_other_winner", name=self.name, verdict=verdict))
        return None if isinstance(verdict, Grade) and not self.scale[0] <= verdict.score <= self.scale[1] else verdict
