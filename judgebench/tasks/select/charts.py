"""The candidates of a selection: their agreement with people, and what it costs."""

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import CANDIDATE_AGREEMENT, COST_PER_1000
from judgebench.messages import Phrases
from judgebench.records import Estimate
from judgebench.report.charts.canvas import DASHED, QUIET, Canvas, scale
from judgebench.report.charts.chart import Chart
from judgebench.report.charts.scales import around, fitted
from judgebench.report.result import ChartMaker, RunResult
from judgebench.report.text.characters import clipped
from judgebench.tasks.select.outcome import Selection

_MOST_CANDIDATES = 40


def _selection(result: RunResult) -> Selection:
    return Selection.model_validate(result.info.model_extra)


def _numbered(result: RunResult) -> dict[int, Estimate]:
    return dict(enumerate(result.find(CANDIDATE_AGREEMENT)[:_MOST_CANDIDATES], 1))


def candidates(result: RunResult, say: Phrases) -> Chart | None:
    if not (field := _numbered(result)):
        return None

    def draw(canvas: Canvas) -> None:
        chance = field[1].chance or 0
        labels = [f"{number}. {clipped(say.name(e.by['rater']), 36)}" for number, e in field.items()]
        axes = canvas.rows(labels, around([*field.values()], CANDIDATE_AGREEMENT, chance))
        axes.axvline(chance, color=QUIET, linewidth=1, linestyle=DASHED)
        for number, e in field.items():
            canvas.point(axes, e, number - 1, say.name(e.by["rater"]), int(e.by["rater"] == _selection(result).chosen))

    return Chart(say("candidates"), say("candidates_detail"), say, draw)


def cost_and_agreement(result: RunResult, say: Phrases) -> Chart | None:
    costs = {e.by["rater"]: e.value for e in result.find(COST_PER_1000)}
    field = {number: e for number, e in _numbered(result).items() if e.by["rater"] in costs}
    if len(set(costs.values())) < 2 or not field:
        return None

    def spot(number: int) -> tuple[float, float]:
        """Points this close share a label, as theirs would overprint."""
        e = field[number]
        return round(costs[e.by["rater"]] / max(costs.values()), 2), round(e.value, 2)

    def draw(canvas: Canvas) -> None:
        axes = canvas.axes(230, left=56, above=18, below=48)
        floor = result.find(CANDIDATE_AGREEMENT)[0].value - _selection(result).tolerance
        axes.axhline(floor, color=QUIET, linewidth=1, linestyle=DASHED)
        for e in field.values():
            name = str(e.by["rater"])
            canvas.point(axes, e, costs[name], say.name(name), int(name == _selection(result).chosen), upright=True)
        for together in grouped(field, spot).values():
            first = field[together[0]]
            place = costs[first.by["rater"]], first.value
            axes.annotate(", ".join(map(str, together)), place, xytext=(5, 3), textcoords="offset points")
        scale(axes, "y", around([*field.values()], CANDIDATE_AGREEMENT, floor))
        scale(axes, "x", fitted([0, *costs.values()], least_span=1e-6))
        axes.set_xlabel(say("cost_axis"))

    return Chart(say("cost_and_agreement"), say("cost_and_agreement_detail"), say, draw)


CHARTS: dict[str, ChartMaker] = {"candidates": candidates, "cost_and_agreement": cost_and_agreement}
