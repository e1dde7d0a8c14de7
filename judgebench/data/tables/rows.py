"""Defines a row of a user's table, with its values under normalised names, and the limits on a table's size."""

import json
import math
import re
import unicodedata
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from judgebench.errors import InputError
from judgebench.messages import worded

MAX_FILE_BYTES = 500_000_000
MAX_TEXT_LENGTH = 1_000_000
# These limit xlsx and Parquet, where a few bytes can stand for any number of cells.
MAX_CELLS, MAX_ROWS = 30_000_000, 5_000_000
# The JSON parser enforces this one.
MAX_NESTING = 200

BULLET = re.compile(r"^(?:[-*•]\s+|[・●■□☐]\s*|\d+[.)]\s+|\d+[．）]\s*|[①-⑳]\s*)")
_WHOLE_NUMBER = re.compile(r"(\d+)[.,]0{1,2}")


def check_unpacked(path: Path, *, size: int = 0, cells: int = 0, rows: int = 0) -> None:
    """Raises InputError if a compressed file unpacks to too many bytes, cells or rows."""
    limits = {
        f"{MAX_FILE_BYTES // 10**6} MB": size > MAX_FILE_BYTES,
        worded("so_many_cells", max_cells=MAX_CELLS): cells > MAX_CELLS,
        worded("so_many_rows", max_rows=MAX_ROWS): rows > MAX_ROWS,
    }
    if passed := next((limit for limit, over in limits.items() if over), None):
        raise InputError(worded("unpacks_too_large", path=path, passed=passed))


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    """Normalises a header. `Question ID`, `question-id` and `questionId` are all `question_id`."""
    name = unicodedata.normalize("NFKC", header).strip().removeprefix("\ufeff")
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    return re.sub(r"[\s_-]+", "_", name.casefold()).strip("_")


def as_text(value: object) -> str | None:
    """Writes a value as a person would read it. Gives None for null and NaN, but never for the words `None` or `NA`."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else repr(value).removesuffix(".0")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def as_id(value: object) -> str | None:
    """Writes a value as an id, with one spelling for `11`, `"11"` and the `11.0` that spreadsheets write."""
    text = (as_text(value) or "").strip()
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text or None


class Heading(NamedTuple):
    """Describes the sheet that a row is on. That of a CSV file has no name."""

    name: str
    header_row: int
    # The column names by which the header was found.
    expected: frozenset[str]
    one_of_several: bool = False


@dataclass(slots=True)
class Row:
    """Holds one row of a table, and its place for messages.

    A sheet's values are text, with "" for a blank and None for an error. JSON and Parquet keep their types.
    """

    path: Path
    unit: str
    number: int
    values: dict[str, Any]
    # Each name in `values`, as the file spells it.
    headers: dict[str, str]
    sheet: Heading | None = None
    # The headers of the cells that are merged with one above, each with the row where that begins.
    merged: dict[str, int] = field(default_factory=dict)
    # For a case that has a point on each of several rows: the numbers of those rows.
    point_rows: tuple[int, ...] = ()

    @property
    def place(self) -> str:
        sheet = worded("in_sheet", name=self.sheet.name) if self.sheet and self.sheet.one_of_several else ""
        return f"{self.path}{sheet}, {self.numbered}"

    @property
    def numbered(self) -> str:
        return worded(f"numbered_{self.unit}", number=self.number)

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def spelled(self) -> dict[str, Any]:
        """Gives the values under the file's own names, whatever `columns` maps."""
        return {column_name(self.headers[name]): value for name, value in self.values.items()}

    def rewritten(self, /, *dropped: str, **added: Any) -> "Row":
        """Gives a copy of the row without the `dropped` columns and with the `added` ones."""
        values = {name: value for name, value in self.values.items() if name not in dropped} | added
        return replace(self, values=values, headers={name: self.headers.get(name, name) for name in values})

    def column(self, *names: str) -> str | None:
        """Gives the first of these columns that the row has."""
        return next((name for name in names if name in self.values), None)

    def get(self, *names: str) -> Any:
        """Gives the first value in these columns that is not null."""
        for name in names:
            if (value := self.values.get(name)) is not None:
                return value
        return None

    def text(self, *names: str) -> str | None:
        """Gives the first value in these columns as trimmed text, or None if it is blank."""
        return (as_text(self.get(*names)) or "").strip() or None

    def id(self, *names: str) -> str | None:
        return as_id(self.get(*names))

    def decimal(self, *names: str) -> float | None:
        """Gives the first value in these columns as a number, or None if it is blank.

        Raises InputError for other text.
        """
        text = self.text(*names)
        if text is None:
            return None
        try:
            # A comma before three digits may mark thousands, so that one is not guessed.
            number = float(re.sub(r",(?=\d{1,2}$)", ".", text))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.error(worded("not_a_number", column=self.column(*names), text=text[:40]))
        return number

    def turn(self) -> int | None:
        turn = self.decimal("turn")
        if turn is not None and (turn < 1 or not turn.is_integer()):
            raise self.error(worded("turn_not_whole", turn=turn))
        return None if turn is None else int(turn)
