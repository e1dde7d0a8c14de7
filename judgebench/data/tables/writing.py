"""Writes CSV and xlsx that Excel opens as they are: text stays text, and numbers stay numbers."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from judgebench.messages import worded

Cell = str | int | float | None

EXCEL_CELL_LIMIT = 32_767

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_NOT_XML = re.compile(r"[\ud800-\udfff\ufffe\uffff]")
_XLSX_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
# What Excel would run as a formula, or rewrite as a number, date or truth value.
_CONVERTED = re.compile(
    rf"\s*([=+\-@＝＋－＠]|(true|false)\s*$|(?=\D*\d)([\d\s.,:/%+\-e$¥￥€£()年月日時分]|[ap]m|{_MONTH}){{1,40}}$)",
    re.IGNORECASE,
)
_SHOWN_UNCHANGED = re.compile(r"0|[1-9][0-9]{0,10}")


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    # In characters, for the columns that need no more than a glance however long their text is.
    widths: Mapping[str, int] = field(default_factory=dict)
    # The columns that a person fills in, each with the entries to offer.
    inputs: Mapping[str, Sequence[str]] = field(default_factory=dict)


def csv_bytes(sheet: Sheet) -> bytes:
    """Writes a sheet as CSV with a BOM, without which Excel does not read UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([_csv_cell(cell) for cell in row] for row in (sheet.columns, *sheet.rows))
    return text.getvalue().encode("utf-8-sig")


def xlsx_bytes(sheets: Sequence[Sheet]) -> bytes:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    for sheet in sheets:
        page = book.create_sheet(sheet.title)
        _lay_out(page, sheet)
        _fill(page, sheet)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def put(cell: Any, value: Cell) -> None:
    """Puts a value into an openpyxl cell, so that Excel keeps a text as text."""
    cell.value = _storable(_XLSX_ESCAPE.sub("_x005F_", value)) if isinstance(value, str) else value
    if isinstance(value, str) and value:
        cell.data_type = "s"  # openpyxl would store `=1+1` as a formula and `#N/A` as an error
        if _CONVERTED.match(value):
            cell.quotePrefix = True  # and so it stays after someone edits the cell


def _storable(text: str) -> str:
    """Makes a text fit for a cell: control characters become their pictures (␀), and a text that is too long is cut."""
    text = _CONTROL.sub(lambda match: chr(0x2400 + ord(match[0])), text.replace("\r\n", "\n").replace("\r", "\n"))
    text = _NOT_XML.sub("\ufffd", text)
    units = text.encode("utf-16-le")  # Excel counts an emoji as two
    if len(units) <= 2 * EXCEL_CELL_LIMIT:
        return text
    mark = worded("cell_cut")
    return units[: 2 * (EXCEL_CELL_LIMIT - len(mark))].decode("utf-16-le", "ignore") + mark


def _csv_cell(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    # CSV has no types, so only a visible apostrophe keeps such a text from being converted.
    return _storable(f"'{cell}" if _CONVERTED.match(cell) and not _SHOWN_UNCHANGED.fullmatch(cell) else cell)


def _lay_out(page: Any, sheet: Sheet) -> None:
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    last_row = len(sheet.rows) + 1
    page.freeze_panes = "A2"
    if len(sheet.columns) > 1:
        page.auto_filter.ref = f"A1:{get_column_letter(len(sheet.columns))}{last_row}"
    for index, name in enumerate(sheet.columns):
        letter = get_column_letter(index + 1)
        texts = (cell for row in sheet.rows[:200] if isinstance(cell := row[index], str))
        # Japanese characters are twice as wide.
        longest = max(len(text) + sum(letter > "\u2e7f" for letter in text[:70]) for text in (name, *texts))
        page.column_dimensions[letter].width = sheet.widths.get(name, min(max(longest + 4, 10), 70))
        if choices := sheet.inputs.get(name):
            # Offered and not enforced, since other spellings are read too.
            offer = DataValidation(type="list", formula1=f'"{",".join(choices)}"', allow_blank=True)
            offer.add(f"{letter}2:{letter}{last_row}")
            page.data_validations.append(offer)


def _fill(page: Any, sheet: Sheet) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font, PatternFill

    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    grey, yellow = PatternFill("solid", fgColor="E7E6E6"), PatternFill("solid", fgColor="FFF2CC")
    for number, row in enumerate((sheet.columns, *sheet.rows)):
        cells = []
        for name, value in zip(sheet.columns, row, strict=True):
            put(cell := WriteOnlyCell(page), value)
            cell.alignment = wrapped
            if number == 0:
                cell.font, cell.fill = bold, grey
            if name in sheet.inputs:
                cell.fill = yellow
            cells.append(cell)
        page.append(cells)
