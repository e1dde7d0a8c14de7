"""Each rater's leaderboard, and the figures behind its charts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from judgebench.analysis.figures import (
    AVERAGE_WIN_RATE,
    CASE_PASS_RATE,
    DIFFERENCE,
    PASS_RATE,
    RANK,
    RATING,
    REWARD,
    SCORE,
    WIN_RATE,
    Figure,
)
from judgebench.analysis.ranking import comparable, precedence
from judgebench.messages import Phrases
from judgebench.records import HUMAN, Estimate
from judgebench.report.charts.canvas import Axis, axis_for
from judgebench.report.result import RunResult

# The leaderboard's columns, as (figure, variant). The first that a rater has is the one that ranks and is drawn.
STANDINGS: tuple[tuple[Figure, str | None], ...] = (
    (SCORE, None),
    (SCORE.calibrated, None),
    (REWARD, None),
    (CASE_PASS_RATE, None),
    (CASE_PASS_RATE.calibrated, None),
    *((PASS_RATE, variant) for variant in (None, "weighted", "must_pass")),
    (PASS_RATE.calibrated, None),
    *((figure, variant) for figure in (RATING, WIN_RATE) for variant in (None, "length_controlled")),
    (WIN_RATE.calibrated, None),
    (AVERAGE_WIN_RATE, None),
)
# Between two models, a rating only restates the win rate.
_NEEDS_THREE_MODELS = {RATING, AVERAGE_WIN_RATE}

ByModel = dict[str, Estimate]


@dataclass(frozen=True)
class Column:
    figure: Figure
    title: str
    cells: ByModel
    variant: str | None = None


@dataclass(frozen=True)
class Board:
    rater: str
    mode: str
    title: str
    # Best first.
    models: list[str]
    columns: list[Column]
    axis: Axis
    ranks: ByModel
    # After an early stop that gave models different questions: each one's difference from the leader.
    behind: Column | None = None
    # Whether an early stop left any of the figures incomparable, so that it is not shown.
    hides_figures: bool = False

    @property
    def lead(self) -> Column:
        return self.columns[0]

    def parts(self, result: RunResult, field: str, *figures: Figure) -> dict[str, ByModel]:
        """Breaks the models' figures down by `field`, using the first of `figures` that has such a breakdown."""
        parts: dict[str, ByModel] = {}
        for figure in figures or [column.figure for column in self.columns]:
            for estimate in comparable(result.find(figure, field, rater=self.rater, mode=self.mode)):
                parts.setdefault(str(estimate.by[field]), {})[str(estimate.by["model"])] = estimate
            if parts:
                break
        return parts


def boards(result: RunResult, say: Phrases) -> list[Board]:
    """Builds a leaderboard for each rater and mode.

    The run's own judge comes first, then people, then a jury before its members.
    """
    names = {figure.name for figure, _ in STANDINGS}
    raters = dict.fromkeys((str(e.by["rater"]), str(e.by["mode"])) for e in result.estimates if e.name in names)
    ordered = sorted(raters, key=lambda key: (key[0] != result.rater, key[0] != HUMAN, precedence(key[0], None)))
    return [board for rater, mode in ordered if (board := _board(result, rater, mode, say))]


def _board(result: RunResult, rater: str, mode: str, say: Phrases) -> Board | None:
    def by_model(figure: Figure, variant: str | None = None) -> ByModel:
        estimates = result.find(figure, rater=rater, mode=mode, **({"variant": variant} if variant else {}))
        return {str(estimate.by["model"]): estimate for estimate in estimates if "model" in estimate.by}

    columns = []
    for figure, variant in (*((of_benchmark, None) for of_benchmark in result.own_figures), *STANDINGS):
        cells = by_model(figure, variant)
        if len(cells) >= (3 if figure in _NEEDS_THREE_MODELS else 1):
            title = figure.title(say.language)
            title = say("qualified", name=title, detail=say.term(variant)) if variant else title
            columns.append(Column(figure, title, cells, variant))
    if not columns:
        return None
    lead = columns[0].cells
    unranked = sorted({model for column in columns for model in column.cells} - lead.keys())
    models = [str(e.by["model"]) for e in columns[0].figure.best_first(map(lead.__getitem__, sorted(lead)))] + unranked
    # The range of ranks comes from the comparisons of one figure, and could contradict an order by another.
    ranks = by_model(RANK) if columns[0].figure in (RATING, SCORE, REWARD) or result.contest else {}
    shown = [replace(column, cells={m: e for m, e in column.cells.items() if e.is_comparable}) for column in columns]
    hides_figures = shown != columns
    shown = [column for column in shown if column.cells] or columns
    behind = behind_the_leader(result, [lead[model] for model in models if model in lead], say)
    shown[1:1] = filter(None, [behind])
    axis = axis_for(list(shown[0].cells.values()))
    return Board(rater, mode, say.rater(rater, mode), models, shown, axis, ranks, behind, hides_figures)


def behind_the_leader(result: RunResult, ranked: Sequence[Estimate], say: Phrases) -> Column | None:
    """Gives each model's difference from the leader, if an early stop left their own figures incomparable."""
    if len(comparable(ranked)) == len(ranked):
        return None
    leader, of = ranked[0].by, WIN_RATE.name if ranked[0].name == RATING.name else ranked[0].name
    whose = {key: leader[key] for key in ("rater", "mode") if key in leader}
    cells = {str(e.by["model"]): e for e in result.find(DIFFERENCE, opponent=leader["model"], of=of, **whose)}
    return Column(DIFFERENCE, say("behind_leader", model=leader["model"]), cells)
