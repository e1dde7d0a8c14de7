"""Reads CSV, TSV and xlsx as people save them: finds the delimiter, the header row and the rows under it."""

import csv
import datetime
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from itertools import islice, zip_longest
from pathlib import Path

from judgebench.data.tables.rows import MAX_TEXT_LENGTH, Heading, column_name
from judgebench.errors import InputError
from judgebench.messages import note, some_of, unchecked, worded
from judgebench.records import REMARKS

# A literal in quotes or after a backslash, a currency, or a colour, locale or padding, which shows nothing.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_DIGITS = re.compile(r"(?P<whole>[#,]*0+)(?:\.(?P<decimals>0+))?")
_DATE_PART = re.compile(r"yyyy|yy?|mm?|dd?|hh?|ss?", re.IGNORECASE)
# Excel shows these as the reader's own system writes dates.
_BY_LOCALE = ("mm-dd-yy", "m/d/yy h:mm")
_LABEL = re.compile(r"\W*((grand|sub)?totals?|average|passrate|[合小総累]?計|総合計|集計|平均|合格[率数])\W*")
_FIGURE = re.compile(r"[-+]?\d[\d\s.,/%]*[件点問]?|#DIV/0!|=[A-Z(].*")
# The rows that are not empty, each with the number that a spreadsheet shows beside it.
Grid = list[tuple[int, list[str]]]
_HEADER_WITHIN = 20
# A code fence, or the rule under a table's header. A table copied from a chat has these, and they would read as cases.
_MARKDOWN = re.compile(r"(?:`{3,}|~{3,}) ?\w*|:?-{3,}:?")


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


class Totals:
    """Recognises the rows of totals in a sheet, which are not cases."""

    def __init__(
        self,
        header: list[str],
        expected: Collection[str],
        asking: Collection[str],
        last_row: int,
        sums: Mapping[int, set[int]],
    ) -> None:
        names = list(enumerate(map(column_name, header)))
        self._known = {index for index, name in names if name in expected}
        self._asking = {index for index, name in names if name in asking}
        self._last_row, self._sums = last_row, sums

    def include(self, number: int, cells: list[str]) -> bool:
        """Whether this row is one of the totals."""
        sums = self._sums.get(number, set())
        typed = [index for index, cell in enumerate(cells) if cell and index not in sums]
        if not typed:
            return True
        label, *figures = typed
        if not _is_label(cells[label]) or not all(_FIGURE.fullmatch(cells[index]) for index in figures):
            return False
        if sums:
            return True
        # To the right of the question, "Total" may be a point of the case above.
        if not self._asking or label > min(self._asking):
            return False
        is_last = number == self._last_row
        if label not in self._asking:
            return is_last or self._asking.isdisjoint(figures)
        # "Total" may be a question, unless the columns that a case fills are all blank.
        return is_last and bool(figures) and len(self._known) > 1 and self._known.isdisjoint(figures)


def _is_label(cell: str) -> bool:
    return len(cell) < 20 and bool(_LABEL.fullmatch("".join(unicodedata.normalize("NFKC", cell).casefold().split())))


@dataclass
class Page:
    """Holds one sheet's cells as text, with what its formatting says about them."""

    name: str
    grid: Grid
    # By row and column index, the row where a merged cell begins.
    merged: dict[int, dict[int, int]] = field(default_factory=dict)
    hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    struck_rows: set[int] = field(default_factory=set)
    # By row, the indexes of the cells of Excel's error type.
    errors: dict[int, set[int]] = field(default_factory=dict)
    # By row, the indexes of the cells that add up other rows, or are in a Table's totals row.
    sums: dict[int, set[int]] = field(default_factory=dict)
    # By row and column index, a number or a date with the format that shows it.
    formatted: dict[tuple[int, int], tuple[object, str]] = field(default_factory=dict)


class Record(dict[str, str | None]):
    """Holds one row's cells by header, and the sheet that it is on."""

    sheet: Heading
    merged: dict[str, int]


def delimited_grid(path: Path, text: str, expected: Collection[str]) -> Grid:
    """Splits CSV or TSV text into cells, with the delimiter that best shows the `expected` columns."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_LENGTH))

    def fit(delimiter: str) -> tuple[int, int]:
        top: Grid = []
        with suppress(InputError):
            top.extend(islice(_split(path, text[:MAX_TEXT_LENGTH], delimiter), _HEADER_WITHIN))
        known, width = header_fit(top, expected)
        return known, width if known or not top else len(top[0][1])

    delimiters = "\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|"
    grid = list(_split(path, text, max(delimiters, key=fit)))
    for number, cells in grid[header_index(grid, expected) + 1 :] if grid else ():
        if all(_MARKDOWN.fullmatch(cell) for cell in cells if cell):
            raise InputError(worded("trouble_in_row", path=path, number=number, cause=worded("markdown_in_csv")))
    return grid


def _split(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, because a quote left open would otherwise swallow the rows after it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True)
    number = 0
    try:
        for number, raw in enumerate(reader, 1):
            cells = [cell.strip() for cell in raw]
            if any(cells):
                yield number, cells
    except csv.Error as error:
        cause = (
            worded("cell_too_long", max_text_length=MAX_TEXT_LENGTH)
            if "field limit" in str(error)
            else worded("quote_not_closed")
        )
        raise InputError(worded("trouble_in_row", path=path, number=number + 1, cause=cause)) from None


def _row_fit(cells: list[str], expected: Collection[str]) -> tuple[int, int]:
    names = [column_name(cell) for cell in cells if 0 < len(cell) < 200]
    return len({name for name in names if name in expected}), len(names)


def header_fit(grid: Grid, expected: Collection[str]) -> tuple[int, int]:
    """Scores the likeliest header row: how many `expected` columns it names, and how many cells it fills."""
    return max((_row_fit(cells, expected) for _, cells in grid[:_HEADER_WITHIN]), default=(0, 0))


def header_index(grid: Grid, expected: Collection[str]) -> int:
    best = header_fit(grid, expected)
    return next(index for index, (_, cells) in enumerate(grid) if _row_fit(cells, expected) == best)


def records(
    path: Path,
    page: Page,
    expected: Collection[str],
    asking: Collection[str],
    kept: Collection[str],
    one_of_several: bool = False,
    shown: Collection[str] = (),
) -> Iterator[tuple[int, Record]]:
    """Gives the rows under the header, which is the row near the top that names the most expected columns.

    `asking` has the names of a question's column, and `kept` those of the columns that a rubric or template uses. The
    columns in `shown` are read as their formats show them.
    """
    if not (grid := page.grid):
        return
    start = header_index(grid, expected)
    header_number, header = grid[start]
    for number, lower in grid[start + 1 : start + 2]:
        if any(top <= header_number for top in page.merged.get(number, {}).values()):
            header = _with_lower_tier(header, lower, expected, kept)
    sheet = Heading(page.name, header_number, frozenset(expected), one_of_several)
    place = worded("place_of_sheet", path=path, name=page.name) if one_of_several else path
    named = {index: name for index, name in enumerate(header) if name}
    if len(set(named.values())) < len(named):
        twice = some_of(name for name in named.values() if header.count(name) > 1)
        raise InputError(worded("header_repeated", place=place, header_number=header_number, twice=twice))
    width = max(named) + 1
    totals = Totals(header, expected, asking, grid[-1][0], page.sums)
    read, skipped, unknown_formats = [], [], []
    as_text = [index for index, name in named.items() if column_name(name) in shown]
    for number, cells in grid[start + 1 :]:
        merged = page.merged.get(number, {})
        if any(top <= header_number for top in merged.values()):
            continue  # the lower tier of the header
        if totals.include(number, cells):
            skipped.append(number)
            continue
        if any(cells[width:]):
            raise InputError(worded("more_cells_than_headers", place=place, number=number, header_number=header_number))
        record = Record({name: cells[index] if index < len(cells) else "" for index, name in named.items()})
        for index in (index for index in as_text if (number, index) in page.formatted):
            text = as_shown(*page.formatted[number, index])
            record[named[index]] = text or record[named[index]]
            unknown_formats += [f"{named[index]} {number}"] * (text is None)
        record.sheet, record.merged = sheet, {named[index]: top for index, top in merged.items() if index in named}
        # Exports that were pasted together repeat their header.
        if cells != header and any(record.values()):
            record.update({named[index]: None for index in page.errors.get(number, ()) if index in named})
            read.append(number)
            yield number, record
    for key, numbers in (
        ("totals_skipped", skipped),
        ("hidden_rows_read", sorted(page.hidden_rows.intersection(read))),
        ("struck_rows_read", sorted(page.struck_rows.intersection(read))),
    ):
        if numbers:
            note(key, place=place, count=len(numbers), names=some_of(map(str, numbers)))
    if unknown_formats:
        unchecked("cell_format_unknown", place=place, names=some_of(unknown_formats))
    _note_errors(place, page, read, named, kept)


def _with_lower_tier(upper: list[str], lower: list[str], expected: Collection[str], kept: Collection[str]) -> list[str]:
    """Names the columns under a heading that spans several by the header's lower row."""
    names, heading = [], ""
    cells = list(zip_longest(upper, lower, fillvalue=""))
    for (above, below), (next_above, next_below) in zip(cells, [*cells[1:], ("", "")], strict=True):
        heading = above or heading
        if not below or (above and (next_above or not next_below)):
            names.append(above)
        elif column_name(heading) in expected and column_name(below) not in (*expected, *kept):
            # Alone, the lower name would hide that the column holds what is expected.
            names.append(f"{heading} {below}")
        else:
            names.append(below)
    return names


def _note_errors(place: object, page: Page, read: list[int], named: dict[int, str], kept: Collection[str]) -> None:
    if not page.errors:
        return
    from openpyxl.utils import get_column_letter

    rows = dict(page.grid)
    remarks = {index for index, name in named.items() if column_name(name) in {*REMARKS} - {*kept}}
    for report, columns in ((unchecked, named.keys() - remarks), (note, remarks)):
        cells = [
            f"{get_column_letter(index + 1)}{number} ({rows[number][index]})"
            for number in read
            for index in sorted(columns.intersection(page.errors.get(number, ())))
        ]
        if cells:
            report("error_cells", place=place, count=len(cells), names=some_of(cells))
