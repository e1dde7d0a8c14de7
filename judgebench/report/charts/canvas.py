"""Provides axes and a figure that is filled from the top down.

Sizes are in points and known beforehand, so no layout pass is needed.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from judgebench.analysis.figures import Figure, unit_of
from judgebench.messages import Phrases
from judgebench.records import Estimate
from judgebench.report.numbers import number, span
from judgebench.report.text.characters import clipped, one_line, width_of

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_MOST_STEPS = 5
WIDTH = 500
INK, QUIET, GRID = "#1c2430", "#5d6673", "#e6e8ec"
# Okabe and Ito's colours, which colour-blind readers can tell apart. The markers do the same for print.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "osD^v"
DASHED = (0, (4, 2))
_MARGIN, _POINTS_PER_INCH, _COLUMN, _LEGEND_ROW = 12, 72, 6.6, 17


@dataclass(frozen=True)
class Axis:
    ticks: tuple[float, ...]
    percent: bool = False

    def share(self, value: float) -> float:
        """Gives a value's position, from 0 at the first tick to 1 at the last."""
        return min(max((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 0.0), 1.0)

    def at(self, value: float) -> str:
        """Gives a value's position as an SVG length, with room at both ends for a tick's label."""
        return f"{7 + 86 * self.share(value):.1f}%"

    def label(self, tick: float) -> str:
        return f"{tick:.0%}" if self.percent else f"{tick:.10g}"


RATE_AXIS = Axis((0.0, 0.25, 0.5, 0.75, 1.0), percent=True)


def fitted(values: Iterable[float], *, percent: bool = False, least_span: float = 1.0) -> Axis:
    """Makes an axis with round ticks that take in every value."""
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    low, high = min(finite), max(finite)
    rough_step = max(high - low, least_span) / _MOST_STEPS
    power = 10 ** math.floor(math.log10(rough_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough_step)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return Axis(tuple(round(index * step, 10) for index in range(first, last + 1)), percent)


def axis_for(estimates: list[Estimate]) -> Axis:
    """Makes the axis for these estimates.

    Grades and rates get their whole scale, so that a small gap looks small. Ratings have no ends, so their axis fits
    the intervals.
    """
    figure = unit_of(estimates[0])
    if figure.scale is None or not figure.is_bounded:
        ends = [end for e in estimates for end in (e.value, e.low, e.high) if end is not None]
        return fitted(ends, least_span=100 / 10 ** (figure.decimals or 0))
    lowest, highest = figure.scale
    steps = 4 if (highest - lowest) % 3 else 3
    return Axis(
        tuple(round(lowest + (highest - lowest) * n / steps, 4) for n in range(steps + 1)), figure.decimals is None
    )


def around(estimates: list[Estimate], unit: Figure, *also: float) -> Axis:
    """Makes an axis just wide enough for the intervals, for when the differences matter more than the level."""
    ends = [end for e in estimates for end in (e.value, e.low, e.high) if end is not None]
    return fitted([*ends, *also], percent=unit.decimals is None, least_span=0.05 if unit.decimals != 0 else 5)


def series_style(index: int, size: float = 5.5) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": _MARKERS[index % len(_MARKERS)], "markersize": size}


def label_width(labels: Sequence[str]) -> float:
    """Gives the width in points that the longest label needs, with margins."""
    return 2 * _MARGIN + _COLUMN * max(map(width_of, labels), default=0)


class Canvas:
    """A matplotlib figure to which headings, axes and legends are added from the top down."""

    def __init__(self, width: float, say: Phrases) -> None:
        from matplotlib.figure import Figure

        self.figure, self.width, self.say = Figure(), width, say
        self.tips: dict[str, str] = {}
        self._depth = 6.0
        # Whatever is placed once the height is known: x, depth, width and height.
        self._places: list[tuple[Any, float, float, float, float]] = []

    def heading(self, text: str, size: float = 10.5, colour: str = QUIET, above: float = 6) -> None:
        self._depth += size + above
        self._places.append((self.figure.text(0, 0, text, size=size, color=colour), _MARGIN, self._depth, 0, 0))

    def axes(self, height: float, left: float, right: float = 24, above: float = 12, below: float = 30) -> "Axes":
        axes = self.figure.add_axes((0, 0, 1, 1))
        self._places.append((axes, left, self._depth + above + height, self.width - left - right, height))
        self._depth += above + height + below
        return axes

    def rows(self, labels: Sequence[str], axis: Axis, row_height: float = 24, right: float = 24) -> "Axes":
        """Adds axes with a labelled row for each entry. Row n is at height n, with the first on top."""
        axes = self.axes(row_height * len(labels), label_width(labels), right)
        axes.set_yticks(range(len(labels)), labels)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.spines["left"].set_visible(False)
        scale(axes, "x", axis)
        return axes

    def legend(self, entries: Sequence[tuple[str, dict[str, Any]]]) -> None:
        from matplotlib.lines import Line2D

        labels = [clipped(label, 68) for label, _ in entries]
        columns = max(1, min(3, int(self.width // (label_width(labels) + 20))))
        handles = [Line2D([], [], **style) for _, style in entries]
        legend = self.figure.legend(handles, labels, loc="upper left", ncols=columns, frameon=False, fontsize=10.5)
        self._places.append((legend, 2, self._depth - 8, 0, 0))
        self._depth += _LEGEND_ROW * -(-len(labels) // columns)

    def point(self, axes: "Axes", e: Estimate, at: float, name: str, series: int = 0, upright: bool = False) -> None:
        """Draws an estimate with its interval. A rough interval is dashed, and a point with no interval is hollow."""

        def line(values: list[float], **style: Any) -> "Artist":
            places = [at] * len(values)
            return axes.plot(*((places, values) if upright else (values, places)), clip_on=False, **style)[0]

        style = series_style(series)
        if e.has_interval:
            # An open end runs to the edge of the axis.
            bottom, top = axes.get_ylim() if upright else axes.get_xlim()
            ends = [bottom if e.low is None else e.low, top if e.high is None else e.high]
            dashes = DASHED if e.rough else "-"
            line(ends, color=style["color"], alpha=0.55, linewidth=2, linestyle=dashes, label="_interval")
        else:
            style["markerfacecolor"] = "white"
        self.tip(line([e.value], label="_value", zorder=3, **style), name, e)

    def described(self, e: Estimate) -> str:
        interval = span(e) + "~" * e.rough if span(e) else self.say("no_interval")
        failed = f", {self.say('failed', count=e.failed)}" if e.failed else ""
        return f"{number(e, e.value)} {interval}, n={e.n}{failed}"

    def tip(self, artist: "Artist", name: str, estimate: Estimate) -> None:
        """Sets the tooltip that the page shows over an element."""
        artist.set_gid(key := f"tip{len(self.tips)}")
        self.tips[key] = one_line(f"{name}: {self.described(estimate)}")

    def finish(self) -> None:
        """Sets the figure's height, and moves everything into place."""
        from matplotlib.axes import Axes
        from matplotlib.legend import Legend

        whole = self._depth + 6
        self.figure.set_size_inches(self.width / _POINTS_PER_INCH, whole / _POINTS_PER_INCH)
        for artist, x, depth, width, height in self._places:
            corner = (x / self.width, 1 - depth / whole)
            if isinstance(artist, Axes):
                artist.set_position((*corner, width / self.width, height / whole))
            elif isinstance(artist, Legend):
                artist.set_bbox_to_anchor(corner)
            else:
                artist.set_position(corner)


def scale(axes: "Axes", which: str, axis: Axis) -> None:
    """Sets the ticks, grid and limits of the "x" or "y" axis."""
    along = axes.xaxis if which == "x" else axes.yaxis
    along.set_ticks(axis.ticks, [axis.label(tick) for tick in axis.ticks])
    along.grid(True)
    axes.set(**{f"{which}lim": (axis.ticks[0], axis.ticks[-1])})
