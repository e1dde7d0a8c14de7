"""Agreement with people, against how far apart two models are."""

import math
from dataclasses import replace

from judgebench.analysis.figures import AGREEMENT, WIN_RATE_GAP
from judgebench.messages import Phrases
from judgebench.records import HUMAN, Estimate
from judgebench.report.charts.canvas import COLOURS, Canvas, scale, series_style
from judgebench.report.charts.chart import Chart
from judgebench.report.charts.scales import RATE_AXIS, fitted
from judgebench.report.result import RunResult

_FEWEST_POINTS = 3


def agreement_by_gap(result: RunResult, say: Phrases) -> Chart | None:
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
