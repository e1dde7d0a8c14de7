"""Draws the charts of a run. A function gives None where the run lacks the figures for its chart."""

import math
import re
from dataclasses import replace

from judgebench.analysis.figures import AGREEMENT, WIN_RATE, WIN_RATE_GAP, figure_of, unit_of
from judgebench.analysis.ranking import training_runs
from judgebench.messages import Phrases
from judgebench.records import HUMAN, Estimate
from judgebench.report.boards import Board, boards
from judgebench.report.charts.canvas import (
    COLOURS,
    DASHED,
    GRID,
    QUIET,
    RATE_AXIS,
    WIDTH,
    Canvas,
    around,
    axis_for,
    fitted,
    label_width,
    scale,
    series_style,
)
from judgebench.report.charts.chart import Chart
from judgebench.report.result import RunResult
from judgebench.report.text.characters import clipped

_FEWEST_POINTS = 3
_RADAR_SPOKES = range(3, 17)
_MOST_IN_RADAR, _MOST_IN_HEAT_MAP, _MOST_IN_LEADERBOARD = 6, 16, 40
_ROOM_FOR_COUNT = 42
_LOSING_TO_WINNING = ("#ec8e54", "#f6f6f4", "#54a0d8")


def agreement_by_gap(result: RunResult, say: Phrases) -> Chart | None:
    """Plots the judges' agreement with people against how far apart people put each pair of models."""
    gaps = {
        frozenset((gap.by["model"], gap.by["opponent"])): abs(gap.value)
        for gap in result.find(WIN_RATE_GAP, "opponent", rater=HUMAN)
    }
    series: dict[str, list[tuple[float, Estimate]]] = {}
    for estimate in result.find(AGREEMENT, "opponent", other=HUMAN):
        gap = gaps.get(frozenset((estimate.by["model"], estimate.by["opponent"])))
        if gap is not None and estimate.by["rater"] != HUMAN:
            series.setdefault(say.rater(estimate.by["rater"], estimate.by["mode"]), []).append((gap, estimate))
    drawn = dict(list(series.items())[: len(COLOURS)])
    if max(map(len, drawn.values()), default=0) < _FEWEST_POINTS:
        return None

    def draw(canvas: Canvas) -> None:
        axes = canvas.axes(230, left=56, above=18, below=48)
        for index, points in enumerate(drawn.values()):
            for gap, e in points:
                name = say("versus", model=e.by["model"], opponent=e.by["opponent"])
                canvas.point(axes, e, gap, name, index, upright=True)
        lowest = min(e.value if e.low is None else e.low for points in drawn.values() for _, e in points)
        scale(axes, "y", fitted([min(lowest, 0.5), 1.0], percent=True, least_span=0.1))
        scale(axes, "x", replace(RATE_AXIS, ticks=RATE_AXIS.ticks[: max(math.ceil(max(gaps.values()) * 4), 1) + 1]))
        axes.set_xlabel(say("gap"))
        canvas.legend([(name, series_style(index)) for index, name in enumerate(drawn)])

    return Chart(say("agreement_by_gap"), say("agreement_by_gap_detail"), say, draw)


def _subtitle(board: Board, shown: int, say: Phrases) -> str:
    top = f" · {say('top', shown=shown, total=len(board.models))}" if shown < len(board.models) else ""
    return clipped(board.title, 44) + top


def leaderboard(board: Board, say: Phrases) -> Chart:
    models = [model for model in board.models if model in board.lead.cells][:_MOST_IN_LEADERBOARD]

    def draw(canvas: Canvas) -> None:
        written = [canvas.described(board.lead.cells[model]) for model in models]
        axes = canvas.rows([clipped(model, 28) for model in models], board.axis, right=label_width(written) * 0.85)
        for row, (model, text) in enumerate(zip(models, written, strict=True)):
            canvas.point(axes, board.lead.cells[model], row, model)
            beside = {"xycoords": ("axes fraction", "data"), "xytext": (10, 0), "textcoords": "offset points"}
            axes.annotate(text, (1, row), va="center", size=9.5, **beside)  # type: ignore[arg-type]

    return Chart(say("with_intervals", name=board.lead.title), _subtitle(board, len(models), say), say, draw, 640)


def radar(result: RunResult, board: Board, say: Phrases) -> Chart | None:
    """Draws the leading models' figures by category, as a radar chart."""
    categories = dict(sorted(board.parts(result, "category").items()))
    if len(categories) not in _RADAR_SPOKES:
        return None
    figures = [estimate for cells in categories.values() for estimate in cells.values()]
    drawn = [model for model in board.models if any(model in cells for cells in categories.values())]
    axis, models = axis_for(figures), drawn[:_MOST_IN_RADAR]
    angles = [2 * math.pi * index / len(categories) for index in range(len(categories))]

    def ring(shares: list[float]) -> tuple[list[float], list[float]]:
        corners = [*zip(shares, angles, strict=True), (shares[0], 0)]
        return [r * math.sin(angle) for r, angle in corners], [r * math.cos(angle) for r, angle in corners]

    def draw(canvas: Canvas) -> None:
        axes = canvas.axes(256, left=122, right=122, above=32, below=34)
        axes.set(xlim=(-1.02, 1.02), ylim=(-1.02, 1.02), xticks=[], yticks=[], aspect="equal", frame_on=False)
        for tick in axis.ticks[1:]:
            axes.plot(*ring([axis.share(tick)] * len(angles)), color=GRID, linewidth=1)
            axes.text(0.04, axis.share(tick) - 0.02, axis.label(tick), size=9, color=QUIET, va="top", zorder=4)
        for name, x, y in zip(categories, *ring([1.0] * len(angles)), strict=False):
            axes.plot([0, x], [0, y], color=GRID, linewidth=1)
            side = "center" if abs(x) < 0.01 else "left" if x > 0 else "right"
            axes.text(1.08 * x, 1.1 * y, clipped(name, 16), ha=side, va="center")
        for index, model in reversed(list(enumerate(models))):
            estimates = [cells.get(model) for cells in categories.values()]
            # A category with no figure leaves a gap in the outline; it is not a zero.
            xs, ys = ring([axis.share(e.value) if e else math.nan for e in estimates])
            axes.plot(xs, ys, color=series_style(index)["color"], label="_outline")
            for name, e, x, y in zip(categories, estimates, xs, ys, strict=False):
                if e:
                    canvas.tip(axes.plot(x, y, **series_style(index, size=4))[0], f"{model}, {name}", e)
        canvas.legend([(clipped(model, 30), series_style(index)) for index, model in enumerate(models)])

    title = say("by_category", name=figure_of(figures[0]).title(say.language))
    return Chart(title, _subtitle(board, len(models), say), say, draw)


def heat_map(result: RunResult, board: Board, say: Phrases) -> Chart | None:
    """Draws the head-to-head win rates of three or more models."""
    against = board.parts(result, "opponent", WIN_RATE)
    models = [model for model in board.models if model in against][:_MOST_IN_HEAT_MAP]
    if len(models) < 3:
        return None
    labels = [f"{clipped(model, 21)} ({place})" for place, model in enumerate(models, start=1)]
    left = label_width(labels)
    width = max(WIDTH, int(left) + 12 + 32 * len(models))
    side = (width - left - 12) / len(models)

    def draw(canvas: Canvas) -> None:
        from matplotlib.colors import LinearSegmentedColormap
        from matplotlib.patches import Rectangle

        shade, places = LinearSegmentedColormap.from_list("win_rate", _LOSING_TO_WINNING), range(len(models))
        axes = canvas.axes(min(side, 52) * len(models), left, right=12, above=30, below=6)
        axes.set(xlim=(-0.5, len(models) - 0.5), ylim=(len(models) - 0.5, -0.5), frame_on=False)
        axes.xaxis.tick_top()
        axes.set_xticks(places, [f"({place + 1})" for place in places])
        axes.set_yticks(places, labels)
        for row, model in enumerate(models):
            for column, opponent in enumerate(models):
                if e := against[opponent].get(model):
                    cell = Rectangle(
                        (column - 0.5, row - 0.5), 1, 1, facecolor=shade(float(e.value)), edgecolor="white"
                    )
                    text = f"{e.value * 100:.0f}{'~' * (e.rough or e.low is None)}"
                    written = axes.text(column, row - 0.1 * (side >= _ROOM_FOR_COUNT), text, ha="center", va="center")
                    for artist in (axes.add_artist(cell), written):
                        canvas.tip(artist, say("versus", model=model, opponent=opponent), e)
                    if side >= _ROOM_FOR_COUNT:
                        axes.text(column, row + 0.2, f"n={e.n}", ha="center", va="center", size=8.5)
                elif model != opponent:
                    axes.text(column, row, "–", ha="center", va="center", color=QUIET)

    return Chart(say("head_to_head"), _subtitle(board, len(models), say), say, draw, width)


def learning_curve(result: RunResult, board: Board, say: Phrases) -> Chart | None:
    """Plots the checkpoints' figures by training step, with the base model as a level line."""
    column, unit = board.lead, board.lead.figure
    cells = column.cells
    if board.behind and board.behind.cells:
        # The checkpoints had different questions, so only their differences from the leader compare.
        column, any_gap = board.behind, next(iter(board.behind.cells.values()))
        leader = replace(any_gap, value=0.0, low=0.0, high=0.0, failed=0, n=cells[board.models[0]].n)
        cells, unit = column.cells | {board.models[0]: leader}, unit_of(any_gap)
    steps = {model: step for model, step in result.info.steps.items() if model in cells}
    if len(set(steps.values())) < 2:
        return None
    base, curves = result.info.base, training_runs(steps)

    def draw(canvas: Canvas) -> None:
        axes, legend = canvas.axes(230, left=56, above=18, below=48), []
        scale(axes, "y", around([cells[m] for m in (*steps, base) if m in cells], unit))
        bottom, top = axes.get_ylim()
        if base in cells:
            e = cells[base]
            canvas.tip(axes.axhline(e.value, color=QUIET, linestyle=DASHED, label="_base"), base, e)
            if e.low is not None and e.high is not None:
                axes.axhspan(e.low, e.high, color=QUIET, alpha=0.12, linewidth=0)
            legend.append((say("base_model", model=clipped(base, 44)), {"color": QUIET, "linestyle": DASHED}))
        for index, (name, models) in enumerate(curves.items()):
            style, estimates, xs = series_style(index), [cells[m] for m in models], [steps[m] for m in models]
            lows = [(bottom if e.has_interval else math.nan) if e.low is None else e.low for e in estimates]
            highs = [(top if e.has_interval else math.nan) if e.high is None else e.high for e in estimates]
            axes.fill_between(xs, lows, highs, color=style["color"], alpha=0.15, linewidth=0)
            axes.plot(xs, [e.value for e in estimates], color=style["color"], label="_curve")
            for model in models:
                canvas.point(axes, cells[model], steps[model], model, index, upright=True)
            legend.append((name, style))
        scale(axes, "x", fitted(steps.values(), least_span=5))
        axes.set_xlabel(say("step"))
        canvas.legend(legend)

    subtitle = f"{clipped(board.title, 44)} · {say('intervals')}"
    return Chart(say("by_step", name=column.title), subtitle, say, draw)


def chart_suffix(position: int, board: Board) -> str:
    """Gives the suffix for the names of a rater's charts.

    The first rater has none, so that names line up from run to run.
    """
    return re.sub(r"[^0-9A-Za-z-]+", "_", f"_{position}_{board.rater[:40]}_{board.mode}") if position > 1 else ""


def charts_of(result: RunResult) -> dict[str, Chart]:
    """Gives all of a run's charts by name, without drawing any."""
    say = Phrases(result.language, "page")
    ranked = boards(result, say)
    charts = {name: make(result, say) for name, make in result.charts.items()}
    charts["learning_curve"] = learning_curve(result, ranked[0], say) if ranked else None
    for position, board in enumerate(ranked, start=1):
        suffix = chart_suffix(position, board)
        charts[f"leaderboard{suffix}"] = leaderboard(board, say)
        charts[f"categories{suffix}"] = radar(result, board, say)
        charts[f"head_to_head{suffix}"] = heat_map(result, board, say)
    charts["agreement_by_gap"] = agreement_by_gap(result, say)
    return {name: chart for name, chart in charts.items() if chart}
