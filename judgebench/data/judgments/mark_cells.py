"""A pass or fail mark, or a number on a rubric's scale, as people write one."""

import re
import unicodedata

from judgebench.data.tables.rows import Row
from judgebench.messages import worded
from judgebench.records import Mark

_PASS = (*"○〇◯⭕⚪◎✓✔✅☑", "o", "pass", "passed", "ok", "yes", "y", "true", "合格", "はい", "まる", "マル")
_FAIL = (*"×✕✖✗✘❌☓╳⨯", "x", "fail", "failed", "ng", "no", "n", "false", "不合格", "いいえ", "ばつ", "バツ")
_PASSED = dict.fromkeys(_PASS, True) | dict.fromkeys(_FAIL, False)
_NOT_APPLICABLE = (*"-‐–—―−ー", "n/a", "na", "対象外", "該当なし")
_NUMBER = re.compile(r"-?\d{1,9}([.,]\d{1,2}|\.\d+)?")


def plain_cell(text: str) -> str:
    """Less width, case, an emoji's variation selector and a final stop."""
    return unicodedata.normalize("NFKC", text).casefold().strip().rstrip("\ufe0e\ufe0f").rstrip(".。")


def is_marked(row: Row, name: str) -> bool:
    """Neither blank nor "not applicable"."""
    return plain_cell(row.text(name) or "-") not in _NOT_APPLICABLE


def looks_like_mark(text: str) -> bool:
    """A lone symbol counts, so that a column of △ is refused and not passed over."""
    word = plain_cell(text)
    return (
        word in (*_PASSED, *_NOT_APPLICABLE) or bool(_NUMBER.fullmatch(word)) or (len(word) == 1 and not word.isalnum())
    )


def mark(row: Row, name: str) -> Mark:
    """For a cell that is not blank. Only the rubric can say whether a number passes."""
    text = row.text(name) or ""
    word = plain_cell(text)
    if word in _PASSED:
        return Mark(_PASSED[word])
    if _NUMBER.fullmatch(word):
        return Mark(None, float(word.replace(",", ".")))
    raise unreadable(row, name, worded("allowed_marks_or_numbers"))


def unreadable(row: Row, name: str, allowed: str) -> Exception:
    text = (row.text(name) or "")[:40]
    return row.error(worded("cell_unreadable", text=text, headers=row.headers[name], allowed=allowed))
