"""Which sheets of a workbook are read, and what is said of the others."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from pathlib import Path

from judgebench.data.tables.rows import column_name
from judgebench.data.tables.sheets import Page, header_fit, header_index
from judgebench.errors import InputError
from judgebench.messages import Note, note, some_of, unchecked, worded

_Kinds = Sequence[Collection[str]]


def chosen_pages(
    path: Path, pages: list[Page], expected: Collection[str], named: Sequence[str], essential: _Kinds
) -> list[Page]:
    """The `named` sheets, or else the best visible fit and every other with the same `essential` kinds of column."""
    if named:
        return _named_pages(path, pages, named)
    if not (visible := [page for page in pages if not page.hidden]):
        return []
    headers = {page.name: _header(page, expected) for page in pages}
    kinds = {name: [not header.keys().isdisjoint(kind) for kind in essential] for name, header in headers.items()}
    known = {page.name: header_fit(page.grid, expected)[0] for page in visible}
    best = max(visible, key=lambda page: (kinds[page.name], known[page.name])).name
    names = [name for name in known if name == best or (any(kinds[best]) and kinds[name] == kinds[best])]
    missed = []
    for page in pages:
        if page.name not in names and (why := _why_cases_are_unread(page, headers[best], expected, essential)):
            unchecked("sheet_of_cases_unread", path=path, name=page.name, why=why, read=",".join(names))
            missed.append(page.name)
    others = [name for name in known if name not in names + missed and (known[name] or not known[best] or names[1:])]
    if others:
        note("one_sheet_read", path=path, sheet=some_of(names, 20), names=some_of(others))
    elif len(names) > 1:
        note("sheets_read", path=path, names=some_of(names, 20))
    return [page for page in pages if page.name in names]


def _named_pages(path: Path, pages: list[Page], named: Sequence[str]) -> list[Page]:
    by_name = {column_name(page.name): page for page in pages}
    if absent := [name for name in named if column_name(name) not in by_name]:
        there = some_of(page.name for page in pages if not page.hidden)
        raise InputError(worded("sheets_absent", path=path, absent=some_of(absent), there=there))
    return [page for name, page in by_name.items() if name in map(column_name, named)]


def _header(page: Page, expected: Collection[str]) -> dict[str, str]:
    cells = page.grid[header_index(page.grid, expected)][1]
    return {column_name(cell): cell for cell in cells if 0 < len(cell) < 200}


def _why_cases_are_unread(
    page: Page, model: dict[str, str], expected: Collection[str], essential: _Kinds
) -> list[Note]:
    """Nothing for a cover, notes or an empty form. `model` is the header of a sheet that is read."""
    familiar = {*expected, *model}
    header = _header(page, familiar)
    wanted = {name: kind for kind in essential for name in model if name in kind}
    if not wanted or header_index(page.grid, familiar) == len(page.grid) - 1:
        return []
    strange = [name for name in header if name not in familiar]
    lacking = [name for name, kind in wanted.items() if header.keys().isdisjoint(kind)]
    typos = {name: close[0] for name in lacking if (close := get_close_matches(name, strange, 1, 0.7))}
    alike = len(header) - len(strange) + len(typos)
    has_essential = len(lacking) - len(typos) < len(wanted)
    if alike < min(2, len(model)) or not (has_essential or 2 * alike > max(len(model), len(header))):
        return []
    if len(lacking) == len(strange) == 1:
        typos = {lacking[0]: strange[0]}
    causes = [
        Note("sheet_header_mistyped", {"name": model[name], "typed": header[typos[name]]})
        if name in typos
        else Note("sheet_without_column", {"name": model[name]})
        for name in lacking
    ]
    return [Note("sheet_hidden")] * page.hidden + causes or [Note("sheet_header_differs")]
