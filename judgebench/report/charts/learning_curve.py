"""A board's leading figure against the training step."""

import math
import re
from dataclasses import replace

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import unit_of
from judgebench.messages import Phrases
from judgebench.report.boards import Board
from judgebench.report.charts.canvas import DASHED, QUIET, Canvas, scale, series_style
from judgebench.report.charts.chart import Chart
from judgebench.report.charts.scales import around, fitted
from judgebench.report.result import RunResult
from judgebench.report.text.characters import clipped


def _training(model: str, step: int) -> str:
    return re.sub(rf"(.*)(?<!\d)0*{step}(?!\d)", r"\1*", model)


def learning_curve(result: RunResult, board: Board, say: Phrases) -> Chart | None:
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
    base = result.info.base
    # Names that differ in more than the step are different trainings, which no line may join.
    curves = grouped(sorted(steps, key=steps.__getitem__), lambda model: _training(model, steps[model]))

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
            style, own, xs = series_style(index), [cells[m] for m in models], [steps[m] for m in models]
            lows = [(bottom if e.has_interval else math.nan) if e.low is None else e.low for e in own]
            highs = [(top if e.has_interval else math.nan) if e.high is None else e.high for e in own]
            axes.fill_between(xs, lows, highs, color=style["color"], alpha=0.15, linewidth=0)
            axes.plot(xs, [e.value for e in own], color=style["color"], label="_curve")
            for model in models:
                canvas.point(axes, cells[model], steps[model], model, index, upright=True)
            legend.append((name, style))
        scale(axes, "x", fitted(steps.values(), least_span=5))
        axes.set_xlabel(say("step"))
        canvas.legend(legend)

    subtitle = f"{clipped(board.title, 44)} · {say('intervals')}"
    return Chart(say("by_step", name=column.title), subtitle, say, draw)
