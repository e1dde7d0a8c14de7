"""Writes a cell's number or date as its format shows it, for the formats that people use in sheets of cases."""

import datetime
import re
from decimal import ROUND_HALF_UP, Decimal

# A literal in quotes or after a backslash, a currency, or a colour, locale or padding, which shows nothing.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_DIGITS = re.compile(r"(?P<whole>[#,]*0+)(?:\.(?P<decimals>0+))?")
_DATE_PART = re.compile(r"yyyy|yy?|mm?|dd?|hh?|ss?", re.IGNORECASE)
# Excel shows these as the reader's own system writes dates.
_BY_LOCALE = ("mm-dd-yy", "m/d/yy h:mm")


def as_shown(value: object, number_format: str) -> str | None:
    """Gives the text that the sheet shows. None if the format is not one that is known here."""
    literals: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        literals.append("".join(filter(None, match.groups())))
        return "\0"

    pattern = _LITERAL.sub(set_aside, number_format).partition(";")[0]
    if isinstance(value, int | float):
        shown = _number(value, pattern) if value >= 0 or ";" not in number_format else None
    else:
        shown = None if number_format in _BY_LOCALE else _date(value, pattern)
    return shown and re.sub("\0", lambda _: literals.pop(0), shown).strip()


def _number(value: float, pattern: str) -> str | None:
    pattern = re.sub("general", "#general", pattern, flags=re.IGNORECASE)
    if "#general" in pattern:
        return pattern.replace("#general", repr(value).removesuffix(".0"))
    digits = _DIGITS.search(pattern)
    if not digits or re.search(r"[#0?/@eE]", _DIGITS.sub("", pattern, 1)):
        return None
    decimals = len(digits["decimals"] or "")
    exact = Decimal(str(value)) * (100 if "%" in pattern else 1)
    rounded = exact.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    width = digits["whole"].count("0") + (decimals and decimals + 1)
    return pattern.replace(digits[0], f"{rounded:0{width}{',' * (',' in digits['whole'])}f}", 1)


def _date(value: object, pattern: str) -> str | None:
    if not isinstance(value, datetime.date | datetime.time) or re.search(
        "mmm|ddd|[^ymdhs\\W]", re.sub(r"[^\x00-\x7f]", "", pattern.lower())
    ):
        return None

    def written(match: re.Match[str]) -> str:
        part, near = match[0].lower(), pattern[max(match.start() - 1, 0) : match.end() + 1]
        code = {
            "y": "%Y" if len(part) == 4 else "%y",
            "m": "%M" if ":" in near else "%m",
            "d": "%d",
            "h": "%H",
            "s": "%S",
        }
        text = value.strftime(code[part[0]])
        return text if len(part) > 1 else str(int(text))

    return _DATE_PART.sub(written, pattern)
