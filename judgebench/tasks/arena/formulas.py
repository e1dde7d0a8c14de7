"""Finds the LaTeX formulas in an answer, and draws as MathML those whose meaning we are sure to keep."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.commands import FUNCTIONS
from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

# A noncharacter stands for a line break in a formula, so that Markdown finds no list or heading in it.
BREAK_IN_A_FORMULA = "\ufdd0"
DISPLAYED = (
    r"(?<![$\\])\$\$(?!\$)(?P<dollars>.+?)(?<!\$)\$\$(?!\$)"
    r"|(?<!\\)\\\[(?P<brackets>.+?)\\\]"
    r"|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.+?\\end\{(?P=name)\})"
)
# Between single dollars, what tells a formula from two prices or two shell variables: no space inside either end,
# no separator at either end, and no name or bracket after it.
_INLINE = (
    r"\\\((?P<parentheses>.+?)\\\)"
    r"|(?<![$\\])\$(?![\s$),/])(?P<dollar>(?:\\\$|[^$\n])+?)(?<![\s\\:/=;(])\$(?![0-9A-Za-z_{($])"
)
FORMULA = re.compile(f"{DISPLAYED}|{_INLINE}", re.S)
_DISPLAYED_FORMS, _INLINE_FORMS = ("dollars", "brackets", "environment"), ("parentheses", "dollar")

_LONGEST = 2000
# Commands that arrange their arguments, and that a browser draws as LaTeX does. Symbols and functions need no list.
_LAYOUT = re.compile(
    r"\\(?:begin|end|left|right|middle|[bB]igg?[lrm]?|[dtc]?frac|[dt]?binom|choose|over|sqrt|boxed|(?:no)?limits"
    r"|text(?:bf|it|rm)?|mbox|operatorname|math(?:bb|bf|cal|frak|it|rm|scr)|boldsymbol|(?:display|text)style"
    r"|(?:over|under)(?:line|brace|set)|stackrel|substack|over(?:left|right)arrow|x(?:left|right)arrow"
    r"|(?:wide)?(?:hat|tilde)|bar|vec|d?dot|[bp]?mod|q?quad|lim(?:inf|sup)?|max|min|sup|inf|gcd|Pr)"
)
_ENVIRONMENTS = re.compile(r"(?:align|equation)\*?|[pbBvV]?matrix|cases|array")
# A comment hides the rest of its line, and the rules between an array's columns are not drawn.
_LOSES_TEXT = re.compile(r"(?<!\\)%|\\begin\{array\}\s*\{[^}]*[^lcr }]")
_TEXT = re.compile(r"\\(?:text[a-z]*|mbox)\s*\{([^{}]*)\}")
_COMMAND = re.compile(r"\\[A-Za-z]+|\\.", re.S)
# A formula has no spaces, so words would run together.
_WORDS = re.compile(r"[A-Za-z]{3} +[A-Za-z]{2}|[A-Za-z]{2} +[A-Za-z]{3}|[ぁ-ん、。]")
# What lies between two prices when the second has its sign after it, as in "$12, or 15$".
_PRICE_AND_WORDS = re.compile(r"\d[\d.,]* \(?[A-Za-z]{2}[^\\]*")
_TAGS = re.compile(r"m(?:ath|row|[ino]|text|space|style|frac|sqrt|root|su[bp]|subsup|under|over|underover|table|t[rd])")
_VARIANTS = {"normal", "italic", "bold", "bold-italic"}
_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness"}
_ATTRIBUTES |= {"minsize", "maxsize", "movablelimits", "columnalign", "notation"}


def are_prices(match: re.Match[str]) -> bool:
    """True if a match of `DISPLAYED` is only the text between two price bands, as in "Sushi $$, tacos $$"."""
    inside = match["dollars"]
    if inside is None or BREAK_IN_A_FORMULA in inside or re.search(r"\\[A-Za-z]", inside):
        return False
    if "\n" in inside:
        before = match.string[: match.start()].rpartition("\n")[2]
        return bool(before.strip() and inside.rpartition("\n")[2].strip())
    return not (re.search(r"[=^_+<>]", inside) or re.fullmatch(r"[A-Za-z0-9]\S*", inside))


def to_mathml(match: re.Match[str]) -> str | None:
    """Draws a match of `FORMULA` as MathML. None if it is best shown as written."""
    form = next(form for form in (*_DISPLAYED_FORMS, *_INLINE_FORMS) if match[form])
    latex = _in_simpler_commands(match[form].replace(BREAK_IN_A_FORMULA, "\n"))
    if not _is_understood(latex) or (form == "dollar" and _PRICE_AND_WORDS.fullmatch(latex)):
        return None
    try:
        return _markup_of(convert_to_element(latex, display="block" if form in _DISPLAYED_FORMS else "inline"))
    except Exception:  # the parser's errors have no base class of their own
        return None


def _in_simpler_commands(latex: str) -> str:
    """Rewrites what the converter would misread, in commands that mean the same."""
    latex = re.sub(r"(\\(?:begin|end))\{(?:aligned|align|split)\}", r"\1{align*}", latex)
    # The extra space below a row.
    latex = re.sub(r"\\\\\[\s*-?[\d.]+\s*(?:pt|em|ex|mm|cm)\s*\]", r"\\\\ ", latex)
    return re.sub(r"\\tag\{([\w.*]+)\}", r"\\qquad\\text{(\1)}", latex)


def _is_understood(latex: str) -> bool:
    if len(latex) > _LONGEST or _LOSES_TEXT.search(latex):
        return False
    if any(re.search(r"[\\$]", text) for text in _TEXT.findall(latex)):
        return False
    commands = (command for command in _COMMAND.findall(latex) if command[1:].isalpha())
    return (
        all(_LAYOUT.fullmatch(command) or command in FUNCTIONS or convert_symbol(command) for command in commands)
        and all(map(_ENVIRONMENTS.fullmatch, re.findall(r"\\begin\{([^}]*)\}", latex)))
        and not _WORDS.search(_COMMAND.sub("#", _TEXT.sub("#", latex)))
    )


def _markup_of(node: Element) -> str:
    """Writes an element as HTML, or raises if a browser would draw it wrongly.

    The library's own output would let the markup in a \\text through.
    """
    is_drawn = _TAGS.fullmatch(node.tag) or node.get("notation") == "box"
    # The converter passes on as text a command that it does not know, and the & of such an environment.
    is_unread = re.fullmatch(r"\\[A-Za-z]+.*|&", node.text or "")
    if not is_drawn or is_unread or node.get("mathvariant", "normal") not in _VARIANTS:
        raise ValueError(node.tag)
    if node.tag == "mspace":
        if node.get("linebreak"):
            raise ValueError(node.tag)
        ems = re.fullmatch(r"([12])em", node.get("width", ""))
        space = "\u2003" * int(ems[1]) if ems else "\u2009"
        return f"<mtext>{space}</mtext>"
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in node.attrib.items() if name in _ATTRIBUTES)
    text = escape(unescape(node.text or ""))
    return f"<{node.tag}{attributes}>{text}{''.join(map(_markup_of, node))}</{node.tag}>"
