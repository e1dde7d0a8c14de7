"""Each rater's leaderboard, and the figures behind its charts."""

from dataclasses import dataclass

from judgebench.messages import Phrases
from judgebench.records import HUMAN, Estimate
from judgebench.report.page.scales import Axis, axis_for
from judgebench.report.result import RunResult

# The leaderboard's columns, as (name, variant). The first that a rater has is the one that ranks and is drawn.
STANDINGS: tuple[tuple[str, str | None], ...] = (
    ("score", None),
    ("calibrated_score", None),
    ("pass_rate", None),
    ("pass_rate", "weighted"),
    ("pass_rate", "must_pass"),
    ("calibrated_pass_rate", None),
    ("rating", None),
    ("rating", "length_controlled"),
    ("win_rate", None),
    ("win_rate", "length_controlled"),
    ("calibrated_win_rate", None),
    ("average_win_rate", None),
)
# Between two models, a rating only restates the win rate.
_NEEDS_THREE_MODELS = {"rating", "average_win_rate"}

ByModel = dict[str, Estimate]


@dataclass(frozen=True)
class Column:
    name: str
    title: str
    cells: ByModel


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

    @property
    def lead(self) -> Column:
        return self.columns[0]

    def parts(self, result: RunResult, field: str, *names: str) -> dict[str, ByModel]:
        """For each value of `field`, the models' figures under the first of `names` that is broken down by it."""
        parts: dict[str, ByModel] = {}
        for name in names or [column.name for column in self.columns]:
            for estimate in result.find(name, field, rater=self.rater, mode=self.mode):
                parts.setdefault(str(estimate.by[field]), {})[str(estimate.by["model"])] = estimate
            if parts:
                break
        return parts


def boards(result: RunResult, say: Phrases) -> list[Board]:
    """The run's own judge comes first, then people."""
    names = {name for name, _ in STANDINGS}
    raters = dict.fromkeys((str(e.by["rater"]), str(e.by["mode"])) for e in result.estimates if e.name in names)
    ordered = sorted(raters, key=lambda key: (key[0] != result.rater, key[0] != HUMAN))
    return [board for rater, mode in ordered if (board := _board(result, rater, mode, say))]


def _board(result: RunResult, rater: str, mode: str, say: Phrases) -> Board | None:
    def by_model(name: str, variant: str | None = None) -> ByModel:
        found = result.find(name, rater=rater, mode=mode, **({"variant": variant} if variant else {}))
        return {str(estimate.by["model"]): estimate for estimate in found}

    columns = []
    for name, variant in STANDINGS:
        cells = by_model(name, variant)
        if len(cells) >= (3 if name in _NEEDS_THREE_MODELS else 1):
            title = say("qualified", name=say.term(name), detail=say.term(variant)) if variant else say.term(name)
            columns.append(Column(name, title, cells))
    if not columns:
        return None
    lead = columns[0].cells
    unranked = sorted({model for column in columns for model in column.cells} - lead.keys())
    models = sorted(lead, key=lambda model: (-lead[model].value, model)) + unranked
    # The range of ranks comes from the ratings, and could contradict an order by anything else.
    ranks = by_model("rank") if columns[0].name == "rating" else {}
    return Board(rater, mode, say.rater(rater, mode), models, columns, axis_for(list(lead.values())), ranks)
