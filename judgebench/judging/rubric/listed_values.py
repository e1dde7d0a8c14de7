"""Reads the list that a check is given in a cell, and tells when one text may really be several."""

import re

from judgebench.data.questions.turns import list_in
from judgebench.data.tables.rows import BULLET, as_text

# Between words, and not within a number such as 1,000.
_COMMA = re.compile(r"(?<!\d)[,，]|[,，](?!\d)")
_SEMICOLON = re.compile(r"[、;；]")
_OTHER_SEPARATOR = re.compile(
    r"[・･／｜|　\t]|\A[「『“\"'].*[」』”\"']\Z|[^\x00-\x7f] +[^\x00-\x7f]| (/|OR) |"
    r"\A[^\W\d][\w ]*(/[^\W\d][\w ]*)+\Z"
)


def items_in(cell: str) -> tuple[str, ...]:
    """Gives the items of JSON's or Python's list, or of one with an item on each line, with or without a bullet."""
    listed = list_in(cell) if not cell.startswith("{") else list_in(f"[{cell}]")
    lines = [BULLET.sub("", line.strip()) for line in cell.split("\n")] if listed is None else map(as_text, listed)
    return tuple(item for line in lines if (item := (line or "").strip()))


def may_hold_unsplit_items(cell: str, *, bans: bool) -> bool:
    """Tells whether a line that is read as one item may hold several.

    A bulleted line is one item. With `bans`, every line is tested, and more separators count.
    """
    if list_in(cell) is not None:
        return False
    lines = [line.strip() for line in cell.split("\n")]
    if not bans:
        return len(lines) == 1 and not BULLET.match(cell) and bool(_COMMA.search(cell) or _SEMICOLON.search(cell))
    return any(
        line.count(line[0]) > 1 and not line[0].isascii()
        if BULLET.match(line)
        else _COMMA.search(line) or _SEMICOLON.search(line) or _OTHER_SEPARATOR.search(line)
        for line in lines
    )


def text_may_be_a_list(text: str) -> bool:
    """Whether a rubric's banned text may be several. A sentence with a comma is taken as it is."""
    pieces = _COMMA.split(text)
    are_words = len(pieces) > 1 and all(len(piece.split()) == 1 for piece in pieces)
    return are_words or "\n" in text.strip() or bool(_SEMICOLON.search(text) or _OTHER_SEPARATOR.search(text))
