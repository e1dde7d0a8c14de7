"""A rubric in a sheet: a criterion on each row below the header."""

from pathlib import Path
from typing import Any

from judgebench.data.judgments.mark_cells import mark
from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.data.tables.rows import Row
from judgebench.errors import InputError
from judgebench.messages import note, some_of, worded

_NAME = ("name", "criterion", "criteria", "観点", "評価観点", "共通観点", "評価項目", "項目", "名前")
_DESCRIPTION = ("description", "基準", "評価基準", "判定基準", "説明", "内容")
_MUST_PASS = ("must_pass", "必須")
_OTHERS: dict[str, tuple[str, ...]] = {
    "weight": ("weight", "重み"),
    "scale": ("scale", "尺度"),
    "pass_at": ("pass_at", "合格点"),
}
_OTHERS |= {name: (name,) for name in ("check", "value", "column")}
HEADERS = (*_NAME, *_DESCRIPTION)


def criteria_in_table(path: Path, encoding: str) -> list[Any]:
    rows = read_rows(path, FileSettings(encoding=encoding), HEADERS)
    first = rows[0]
    if not first.column(*HEADERS):
        raise InputError(worded("rubric_needs_header", path=path))
    used = {first.column(*names) for names in (_NAME, _DESCRIPTION, _MUST_PASS, *_OTHERS.values())}
    if unused := [header for name, header in first.headers.items() if name not in used]:
        note("rubric_columns_unused", path=path, names=some_of(unused))
    return [_criterion(row) for row in rows if row.text(*_NAME) or row.text(*_DESCRIPTION)]


def _criterion(row: Row) -> dict[str, Any]:
    name, description = row.text(*_NAME), row.text(*_DESCRIPTION)
    entry: dict[str, Any] = {"name": name or description, "description": (name and description) or ""}
    if text := row.text(*_MUST_PASS):
        marked = mark(row, row.column(*_MUST_PASS) or "") if text != "必須" else None
        entry["must_pass"] = marked is None or bool(marked.passed or marked.score)
    return entry | {key: text for key, names in _OTHERS.items() if (text := row.text(*names))}
