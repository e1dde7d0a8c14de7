"""Draws a sweep's results, and the effects of its factors. Each measure has a panel."""

from collections.abc import Sequence
from dataclasses import replace

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import EFFECT, SWEEP_RESULT, Figure, unit_of
from judgebench.analysis.ranking import comparable
from judgebench.messages import Phrases
from judgebench.records import Estimate
from judgebench.report.charts.canvas import INK, QUIET, Canvas, around, axis_for, series_style
from judgebench.report.charts.chart import Chart
from judgebench.report.result import ChartMaker, RunResult
from judgebench.report.text.characters import clipped
from judgebench.tasks.sweep.cells import changes_the_player, described, factor_name, measure_name

_MOST_ROWS, _MOST_SERIES = 30, 12
_SET = "set."


def _of_headlines(result: RunResult, figure: Figure) -> list[Estimate]:
    """Keeps the estimates that are of the jobs' headline figures.

    An older summary does not name them, and holds no other figure.
    """
    names = (result.info.model_extra or {}).get("headlines")
    return [estimate for estimate in result.find(figure) if names is None or estimate.by["of"] in names]


def _subtitle(shown: int, total: int, say: Phrases) -> str:
    return say("intervals") + (f" · {say('first_of', shown=shown, total=total)}" if shown < total else "")


def _named(estimate: Estimate, keys: Sequence[str]) -> str:
    entries = [(key.removeprefix(_SET), str(estimate.by[key])) for key in keys if key in estimate.by]
    # A model's name says what it is; a temperature does not.
    is_model_name = len(entries) == 1 and entries[0][0] in (
        "model",
        "model.name",
        "model.path",
        "model.label",
        "player",
    )
    return entries[0][1] if is_model_name else described(entries)


def sweep_results(result: RunResult, say: Phrases) -> Chart | None:
    results = comparable(_of_headlines(result, SWEEP_RESULT))
    keys = dict.fromkeys(key for e in results for key in e.by if key.startswith(_SET))
    varying = [key for key in keys if len({e.by.get(key) for e in results}) > 1]
    if not varying:
        return None
    # With one player, the set-ups take the rows.
    down = [key for key in varying if changes_the_player(key.removeprefix(_SET))] or varying
    across = [key for key in varying if key not in down]
    rows = list(dict.fromkeys(_named(e, down) for e in results))[:_MOST_ROWS]
    series = list(dict.fromkeys(_named(e, across) for e in results))[:_MOST_SERIES]
    shown = [e for e in results if _named(e, down) in rows and _named(e, across) in series]

    def draw(canvas: Canvas) -> None:
        for measure, estimates in grouped(shown, unit_of).items():
            present = [name for name in series if any(_named(e, across) == name for e in estimates)]
            canvas.heading(measure_name(measure, say), size=11.5, colour=INK, above=12)
            axis = axis_for([replace(e, name=measure.name) for e in estimates])
            axes = canvas.rows([clipped(row, 34) for row in rows], axis, row_height=16 + 9 * len(present))
            for row in range(1, len(rows), 2):
                axes.axhspan(row - 0.5, row + 0.5, color="#f5f6f8", linewidth=0, zorder=0)
            for e in estimates:
                row_name, name = _named(e, down), _named(e, across)
                offset = (present.index(name) - (len(present) - 1) / 2) / (len(present) + 1.5)
                canvas.point(axes, e, rows.index(row_name) + offset, f"{row_name} {name}".strip(), series.index(name))
        if across:
            canvas.legend([(name, series_style(index)) for index, name in enumerate(series)])

    return Chart(say("sweep_results"), _subtitle(len(shown), len(results), say), say, draw)


def sweep_effects(result: RunResult, say: Phrases) -> Chart | None:
    results = _of_headlines(result, EFFECT)
    if not results:
        return None
    shown = results[:_MOST_ROWS]

    def draw(canvas: Canvas) -> None:
        for measure, effects in grouped(shown, unit_of).items():
            canvas.heading(say("change_in", name=measure_name(measure, say)), size=11.5, colour=INK, above=12)
            pairs = [f"{clipped(str(e.by['level']), 17)} − {clipped(str(e.by['base']), 17)}" for e in effects]
            factors = [clipped(factor_name(e.by["factor"], say), 30) for e in effects]
            # Each label has two lines, and the wider sets the margin.
            axes = canvas.rows(
                [max(both, key=len) for both in zip(pairs, factors, strict=True)], around(effects, measure, 0), 34
            )
            axes.set_yticks([row + 0.17 for row in range(len(effects))], pairs)
            axes.axvline(0, color=QUIET, linewidth=1)
            for row, (e, factor) in enumerate(zip(effects, factors, strict=True)):
                above = {"xycoords": ("axes fraction", "data"), "xytext": (-7, 0), "textcoords": "offset points"}
                axes.annotate(factor, (0, row - 0.12), ha="right", size=9, color=QUIET, **above)  # type: ignore[arg-type]
                canvas.point(axes, e, row, f"{factor}: {e.by['level']} − {e.by['base']}")

    return Chart(say("sweep_effects"), _subtitle(len(shown), len(results), say), say, draw)


CHARTS: dict[str, ChartMaker] = {"sweep": sweep_results, "effects": sweep_effects}
