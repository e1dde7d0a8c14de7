"""Renders untrusted Markdown as HTML that runs nothing, loads nothing and loses no text.

Whatever is not understood is shown as it was written.
"""

import re
from html import escape
from itertools import chain, repeat
from unicodedata import east_asian_width

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_inline import StateInline, emphasis, link

from judgebench.tasks.arena.formulas import BREAK_IN_A_FORMULA, DISPLAYED, FORMULA, are_prices, to_mathml

_CODE_OR_DISPLAYED = re.compile(rf"(?P<code>```.*?(?:```|\Z)|`[^`\n]*`)|{DISPLAYED}", re.S)
_CODE_OR_FORMULA = re.compile(rf"(?P<ticks>`+).+?(?P=ticks)|{FORMULA.pattern}")
# A noncharacter stands for the bar of a `\|` in a table, which may mean one bar or two.
_ESCAPED_BAR = "\ufdd1"
_STARS, _LINE_BREAK = re.compile(r"\*+"), re.compile(r"\n([ \t]*)")
_PRODUCT = re.compile(r"[0-9A-Za-z)\]][0-9A-Za-z(]")
_WEB_LINK = re.compile(r"\[\s*[^\]\s][^\]]*\]\(https?://\S+\)", re.I)
_LANGUAGE = re.compile(r"[A-Za-z][A-Za-z0-9+#-]*|")


def _formula(state: StateInline, silent: bool) -> bool:
    match = FORMULA.match(state.src, state.pos, state.posMax)
    if not match or are_prices(match):
        return False
    if not silent:
        drawn = None if _ESCAPED_BAR in match[0] else to_mathml(match)
        written = escape(match[0], quote=False).replace(BREAK_IN_A_FORMULA, "<br />\n")
        state.push("html_inline", "", 0).content = drawn or written
    state.pos = match.end()
    return True


def _web_link(state: StateInline, silent: bool) -> bool:
    """Reads a link only if it leads to the web, so that `handlers[0](event)` keeps its argument."""
    return bool(_WEB_LINK.match(state.src, state.pos, state.posMax)) and link(state, silent)


def _cells(row: str, columns: int) -> list[str]:
    """Splits a table's row. If that gives too many cells, the bars within code and formulas are taken for text."""
    row = row.strip().replace("\\|", f"\\{_ESCAPED_BAR}").removeprefix("|").removesuffix("|")
    bars = [place for place, character in enumerate(row) if character == "|"]
    if len(bars) >= columns:
        spans = [range(*match.span()) for match in _CODE_OR_FORMULA.finditer(row) if match[0].strip("$| ")]
        kept = [place for place in bars if not any(place in span for span in spans)]
        bars = kept if len(kept) == columns - 1 else bars
    return [row[start + 1 : end].strip() for start, end in zip([-1, *bars], [*bars, len(row)], strict=True)]


def _table(state: StateBlock, first_line: int, end_line: int, silent: bool) -> bool:
    """Reads a table. If a row has more cells than the header, which the library would drop, it is kept as written."""
    start = len(state.tokens)
    if not (is_table := table(state, first_line, end_line, silent)) or silent:
        return is_table
    inline = [token for token in state.tokens[start:] if token.type == "inline"]
    for line in (first_line, *range(first_line + 2, state.line)):
        row = [token for token in inline if token.map == [line, line + 1]]
        cells = _cells(state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]], len(row))
        if any(cells[len(row) :]):
            del state.tokens[start:]
            written = state.push("code_block", "code", 0)
            written.content = state.getLines(first_line, state.line, state.blkIndent, False)
            written.map, written.meta = [first_line, state.line], {"is_table": True}
            break
        for token, text in zip(row, chain(cells, repeat("")), strict=False):
            token.content = text
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Reads emphasis made with stars. Underscores stay, as they mostly belong to code."""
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
    if not (match := _LINE_BREAK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("softbreak", "br", 0)
        state.pending += "\u00a0" * len(match[1].expandtabs(4))
    state.pos = match.end()
    return True


_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
# An image becomes a link. A reference definition, a backslash or an entity would vanish, although a judge reads it.
_MARKDOWN.disable(["image", "reference", "escape", "entity"])
_MARKDOWN.inline.ruler.before("escape", "formula", _formula)
_MARKDOWN.inline.ruler.at("emphasis", _emphasis)
_MARKDOWN.inline.ruler.at("newline", _line_break)
_MARKDOWN.inline.ruler.at("link", _web_link)
_MARKDOWN.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})


def _with_formulas_on_one_line(text: str) -> str:
    """Joins the lines of each displayed formula, but never the rows of a table."""
    blocks = _MARKDOWN.parse(text) if "|" in text else []
    tables = [range(*block.map) for block in blocks if block.map and (block.type == "table_open" or block.meta)]
    joined, position = "", 0
    while match := _CODE_OR_DISPLAYED.search(text, position):
        lines = [text.count("\n", 0, end) for end in match.span()]
        is_in_table = any(line in rows for line in lines for rows in tables)
        if match["code"]:
            part, end = match[0], match.end()
        elif is_in_table or are_prices(match) or re.search(r"\n\s*[\n>]", match[0]):
            # What looked like its end may be where a real formula starts.
            part, end = match[0][:2], match.start() + 2
        else:
            part, end = match[0].replace("\n", BREAK_IN_A_FORMULA), match.end()
        joined += text[position : match.start()] + part
        position = end
    return joined + text[position:]


def to_html(text: str) -> str:
    tokens = _MARKDOWN.parse(_with_formulas_on_one_line(re.sub(r"\r\n?", "\n", text)))
    # The parser drops whatever is nested deeper than its limit.
    if any(token.level >= _MARKDOWN.options["maxNesting"] - 1 for token in tokens):
        return f"<pre>{escape(text)}</pre>"
    for token in (part for block in tokens for part in (block, *(block.children or ()))):
        # The security policy forbids the inline styles that align a table's columns.
        token.attrs.pop("style", None)
        if token.type == "list_item_open" and token.info:
            token.attrs["value"] = token.info
        if token.type == "fence" and not _LANGUAGE.fullmatch(token.info.strip()):
            token.content, token.info = f"{token.info}\n{token.content}", ""
        if token.type == "link_open":
            if not str(token.attrs["href"]).lower().startswith(("http://", "https://")):
                del token.attrs["href"]
            token.attrs |= {"target": "_blank", "rel": "noopener noreferrer nofollow"}
    html = str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
    return html.replace(BREAK_IN_A_FORMULA, "\n").replace(_ESCAPED_BAR, "|")
