"""The charts, as SVG that serves both inline and as a file. Each is None where the run lacks the figures."""

import math
from dataclasses import replace

from markupsafe import Markup

from judgebench.analysis.figures import AGREEMENT, WIN_RATE, WIN_RATE_GAP, figure_of
from judgebench.messages import Phrases
from judgebench.records import HUMAN
from judgebench.report.page.boards import Board
from judgebench.report.page.scales import RATE_AXIS, axis_for, fitted
from judgebench.report.page.templates import fill
from judgebench.report.result import RunResult

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_RADAR_SPOKES = range(3, 17)
_RADAR_RADIUS = 128
_MOST_IN_HEAT_MAP = 16
_MOST_IN_IMAGE = 40
_FEWEST_POINTS = 3
_WINNING, _EVEN, _LOSING = (84, 160, 216), (246, 246, 244), (236, 142, 84)


def leaderboard(result: RunResult, board: Board) -> Markup:
    models = [model for model in board.models if model in board.lead.cells][:_MOST_IN_IMAGE]
    return fill("leaderboard.svg", result.language, board=board, models=models)


def radar(result: RunResult, board: Board) -> Markup | None:
    categories = board.parts(result, "category")
    if len(categories) not in _RADAR_SPOKES:
        return None
    figures = [estimate for cells in categories.values() for estimate in cells.values()]
    axis = axis_for(figures)
    angles = {name: 2 * math.pi * index / len(categories) for index, name in enumerate(sorted(categories))}

    def point(category: str, share: float) -> tuple[float, float]:
        reach = _RADAR_RADIUS * share
        return round(reach * math.sin(angles[category]), 1), round(-reach * math.cos(angles[category]), 1)

    shapes = []
    for model, colour in zip(board.models, _COLOURS, strict=False):
        own = {name: categories[name][model] for name in angles if model in categories[name]}
        corners = {name: point(name, axis.share(estimate.value)) for name, estimate in own.items()}
        # A category with no figure leaves a gap in the outline; it is not a zero.
        neighbours = zip(angles, [*angles][1:] + [*angles][:1], strict=True)
        edges = [(corners[one], corners[other]) for one, other in neighbours if one in own and other in own]
        shapes.append({"model": model, "colour": colour, "figures": own, "corners": corners, "edges": edges})
    return fill(
        "radar.svg",
        result.language,
        board=board,
        name=figure_of(figures[0]).title(result.language),
        shapes=shapes,
        rings=[(axis.label(tick), [point(name, axis.share(tick)) for name in angles]) for tick in axis.ticks[1:]],
        spokes=[(name, point(name, 1), point(name, 1.1)) for name in angles],
    )


def _shade(win_rate: float) -> str:
    end, strength = _WINNING if win_rate > 0.5 else _LOSING, abs(win_rate - 0.5) * 2
    return "#" + "".join(f"{round(even + (full - even) * strength):02x}" for even, full in zip(_EVEN, end, strict=True))


def heat_map(result: RunResult, board: Board) -> Markup | None:
    against = board.parts(result, "opponent", WIN_RATE)
    models = [model for model in board.models if model in against][:_MOST_IN_HEAT_MAP]
    if len(models) < 3:
        return None
    return fill("heat_map.svg", result.language, board=board, models=models, against=against, shade=_shade)


def agreement_by_gap(result: RunResult, say: Phrases) -> Markup | None:
    gaps = {
        frozenset((gap.by["model"], gap.by["opponent"])): abs(gap.value)
        for gap in result.find(WIN_RATE_GAP, "opponent", rater=HUMAN)
    }
    series: dict[str, list] = {}
    for estimate in result.find(AGREEMENT, "opponent", other=HUMAN):
        gap = gaps.get(frozenset((estimate.by["model"], estimate.by["opponent"])))
        if gap is not None and estimate.by["rater"] != HUMAN:
            series.setdefault(say.rater(estimate.by["rater"], estimate.by["mode"]), []).append((gap, estimate))
    drawn = [(*named, colour) for named, colour in zip(series.items(), _COLOURS, strict=False)]
    if max((len(points) for _, points, _ in drawn), default=0) < _FEWEST_POINTS:
        return None
    lowest = min(e.value if e.low is None else e.low for _, points, _ in drawn for _, e in points)
    up = fitted([min(lowest, 0.5), 1.0], percent=True, least_span=0.1)
    across = replace(RATE_AXIS, ticks=RATE_AXIS.ticks[: max(math.ceil(max(gaps.values()) * 4), 1) + 1])
    return fill("scatter.svg", result.language, series=drawn, across=across, up=up)
