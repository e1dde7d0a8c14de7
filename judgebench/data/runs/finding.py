"""Which files a list of files and folders means."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from judgebench.data.runs.folder import ANSWERS, SUMMARY, UNSAVED, RunFolder
from judgebench.data.tables.reading import JSON_SUFFIXES, SUFFIXES
from judgebench.errors import InputError
from judgebench.identity import by_number
from judgebench.messages import worded


def table_files(paths: Sequence[Path], own_name: str) -> dict[Path, str]:
    """Each file once, with a name for it. A run's or a sweep's folder means only its files called `own_name`."""
    listed = [file for path in paths for file in (_in_folder(path, own_name) if path.is_dir() else [path])]
    files = list({file.resolve(): file for file in listed}.values())
    for file in files:
        if file.name == own_name and file.is_file():
            RunFolder(file.parent).refuse_lost_rows(own_name)
    # before/answers.csv and after/answers.csv are two models.
    stems = Counter(file.stem for file in files)
    longer = {file: f"{file.absolute().parent.name}/{file.stem}" for file in files}
    longer_counts = Counter(longer.values())
    return {
        file: file.stem if stems[file.stem] == 1 else longer[file] if longer_counts[longer[file]] == 1 else str(file)
        for file in files
    }


def _in_folder(folder: Path, own_name: str) -> list[Path]:
    if runs := [
        file
        for file in sorted(folder.rglob(own_name), key=by_number)
        if is_ours(file) and not file.parent.name.startswith(UNSAVED)
    ]:
        return runs
    files = [
        file
        for file in sorted(folder.iterdir())
        # Excel keeps a `~$` file beside a workbook that is open.
        if file.is_file() and file.suffix.lower() in SUFFIXES and not file.name.startswith((".", "~$"))
    ]
    if not files or (folder / SUMMARY) in files:
        raise InputError(worded("folder_has_no_tables", folder=folder, own_name=own_name, suffixes=", ".join(SUFFIXES)))
    return files


def is_of_unfinished_run(file: Path) -> bool:
    """Whether these are the answers that a run had saved when it ended early."""
    started = file.name == ANSWERS and RunFolder(file.parent).recorded("status") == "started"
    return started or file.name.startswith("unjudged-answers-")


def is_ours(file: Path) -> bool:
    """Whether a run wrote rows to this file."""
    if file.suffix.lower() not in JSON_SUFFIXES or not file.is_file():
        return False
    with file.open("rb") as stream:
        return b'"format_version"' in stream.readline()
