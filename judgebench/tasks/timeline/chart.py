"""The leading figure of each release, oldest first."""

import math

from judgebench.analysis.figures import RELEASE_RESULT, unit_of
from judgebench.messages import Phrases
from judgebench.report.charts.canvas import WIDTH, Canvas, scale, series_style
from judgebench.report.charts.chart import Chart
from judgebench.report.charts.scales import axis_for
from judgebench.report.result import RunResult
from judgebench.report.text.characters import clipped, width_of

SHARED_CASES = "shared_cases"
_LEFT, _CHARACTER = 56, 6.6


def timeline_chart(result: RunResult, say: Phrases) -> Chart | None:
    own, shared = result.find(RELEASE_RESULT), result.find(RELEASE_RESULT, variant=SHARED_CASES)
    if not own:
        return None
    names = [str(name) for name in (result.info.model_extra or {}).get("releases", ())]
    labels, width = [clipped(name, 22) for name in names], max(WIDTH, min(22 * len(names), 2 * WIDTH))
    longest = _CHARACTER * max(map(width_of, labels))
    slanted = longest + 8 > (width - 2 * _LEFT) / len(names)
    series = {say("timeline_own_cases"): own} | ({say("timeline_shared_cases"): shared} if shared else {})

    def draw(canvas: Canvas) -> None:
        axes = canvas.axes(210, left=_LEFT + 20 * slanted, above=18, below=32 + 0.7 * longest * slanted)
        for index, (title, estimates) in enumerate(series.items()):
            offset = 0.16 * (index - (len(series) - 1) / 2)
            at = {names.index(str(e.by["release"])): e for e in estimates}
            # The line stops at a release that has no figure.
            values = [at[place].value if place in at else math.nan for place in range(len(names))]
            places = [place + offset for place in range(len(names))]
            axes.plot(places, values, color=series_style(index)["color"], linewidth=1.2, label="_curve")
            for place, e in at.items():
                canvas.point(axes, e, place + offset, f"{names[place]}, {title}", index, upright=True)
        scale(axes, "y", axis_for(own))
        axes.set_xticks(range(len(names)), labels, rotation=45 * slanted, ha="right" if slanted else "center")
        axes.set_xlim(-0.5, len(names) - 0.5)
        if shared:
            canvas.legend([(title, series_style(index)) for index, title in enumerate(series)])

    title = say("timeline_title", name=unit_of(own[0]).title(say.language))
    return Chart(title, say("intervals"), say, draw, width)
