"""The fonts that charts are set in."""

from functools import cache
from importlib.metadata import distribution

# For Chinese and Korean names, where one is installed.
_OPTIONAL = ("Noto Sans CJK JP", "PingFang SC", "Apple SD Gothic Neo", "Microsoft YaHei", "Malgun Gothic")


@cache
def families() -> tuple[str, ...]:
    """Each supplies the glyphs that those before it lack."""
    from matplotlib.font_manager import fontManager

    # Importing that package would change the font of the user's own plots.
    fontManager.addfont(str(distribution("matplotlib-fontja").locate_file("matplotlib_fontja/fonts/ipaexg.ttf")))
    installed = set(fontManager.get_font_names())
    return ("DejaVu Sans", "IPAexGothic", *(name for name in _OPTIONAL if name in installed))


def without_glyph(text: str) -> set[str]:
    from matplotlib.font_manager import FontProperties, findfont, get_font

    lacking = set(text)
    for family in families():
        if lacking:
            font = get_font(findfont(FontProperties(family=[family])))
            lacking = {character for character in lacking if not font.get_char_index(ord(character))}
    return lacking
