"""Untrusted Markdown as HTML that runs nothing, loads nothing, and keeps the characters that carry meaning."""

import re
from html import escape, unescape
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis

_DISPLAYED = r"\$\$(.+?)\$\$|\\\[(.+?)\\\]|(\\begin\{(?P<environment>[a-z]+\*?)\}.+?\\end\{(?P=environment)\})"
# Between single dollars, what tells a formula from two prices or two shell variables: no space inside either end,
# no separator before the second, and no name or bracket after it.
_INLINE = r"\\\((.+?)\\\)|\$(?=\S)([^$\n]*?[^\s\\$:/=;])\$(?![0-9A-Za-z_{(])"
_FORMULA = re.compile(f"{_DISPLAYED}|{_INLINE}", re.S)
_CODE_OR_DISPLAYED = re.compile(rf"```.*?(?:```|\Z)|`[^`\n]*`|{_DISPLAYED}", re.S)
# A noncharacter stands for a line break in a formula, so that Markdown finds no list or heading in it.
_BREAK_IN_A_FORMULA = "\ufdd0"
_STARS, _LINE_BREAK = re.compile(r"\*+"), re.compile(r"\n([ \t]*)")
_PRODUCT = re.compile(r"[0-9A-Za-z)\]][0-9A-Za-z(]")


def _formula(state: StateInline, silent: bool) -> bool:
    if not (found := _FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        latex = next(filter(None, found.groups())).replace(_BREAK_IN_A_FORMULA, "\n")
        written = escape(found[0], quote=False).replace(_BREAK_IN_A_FORMULA, "<br />\n")
        state.push("html_inline", "", 0).content = to_mathml(latex, block=any(found.group(1, 2, 3))) or written
    state.pos = found.end()
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """By stars alone, as underscores are mostly code's."""
    if silent or not (stars := _STARS.match(state.src, state.pos, state.posMax)):
        return False
    before, after = state.src[state.pos - 1 : state.pos] or " ", state.src[stars.end() : stars.end() + 1] or " "
    if _PRODUCT.fullmatch(before + after):
        state.pending += stars[0]
        state.pos = stars.end()
        return True
    emphasis.tokenize(state, silent)
    # Japanese has no spaces, which CommonMark needs between a letter and stars that touch a bracket.
    if any(east_asian_width(character) in "WF" for character in (before, after)):
        for delimiter in state.delimiters[-len(stars[0]) :]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True


def _line_break(state: StateInline, silent: bool) -> bool:
    if not (found := _LINE_BREAK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("softbreak", "br", 0)
        state.pending += "\u00a0" * len(found[1].expandtabs(4))
    state.pos = found.end()
    return True


_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
# An image becomes a link. A reference definition, a backslash or an entity would vanish, although a judge reads it.
_MARKDOWN.disable(["image", "reference", "escape", "entity"])
_MARKDOWN.inline.ruler.before("escape", "formula", _formula)
_MARKDOWN.inline.ruler.at("emphasis", _emphasis)
_MARKDOWN.inline.ruler.at("newline", _line_break)


def _on_one_line(found: re.Match[str]) -> str:
    is_formula = found.lastindex and not re.search(r"\n\s*[\n>]", found[0])
    return found[0].replace("\n", _BREAK_IN_A_FORMULA) if is_formula else found[0]


def to_html(text: str) -> str:
    tokens = _MARKDOWN.parse(_CODE_OR_DISPLAYED.sub(_on_one_line, text))
    for token in (each for block in tokens for each in (block, *(block.children or ()))):
        # The security policy forbids the inline styles that align a table's columns.
        token.attrs.pop("style", None)
        if token.type == "list_item_open" and token.info:
            token.attrs["value"] = token.info
        if token.type == "link_open":
            if not str(token.attrs["href"]).lower().startswith(("http://", "https://")):
                del token.attrs["href"]
            token.attrs |= {"target": "_blank", "rel": "noopener noreferrer nofollow"}
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})).replace(_BREAK_IN_A_FORMULA, "\n")


_LONGEST = 2000
# These would hide some of the text, link elsewhere, or expand without end.
_REFUSED = re.compile(r"(?<!\\)%|\\(?:[hv]?phantom|href|\w*color\w*|def|let|\w*newcommand|\w*newenvironment)")
_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness"}
_ATTRIBUTES |= {"minsize", "maxsize", "movablelimits", "columnalign", "notation"}


def to_mathml(latex: str, block: bool) -> str | None:
    """None for a formula that is better shown as it was written."""
    if len(latex) > _LONGEST or _REFUSED.search(latex):
        return None
    # The converter knows this layout only by its other name.
    latex = re.sub(r"(?<=\{)(?:aligned|align|split)(?=\})", "align*", latex)
    try:
        return _written(convert_to_element(latex, display="block" if block else "inline"))
    except Exception:  # the parser's errors have no base class of their own
        return None


def _written(node: Element) -> str:
    """Not the library's own output, which lets the markup in a \\text through."""
    # The converter passes on as text a command that it does not know, and the & of such an environment.
    if not re.fullmatch(r"m[a-z]+", node.tag) or re.fullmatch(r"\\[A-Za-z]+.*|&", node.text or ""):
        raise ValueError(node.tag)
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in node.attrib.items() if name in _ATTRIBUTES)
    text = "\u2009" if node.tag == "mspace" else escape(unescape(node.text or ""))
    tag = "mtext" if node.tag == "mspace" else node.tag
    return f"<{tag}{attributes}>{text}{''.join(map(_written, node))}</{tag}>"
