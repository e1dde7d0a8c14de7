"""What the pipeline's steps hand on, and what the views show."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from judgebench.analysis.account import Scope
from judgebench.analysis.figures import Figure
from judgebench.analysis.races import EarlyStopState
from judgebench.analysis.ranking import Ranking, precedence, rankings
from judgebench.data.questions.case_book import CaseBook
from judgebench.messages import Phrases
from judgebench.records import Answer, CascadeCosts, Estimate, Estimates, Judgment, Question, RunInfo, Savings
from judgebench.report.charts.chart import Chart
from judgebench.settings import Language


@dataclass(frozen=True)
class Table:
    """Figures that a task has laid out itself, for the terminal and the report alike."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    # True if it goes beside the usual figures, and not in their place.
    supplement: bool = False
    # For each row, the colour of its last cell: `met`, `unmet` or any other word for neither.
    tones: Sequence[str] = ()
    # By row and column: the cells to stress as the best, and those that name a file in the run's folder.
    best: frozenset[tuple[int, int]] = frozenset()
    links: frozenset[tuple[int, int]] = frozenset()
    # True if each row's last cell names a try, which the report links to.
    ends_in_a_try: bool = False
    # True if the terminal has said all this already, and shows it only with `verbose`.
    is_repetition: bool = False


@dataclass(frozen=True)
class Example:
    """Holds a case worth reading, as labelled texts. Examples with the same `group` are shown together."""

    group: str
    title: str
    texts: Sequence[tuple[str, str]]
    # Further texts side by side, each column from the top down.
    columns: Sequence[Sequence[tuple[str, str]]] = ()
    # What a reader may filter by.
    tags: Sequence[str] = ()
    # For a case that a gate rests on: each badge's colour, as in a table's `tones`, and its text.
    badges: Sequence[tuple[str, str]] = ()

    @property
    def all_texts(self) -> list[tuple[str, str]]:
        return [*self.texts, *(text for column in self.columns for text in column)]


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Holds what was asked, answered and judged."""

    language: Language = "en"
    benchmark: str | None = None
    # The run's own model and judge, if it has one of each, and the model that the others played.
    model: str | None = None
    rater: str | None = None
    mode: str | None = None
    baseline: str | None = None
    questions: Sequence[Question] = ()
    answers: Sequence[Answer] = ()
    judgments: Sequence[Judgment] = ()
    # Verdicts on answers that an audit made up, which say nothing about any model.
    probe_judgments: Sequence[Judgment] = ()
    cascade: CascadeCosts | None = None
    savings: Savings | None = None
    scope: Scope = field(default_factory=Scope)
    # The sheet that export=workbook marks.
    case_book: CaseBook | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Measured(Evidence):
    """Holds the evidence with its estimates."""

    estimates: Estimates = field(default_factory=Estimates)
    # The one estimate that stands for the run.
    headline: Estimate | None = None
    # A benchmark's own, which lead.
    own_figures: Sequence[Figure] = ()
    # If the verdicts were given in rounds.
    contest: EarlyStopState | None = field(default=None, repr=False)

    def find(self, figure: Figure | str, *breakdowns: str, **by: str | int) -> list[Estimate]:
        return self.estimates.find(figure, *breakdowns, **by)

    def by_precedence(self, estimates: Iterable[Estimate]) -> list[Estimate]:
        """Puts the run's own judge first, then a jury or a cascade. Otherwise the order is kept."""
        return sorted(estimates, key=lambda estimate: precedence(estimate.by.get("rater"), self.rater))

    def rankings(self) -> list[Ranking]:
        return rankings(self.estimates, self.own_figures, self.rater)


ChartMaker = Callable[["RunResult", Phrases], Chart | None]


@dataclass(frozen=True, kw_only=True)
class Section:
    """Holds a task's own part of the report."""

    # Findings, in place of those about the leading models.
    lead: Sequence[str] = ()
    tables: Sequence[Table] = ()
    examples: Sequence[Example] = ()
    # By a group of examples, the rates that stand beside its name as bars.
    bars: Mapping[str, Sequence[Estimate]] = field(default_factory=dict)
    charts: Mapping[str, ChartMaker] = field(default_factory=dict)
    # Further text files for the run folder, by name.
    files: Mapping[str, str] = field(default_factory=dict)
    # Further keys for the `run` object of summary.json, and for MLflow.
    details: Mapping[str, object] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    metrics: Mapping[str, float | None] = field(default_factory=dict)
    # For MLflow: each is a list of (step, value).
    curves: Mapping[str, Sequence[tuple[int, float]]] = field(default_factory=dict)
    # What to run next, where a task leads on to another.
    next_command: str | None = None


@dataclass(frozen=True, kw_only=True)
class RunResult(Measured, Section):
    """Holds everything that a run found."""

    info: RunInfo = field(default_factory=RunInfo)
    # A gate's rulings, which come before any finding.
    opening: Sequence[str] = ()
    notes: Sequence[str] = ()
