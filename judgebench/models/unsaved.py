"""Sets aside the replies that arrived while the cache could not take them. They wait beside it for the next run."""

import json
import secrets
from pathlib import Path

from judgebench.messages import worded

UNSAVED_FORMAT = 1
# The model's fingerprint, the request's key and the reply as JSON.
Row = tuple[str, str, str]


def set_aside(folder: Path, rows: list[Row]) -> None:
    draft = folder / f"unsaved-{secrets.token_hex(8)}.part"
    try:
        draft.write_text(json.dumps({"format": UNSAVED_FORMAT, "rows": rows}), encoding="utf-8")
        draft.replace(draft.with_suffix(".json"))
    finally:
        draft.unlink(missing_ok=True)


def waiting(folder: Path) -> dict[Path, list[Row]]:
    """Reads the rows that were set aside, by file."""
    rows_by_file = {}
    for path in folder.glob("unsaved-*.json"):
        try:
            content = json.loads(path.read_text(encoding="utf-8"))
            if content["format"] == UNSAVED_FORMAT:
                rows_by_file[path] = [(model, request, reply) for model, request, reply in content["rows"]]
        except FileNotFoundError:  # Another process has just moved it in.
            continue
        except (ValueError, KeyError, TypeError):
            raise OSError(worded("side_file_damaged", name=path.name)) from None
    return rows_by_file
