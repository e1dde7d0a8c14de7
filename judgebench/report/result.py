"""Everything that a run found, as the views need it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import Figure, define
from judgebench.data.questions.case_book import CaseBook
from judgebench.records import Answer, Estimate, Judgment, Question
from judgebench.settings import Language

_BREAKDOWNS = {"turn", "category", "opponent", "criterion", "variant"}


@dataclass(frozen=True)
class Table:
    """Figures that a task has laid out itself, for the terminal and the report alike."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    supplement: bool = False
    # For each row, the colour of its last cell: `met`, `unmet` or any other word for neither.
    tones: Sequence[str] = ()


@dataclass(frozen=True)
class Example:
    """A case worth reading, as labelled texts. Examples with the same `group` are shown together."""

    group: str
    title: str
    texts: Sequence[tuple[str, str]]
    # Further texts side by side, each column from the top down.
    columns: Sequence[Sequence[tuple[str, str]]] = ()
    # What a reader may filter by.
    tags: Sequence[str] = ()

    @property
    def all_texts(self) -> list[tuple[str, str]]:
        return [*self.texts, *(text for column in self.columns for text in column)]


@dataclass(kw_only=True)
class RunResult:
    # The "run" object of summary.json.
    info: dict[str, Any] = field(default_factory=dict)
    language: Language = "en"
    benchmark: str | None = None
    # The run's own model and judge, which MLflow's metric keys leave out.
    model: str | None = None
    rater: str | None = None
    questions: Sequence[Question] = ()
    answers: Sequence[Answer] = ()
    judgments: Sequence[Judgment] = ()
    # Verdicts on answers that an audit made up, which say nothing about any model.
    probe_judgments: Sequence[Judgment] = ()
    estimates: list[Estimate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # A gate's rulings, which come before any finding.
    opening: list[str] = field(default_factory=list)
    # A task's own findings, in place of those about the leading models.
    lead: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    # A benchmark's own, which lead.
    own_figures: Sequence[Figure] = ()
    # Further text files for the run folder, by name.
    files: dict[str, str] = field(default_factory=dict)
    # What to run next, where a task leads on to another.
    next_command: str | None = None
    # The sheet that export=workbook marks.
    case_book: CaseBook | None = field(default=None, repr=False)
    _index: dict[tuple[str, frozenset[str]], list[Estimate]] = field(default_factory=dict, init=False, repr=False)
    _indexed: tuple[int, int] = field(default=(0, 0), init=False, repr=False)

    def use_figures(self, figures: Sequence[Figure]) -> None:
        define(figures)
        self.own_figures = figures

    def find(self, figure: Figure | str, *breakdowns: str, **by: str | int) -> list[Estimate]:
        """The estimates that match `by` and have just these breakdowns, besides those that `by` names."""
        name = figure if isinstance(figure, str) else figure.name
        wanted = _BREAKDOWNS & {*breakdowns, *by}
        if self._indexed != (id(self.estimates), len(self.estimates)):
            self._indexed = (id(self.estimates), len(self.estimates))
            self._index = grouped(self.estimates, lambda e: (e.name, frozenset(_BREAKDOWNS & e.by.keys())))
        return [e for e in self._index.get((name, frozenset(wanted)), ()) if by.items() <= e.by.items()]
