"""A chart, and the forms that it is handed out in. matplotlib loads only when one is drawn."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from threading import RLock
from typing import TYPE_CHECKING, Any

from judgebench.messages import Phrases, note, some_of
from judgebench.report.charts.canvas import GRID, INK, QUIET, WIDTH, Canvas
from judgebench.report.charts.fonts import families, without_glyph
from judgebench.report.charts.svg import for_browsers
from judgebench.report.text.characters import clipped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PNG_DPI = 200
# matplotlib's settings belong to the whole process.
_drawing = RLock()
_STYLE: dict[str, Any] = {
    "font.size": 11,
    "text.color": INK,
    "text.parse_math": False,
    "axes.labelcolor": QUIET,
    "axes.edgecolor": "#c8cdd5",
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": GRID,
    "xtick.labelcolor": QUIET,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 8,
    "ytick.major.pad": 7,
    "lines.scale_dashes": False,
    "svg.fonttype": "none",
    # Publishers refuse the default, Type 3.
    "pdf.fonttype": 42,
}


@dataclass(frozen=True)
class Chart:
    title: str
    subtitle: str
    say: Phrases
    draw: Callable[[Canvas], None]
    width: int = WIDTH

    def figure(self) -> "Figure":
        """A new one each time. A character that no font has is replaced, with a note."""
        from matplotlib.text import Text

        with self._styled():
            figure = self._drawn().figure
            texts = figure.findobj(Text)
            if lacking := without_glyph("".join(text.get_text() for text in texts)):
                note("no_glyph", characters=some_of(f"{c} (U+{ord(c):04X})" for c in sorted(lacking)))
                for text in texts:
                    text.set_text(text.get_text().translate(dict.fromkeys(map(ord, lacking), "�")))
                for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
                    labels = [label.get_text() for label in axis.get_ticklabels()]
                    replaced = ["".join("�" if c in lacking else c for c in label) for label in labels]
                    axis.set_ticks(axis.get_ticklocs(), replaced)
        return figure

    def file(self, kind: str) -> bytes:
        """As `pdf` or `png`."""
        with self._styled():
            return _saved(self.figure(), kind, dpi=_PNG_DPI, metadata={"CreationDate": None})

    @cached_property
    def svg(self) -> str:
        with self._styled(), warnings.catch_warnings():
            # The viewer's fonts draw the text.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            canvas = self._drawn()
            return for_browsers(_saved(canvas.figure, "svg"), self.title, self.say.language, canvas.tips)

    def _drawn(self) -> Canvas:
        canvas = Canvas(self.width, self.say)
        canvas.heading(clipped(self.title, self.width // 8), size=13.5, colour=INK)
        canvas.heading(clipped(self.subtitle, self.width // 6))
        self.draw(canvas)
        canvas.finish()
        return canvas

    @contextmanager
    def _styled(self) -> Iterator[None]:
        """The user's own settings neither reach a chart nor are changed by it."""
        import matplotlib

        defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
        style: Any = defaults | _STYLE | {"font.family": list(families()), "svg.hashsalt": "judgebench"}
        with _drawing, matplotlib.rc_context(style):
            yield


def _saved(figure: "Figure", kind: str, **options: Any) -> bytes:
    file = BytesIO()
    figure.savefig(file, format=kind, **options)
    return file.getvalue()
