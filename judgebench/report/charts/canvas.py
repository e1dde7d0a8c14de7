"""A figure that is filled from the top down. Sizes are in points and known beforehand, so no layout pass is needed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from judgebench.messages import Phrases
from judgebench.records import Estimate
from judgebench.report.charts.scales import Axis
from judgebench.report.numbers import number, span
from judgebench.report.text.characters import clipped, one_line, width_of

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

WIDTH = 500
INK, QUIET, GRID = "#1c2430", "#5d6673", "#e6e8ec"
# Okabe and Ito's colours, which colour-blind readers can tell apart. The markers do the same for print.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "osD^v"
DASHED = (0, (4, 2))
_MARGIN, _POINTS_PER_INCH, _COLUMN, _LEGEND_ROW = 12, 72, 6.6, 17


def series_style(index: int, size: float = 5.5) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": _MARKERS[index % len(_MARKERS)], "markersize": size}


def room_for(labels: Sequence[str]) -> float:
    return 2 * _MARGIN + _COLUMN * max(map(width_of, labels), default=0)


class Canvas:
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
        """Row n is at height n, the first on top."""
        axes = self.axes(row_height * len(labels), room_for(labels), right)
        axes.set_yticks(range(len(labels)), labels)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.spines["left"].set_visible(False)
        scale(axes, "x", axis)
        return axes

    def legend(self, entries: Sequence[tuple[str, dict[str, Any]]]) -> None:
        from matplotlib.lines import Line2D

        labels = [clipped(label, 68) for label, _ in entries]
        columns = max(1, min(3, int(self.width // (room_for(labels) + 20))))
        handles = [Line2D([], [], **style) for _, style in entries]
        legend = self.figure.legend(handles, labels, loc="upper left", ncols=columns, frameon=False, fontsize=10.5)
        self._places.append((legend, 2, self._depth - 8, 0, 0))
        self._depth += _LEGEND_ROW * -(-len(labels) // columns)

    def point(self, axes: "Axes", e: Estimate, at: float, name: str, series: int = 0, upright: bool = False) -> None:
        """A rough interval is dashed, and a figure with none is hollow."""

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
        artist.set_gid(key := f"tip{len(self.tips)}")
        self.tips[key] = one_line(f"{name}: {self.described(estimate)}")

    def finish(self) -> None:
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
    along = axes.xaxis if which == "x" else axes.yaxis
    along.set_ticks(axis.ticks, [axis.label(tick) for tick in axis.ticks])
    along.grid(True)
    axes.set(**{f"{which}lim": (axis.ticks[0], axis.ticks[-1])})
