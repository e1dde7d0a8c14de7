"""Renders a chart as a matplotlib figure, SVG, PDF or PNG. matplotlib loads only when one is drawn."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from importlib.metadata import distribution
from io import BytesIO
from threading import RLock
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from judgebench.messages import Phrases, note, some_of
from judgebench.report.charts.canvas import GRID, INK, QUIET, WIDTH, Canvas
from judgebench.report.text.characters import clipped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# For Chinese and Korean names, where one is installed.
_OPTIONAL = ("Noto Sans CJK JP", "PingFang SC", "Apple SD Gothic Neo", "Microsoft YaHei", "Malgun Gothic")
_FONTS = "system-ui, 'Hiragino Sans', 'Noto Sans CJK JP', 'Yu Gothic', sans-serif"
_FONT_FAMILY = re.compile(r"font-family: [^;]*(; )?")
_NEEDLESS_DIGITS = re.compile(r"(?<=\.\d\d)\d+")
_GEOMETRY = ("d", "x", "y", "width", "height", "transform")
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


@cache
def families() -> tuple[str, ...]:
    """Lists the fonts to use, in order. Each supplies the glyphs that those before it lack."""
    from matplotlib.font_manager import fontManager

    # Importing that package would change the font of the user's own plots.
    fontManager.addfont(str(distribution("matplotlib-fontja").locate_file("matplotlib_fontja/fonts/ipaexg.ttf")))
    installed = set(fontManager.get_font_names())
    return ("DejaVu Sans", "IPAexGothic", *(name for name in _OPTIONAL if name in installed))


def without_glyph(text: str) -> set[str]:
    """Gives the characters of the text that none of the fonts has."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    lacking = set(text)
    for family in families():
        if lacking:
            font = get_font(findfont(FontProperties(family=[family])))
            lacking = {character for character in lacking if not font.get_char_index(ord(character))}
    return lacking


def for_browsers(drawn: bytes, title: str, language: str, tips: Mapping[str, str]) -> str:
    """Makes matplotlib's SVG fit to embed in a page. `tips` holds the tooltips, by each element's id."""
    root = ElementTree.fromstring(drawn)
    # Ids are shared by a whole page, and one inside a hidden tab cannot be used.
    prefix = sha256(re.sub(rb"<dc:date>.*?</dc:date>", b"", drawn)).hexdigest()[:6]
    for node in list(root.iter()):
        node.tag, node.tail = node.tag.rpartition("}")[2], None
        node.text = node.text if node.tag == "text" else None
        node.attrib = {key.rpartition("}")[2]: _value(key, value, prefix) for key, value in node.attrib.items()}
        # Its style sheet would apply to the whole page.
        node[:] = [child for child in node if not child.tag.endswith(("}metadata", "}style"))]
        if (name := node.attrib.pop("id", "")) in tips:
            ElementTree.SubElement(node, "title").text = tips[name]
        elif name and node.tag != "g":
            node.set("id", prefix + name)
    _, _, width, height = root.attrib["viewBox"].split()
    root.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "xml:lang": language, "width": width, "height": height}
    root.attrib |= {"role": "img", "aria-label": title, "font-family": _FONTS, "stroke-linejoin": "round"}
    return ElementTree.tostring(root, encoding="unicode")


def _value(key: str, value: str, prefix: str) -> str:
    if key in _GEOMETRY:
        return " ".join(_NEEDLESS_DIGITS.sub("", value).split())
    if key == "clip-path" or key.endswith("href"):
        return value.replace("#", f"#{prefix}")
    return _FONT_FAMILY.sub("", value) if key == "style" else value


@dataclass(frozen=True)
class Chart:
    """A chart that is drawn only when one of its forms is asked for."""

    title: str
    subtitle: str
    say: Phrases
    draw: Callable[[Canvas], None]
    width: int = WIDTH

    def figure(self) -> "Figure":
        """Draws a new matplotlib figure. A character that no font has is replaced, with a note."""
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
        """Gives the bytes of a `pdf` or `png` file."""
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
        """Applies our style inside the block. The user's own settings neither reach a chart nor are changed by it."""
        import matplotlib

        defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
        style: Any = defaults | _STYLE | {"font.family": list(families()), "svg.hashsalt": "judgebench"}
        with _drawing, matplotlib.rc_context(style):
            yield


def _saved(figure: "Figure", kind: str, **options: Any) -> bytes:
    file = BytesIO()
    figure.savefig(file, format=kind, **options)
    return file.getvalue()
