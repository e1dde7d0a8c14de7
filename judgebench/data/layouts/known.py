"""Lists the layouts, and reads a file by the first that matches any of its rows."""

from dataclasses import replace

from judgebench.config.plugins import users_function
from judgebench.data.layouts import other_tools
from judgebench.data.layouts.base import Layout
from judgebench.data.layouts.preferences import Preferences
from judgebench.data.layouts.requests import Dify, OpenAiBatch, RequestLog
from judgebench.data.tables.reading import BROKEN, FileSettings
from judgebench.data.tables.rows import Row, column_name
from judgebench.messages import note, some_of, worded

LAYOUTS: tuple[type[Layout], ...] = (
    other_tools.Promptfoo,
    Preferences,
    OpenAiBatch,
    RequestLog,
    Dify,
    other_tools.Shaberi,
    other_tools.ArenaHard,
    other_tools.DeepEval,
    other_tools.Ragas,
    other_tools.ShareGpt,
    other_tools.Alpaca,
)


def in_our_columns(rows: list[Row], files: FileSettings, *, answers: bool) -> list[Row]:
    """Rewrites a file's rows in our columns, by the user's `layout` function and then by any layout that matches."""
    if "format_version" in rows[0].values:
        return rows
    if files.layout:
        rows = _by_users_function(rows, files.layout)
    layouts = [kind(files, answers) for kind in LAYOUTS]
    if layout := next((candidate for candidate in layouts if any(map(candidate.matches, rows))), None):
        for row in rows:
            if not layout.matches(row) and any(other.matches(row) for other in layouts):
                raise row.error(worded("layouts_mixed", first=next(filter(layout.matches, rows)).numbered))
        rows = layout.rewritten(rows)
    return [other_tools.with_usual_cells(row, files.kept) for row in rows]


def _by_users_function(rows: list[Row], name: str) -> list[Row]:
    """Has the user's function turn each row into one of ours, a list of them, or None to leave it out."""
    function, ours, left_out = users_function("layout", name), [], []
    for row in rows:
        try:
            returned = (
                row.values
                if BROKEN in row.values
                else function({row.headers[key]: row.values[key] for key in row.values})
            )
        except Exception as error:  # the user's code
            raise row.error(worded("layout_raised", layout=name, exception=type(error).__name__, error=error)) from None
        records = returned if isinstance(returned, list) else [] if returned is None else [returned]
        if not all(isinstance(record, dict) for record in records):
            raise row.error(worded("layout_gave_no_row", layout=name))
        left_out += [row.numbered] * (not records)
        for record in records:
            headers = {key if key == BROKEN else column_name(str(key)): str(key) for key in record}
            ours.append(replace(row, values=dict(zip(headers, record.values(), strict=True)), headers=headers))
    if not ours:
        raise rows[0].error(worded("layout_gave_no_row", layout=name))
    if left_out:
        note("layout_left_out", layout=name, count=len(left_out), names=some_of(left_out))
    return ours
