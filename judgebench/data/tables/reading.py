"""Reads users' files: JSONL, JSON, CSV, TSV, xlsx and Parquet tables, and plain text."""

import codecs
import io
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import field_validator
from pydantic_core import from_json

from judgebench.data.tables import sheets
from judgebench.data.tables.content import (
    OUR_ROW,
    file_content,
    file_size,
    refuse_unread_format,
)
from judgebench.data.tables.parquet import parquet_records
from judgebench.data.tables.rows import MAX_NESTING, MAX_TEXT_LENGTH, Row, column_name
from judgebench.data.tables.workbooks import chosen_pages, workbook_pages
from judgebench.errors import InputError
from judgebench.messages import note, worded
from judgebench.records import FORMAT_VERSION
from judgebench.settings import Settings

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
SUFFIXES = (*JSON_SUFFIXES, ".csv", ".tsv", ".xlsx", ".parquet")

# Where the row of a log's line that is no JSON holds the cause. No header has this name, for its space.
BROKEN = "broken line"

_Records = Iterable[tuple[int, Any]]
# Lists of objects that belong to one row, and so are no table.
_PARTS_OF_A_ROW = ("messages", "choices", "turns", "conversations", "conversation", "games", "user_input")
# By these, an object is known to map ids to items.
_ASKED_IN_AN_ITEM = {"question", "prompt", "input", "turns", "messages"}
# An escaped backslash and a whole pair are matched only to be passed over.
_HALF_CHARACTER = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


class _BrokenLine(NamedTuple):
    cause: str
    start: dict[str, Any]


class FileSettings(Settings):
    """Says how a user's files are read."""

    # For CSV and TSV only. JSON is always UTF-8, so a run's own files still read beside a Shift_JIS sheet.
    encoding: str = "utf-8"
    # Our name for a column -> the user's.
    columns: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    # The sheets to read from a workbook of cases. With none, all that have the same kind of header are read.
    sheets: tuple[str, ...] = ()
    # Columns that a rubric or a template names. They stay fields even where they are understood as one of ours.
    kept: tuple[str, ...] = ()
    # Columns that a check or the gate goes by, and whether the rubric takes expected results as references alone.
    needed: tuple[str, ...] = ()
    expected_is_reference: bool = False
    # Columns that hold a try's outcome, which an `is_true` check reads.
    outcomes: tuple[str, ...] = ()
    # Columns that checks compare as text, whose numbers and dates are therefore read as the sheet shows them.
    as_shown: tuple[str, ...] = ()
    # A function of the user's that turns each row into our layout.
    layout: str | None = None
    # Whether a goal makes a case, with or without a question.
    goal_asks: bool = False

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(worded("encoding_unknown", encoding=encoding)) from None
        return encoding

    @property
    def answer_columns(self) -> list[str]:
        """Gives the columns that `columns.answer=a,b` names, which hold one model's answers each."""
        names = [name.strip() for name in self.columns.get("answer", "").strip("[]").split(",") if name.strip()]
        return names if len(names) > 1 else []


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """Reads a text file, without its BOM and with every line break as a newline."""
    return _decoded(path, encoding, worded("save_as_utf8"))


def read_rows(
    path: Path,
    files: FileSettings,
    expected: Collection[str] = (),
    essential: Sequence[Collection[str]] = (),
    *,
    logs: bool = False,
) -> list[Row]:
    """Reads every row that is not empty. The `expected` column names tell a sheet's header from a title above it.

    Of a workbook one sheet is read, unless `essential` gives the kinds of column that make a sheet of cases. With
    `logs`, a broken line among chat logs is a row with what could be read of it, and the cause under BROKEN.
    """
    mapped = {column_name(theirs): column_name(ours) for ours, theirs in files.columns.items()}
    kinds = [{*names, *(theirs for theirs in mapped if mapped[theirs] in names)} for names in essential]
    unit, records = _records(path, files, {*expected, *mapped, *map(column_name, files.answer_columns)}, kinds)
    layouts: dict[tuple[str, ...], dict[str, str]] = {}
    rows = []
    for number, record in records:
        row = Row(path, unit, number, {}, {})
        if isinstance(record, _BrokenLine):
            if not logs:
                raise InputError(worded("line_not_an_object", path=path, number=number, cause=record.cause))
            values = record.start | {BROKEN: record.cause}
            rows.append(replace(row, values=values, headers={name: name for name in values}))
            continue
        if not isinstance(record, dict):
            raise row.error(worded("row_not_an_object", record=str(record)[:40]))
        if isinstance(record, sheets.Record):
            row.sheet, row.merged = record.sheet, record.merged
        keys = tuple(record)
        if keys not in layouts:
            refuse_unread_format(path, keys)
            layouts[keys] = _headers(row, keys, {} if "format_version" in record else mapped)
        row.headers = layouts[keys]
        row.values = dict(zip(row.headers, record.values(), strict=True))
        if row.values.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            _check_version(row)
        if any(value is not None for value in record.values()):
            rows.append(row)
    if not rows:
        raise InputError(worded("no_rows", path=path))
    _note_absent_columns(path, files, expected, {name for headers in layouts.values() for name in headers})
    return rows


def _note_absent_columns(path: Path, files: FileSettings, expected: Collection[str], present: set[str]) -> None:
    if present.intersection(map(column_name, files.answer_columns)):
        present.add("answer")
    absent = {ours: theirs for ours, theirs in files.columns.items() if ours in expected and ours not in present}
    # A run's own files and labelling sheets have no need of the user's names.
    if absent and not present & {"format_version", "item"}:
        note("named_column_absent", path=path, names=", ".join(absent.values()))


def rows_if_json(path: Path) -> list[Row]:
    """Reads a JSON or JSONL file's rows, so that a reader can look for its tool's layout. Any other file gives none."""
    return read_rows(path, FileSettings(), logs=True) if path.suffix.lower() in (".json", ".jsonl") else []


def _records(
    path: Path, files: FileSettings, expected: Collection[str], essential: Sequence[Collection[str]]
) -> tuple[str, _Records]:
    asking = essential[0] if essential else ()
    match path.suffix.lower():
        case suffix if suffix in JSON_SUFFIXES:
            return _json_table(path)
        case ".csv" | ".tsv":
            page = sheets.Page("", delimited_grid(path, files, expected))
            return "row", sheets.records(path, page, expected, asking, files.kept)
        case ".xlsx":
            named = files.sheets if essential else ()
            shown = {
                *files.as_shown,
                *(column_name(files.columns[name]) for name in files.columns if name in files.as_shown),
            }
            all_pages = workbook_pages(path, file_content(path))
            pages = chosen_pages(path, all_pages, expected, named, essential)
            rows = (
                row
                for page in pages
                for row in sheets.records(path, page, expected, asking, files.kept, len(pages) > 1, shown)
            )
            return "row", _within_limit(path, rows)
        case ".parquet":
            records = parquet_records(path, file_content(path))
            return "row", _within_limit(path, enumerate(records, 1))
    # That it is missing, or a folder, is said first.
    file_size(path)
    refuse_unread_format(path, ())
    raise InputError(worded("file_type_unread", path=path, suffixes=", ".join(SUFFIXES)))


def delimited_grid(path: Path, files: FileSettings, expected: Collection[str]) -> sheets.Grid:
    """Reads the cells of a CSV or TSV file."""
    return sheets.delimited_grid(path, _decoded(path, files.encoding, worded("other_encodings")), expected)


def _decoded(path: Path, encoding: str, advice: str) -> str:
    content = file_content(path)
    # The CSV that a run writes has a BOM, and must read beside a user's Shift_JIS sheet.
    encoding = "utf-8" if content.startswith(codecs.BOM_UTF8) else encoding
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        return io.TextIOWrapper(io.BytesIO(content), codec).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(worded("not_in_encoding", path=path, line=line, encoding=encoding, advice=advice)) from None
    except (LookupError, UnicodeError) as error:
        raise InputError(worded("file_unreadable", path=path, error=error)) from None


def _json_table(path: Path) -> tuple[str, _Records]:
    unit, records = _json_records(path, _decoded(path, "utf-8", worded("json_is_utf8")))
    records = list(records)
    broken = [(number, record) for number, record in records if isinstance(record, _BrokenLine)]
    is_log = any(isinstance(record, dict) and "messages" in record for _, record in records)
    if broken and not is_log:
        raise InputError(worded("line_not_an_object", path=path, number=broken[0][0], cause=broken[0][1].cause))
    return unit, records


def _json_records(path: Path, text: str) -> tuple[str, _Records]:
    if path.suffix.lower() != ".json" and not text.lstrip().startswith("["):
        return "line", _json_lines(path, text)
    try:
        document = _json(path, text)
    except ValueError as error:
        if "trailing characters" in str(error):  # JSONL is often saved as .json
            return "line", _json_lines(path, text)
        raise InputError(f"{path}: {_json_problem(error)}") from None
    if isinstance(document, dict):
        refuse_unread_format(path, document)
        # Either one row, or a wrapper such as {"data": [...]}.
        tables = [
            value
            for key, value in document.items()
            if key not in _PARTS_OF_A_ROW and isinstance(value, list) and value
            if all(isinstance(item, dict) for item in value)
        ]
        items = list(document.values())
        if items and all(isinstance(item, dict) and item.keys() & _ASKED_IN_AN_ITEM for item in items):
            tables = [[{"id": key} | item for key, item in document.items()]]
        document = tables[0] if len(tables) == 1 else document
    return "item", _within_limit(path, enumerate(document if isinstance(document, list) else [document], 1), "item")


def _json_lines(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    # Not splitlines(), which also breaks at characters that JSON strings may hold.
    for number, line in enumerate(text.split("\n"), 1):
        if not line or line.isspace():
            continue
        try:
            record = _json(path, line.removeprefix("\ufeff"))
        except ValueError as error:
            cause = _json_problem(error).replace("line 1 column", "column")
            yield number, _BrokenLine(cause, _start_of(line))
            continue
        if len(line) > MAX_TEXT_LENGTH and not line.startswith(OUR_ROW):
            yield from _within_limit(path, [(number, record)], "line")
        else:
            yield number, record


def _start_of(line: str) -> dict[str, Any]:
    """Reads the plain values before the place where a line was cut."""
    with suppress(ValueError, AttributeError):
        read = from_json(line, allow_partial=True)
        return {column_name(key): value for key, value in read.items() if not isinstance(value, list | dict)}
    return {}


def _json(path: Path, text: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        if "hex escape" not in str(error):
            raise
    # A text cut within an emoji ends in half of a surrogate pair. A run's own rows keep it, by the slower parser.
    if text.startswith(OUR_ROW):
        with suppress(RecursionError):
            return json.loads(text)
    value = from_json(_HALF_CHARACTER.sub(lambda match: "\ufffd" if match[1] else match[0], text))
    note("half_characters", path=path)
    return value


def _json_problem(error: ValueError) -> str:
    if "recursion limit" in str(error):
        return worded("nested_too_deep", max_nesting=MAX_NESTING)
    return worded("not_json", error=error)


def _within_limit(path: Path, records: _Records, unit: str = "row") -> Iterator[tuple[int, Any]]:
    for number, record in records:
        if _longest_text(record) > MAX_TEXT_LENGTH:
            raise InputError(
                worded(
                    "text_too_long",
                    path=path,
                    place=worded(f"numbered_{unit}", number=number),
                    max_text_length=MAX_TEXT_LENGTH,
                )
            )
        yield number, record


def _longest_text(value: object) -> int:
    if isinstance(value, dict | list):
        return max(map(_longest_text, value.values() if isinstance(value, dict) else value), default=0)
    return len(value) if isinstance(value, str) else 0


def _headers(row: Row, keys: tuple[str, ...], mapped: dict[str, str]) -> dict[str, str]:
    names = [column_name(key) for key in keys]
    taken = {mapped[name] for name in names if name in mapped}
    headers: dict[str, str] = {}
    for key, name in zip(keys, names, strict=True):
        # A column whose name was given to another one steps aside.
        ours = mapped.get(name, f"original_{name}" if name in taken else name)
        if ours in headers:
            raise row.error(worded("columns_of_one_name", headers=headers[ours], key=key))
        headers[ours] = key.strip()
    return headers


def _check_version(row: Row) -> None:
    version = row.decimal("format_version")
    if version is not None and version > FORMAT_VERSION:
        raise row.error(worded("row_newer", version=version, format_version=FORMAT_VERSION))
