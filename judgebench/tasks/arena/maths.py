"""LaTeX as MathML, which browsers draw with no script and no font of ours."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

_LONGEST = 2000
# These would hide some of the text, link elsewhere, or expand without end.
_REFUSED = re.compile(r"(?<!\\)%|\\(?:[hv]?phantom|href|\w*color\w*|def|let|\w*newcommand|\w*newenvironment)")
_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness"}
_ATTRIBUTES |= {"minsize", "maxsize", "movablelimits", "columnalign", "notation"}


def to_mathml(latex: str, block: bool) -> str | None:
    """None for a formula that is better shown as it was written."""
    if len(latex) > _LONGEST or _REFUSED.search(latex):
        return None
    try:
        return _written(convert_to_element(latex, display="block" if block else "inline"))
    except Exception:  # the parser's errors have no base class of their own
        return None


def _written(node: Element) -> str:
    """Not the library's own output, which lets the markup in a \\text through."""
    if not re.fullmatch(r"m[a-z]+", node.tag):
        raise ValueError(node.tag)
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in node.attrib.items() if name in _ATTRIBUTES)
    text = "\u2009" if node.tag == "mspace" else escape(unescape(node.text or ""))
    tag = "mtext" if node.tag == "mspace" else node.tag
    return f"<{tag}{attributes}>{text}{''.join(map(_written, node))}</{tag}>"
