"""matplotlib's SVG, made small and fit to stand inside a page as well as in a file."""

import re
from collections.abc import Mapping
from hashlib import sha256
from xml.etree import ElementTree

_FONTS = "system-ui, 'Hiragino Sans', 'Noto Sans CJK JP', 'Yu Gothic', sans-serif"
_FONT_FAMILY = re.compile(r"font-family: [^;]*(; )?")
_NEEDLESS_DIGITS = re.compile(r"(?<=\.\d\d)\d+")
_GEOMETRY = ("d", "x", "y", "width", "height", "transform")


def for_browsers(drawn: bytes, title: str, language: str, tips: Mapping[str, str]) -> str:
    """`tips` holds what the pointer shows over an element, by the element's id."""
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
