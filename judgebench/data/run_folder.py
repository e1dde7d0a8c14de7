"""Writes and reads the folder that a run leaves behind, and expands a user's list of files and folders."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TextIO

from judgebench.data.tables.reading import JSON_SUFFIXES, SUFFIXES
from judgebench.errors import InputError
from judgebench.identity import by_number, content_hash, plain_json, record_text
from judgebench.messages import worded
from judgebench.records import FORMAT_VERSION, Call, Judgment, row_values

SUMMARY, ANSWERS, JUDGMENTS, CONFIG = "summary.json", "answers.jsonl", "judgments.jsonl", "config.yaml"
VOTES, PROBES, REPORT = "votes.jsonl", "probes.jsonl", "report.html"
# Names the folder of a later run of the same app, which was saved elsewhere as it had more failures.
LATER_RUN = "later_run.txt"
_DRAFT, _WHOLE = ".draft-", ".whole"
# Folders of a run that is being saved, which are no runs of their own.
UNSAVED = (_DRAFT, _WHOLE)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure to write to `path` into an InputError."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise InputError(worded("cannot_write", path=path, cause=cause)) from error


class RunFolder:
    """Reads and writes the files of one run, so that a killed run leaves none half written."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def claim(self, fingerprint: str, sums_up: bool = False) -> None:
        """Marks the folder as this run's, before any call. The same run may come back; another may not.

        A run that `sums_up` a sweep may replace another such, as all of it comes from the jobs' folders.
        """
        self._move_draft_in()
        summary = self.path / SUMMARY
        if summary.exists():
            try:
                earlier = self.summary()["run"]
                taken = earlier["fingerprint"] != fingerprint and not (sums_up and "sweep" in earlier)
                self.lacks()
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(worded("summary_in_the_way", path=summary)) from error
        else:
            taken = any((self.path / name).exists() for name in (ANSWERS, JUDGMENTS, CONFIG))
        if taken:
            raise InputError(worded("folder_of_another_run", path=self.path))
        if not summary.exists():
            sweep = {"sweep": self.path.name} if sums_up else {}
            self.write_json(
                SUMMARY, {"run": {"status": "started", "fingerprint": fingerprint, **sweep}, "estimates": []}
            )

    def summary(self) -> Any:
        self._move_draft_in()
        return json.loads((self.path / SUMMARY).read_bytes())

    def lacks(self) -> tuple[bool, bool, int] | None:
        """Says whether its run failed or stopped early, and how many calls failed. None if it has no results."""
        summary = self.summary()
        if (run := summary["run"])["status"] == "started":
            return None
        failed = sum(estimate["failed"] for estimate in summary["estimates"] if estimate["name"] == "failure_rate")
        return run["status"] != "finished", "early_stop" in run, failed

    def recorded(self, key: str) -> str | int | None:
        """Gives one value of the run's set-up, or None if it or the summary is missing."""
        try:
            value = self.summary()["run"][key]
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return value if isinstance(value, str | int) else None

    def refuse_lost_rows(self, name: str) -> None:
        """Raises InputError if one of its files has fewer rows than its summary says were written."""
        try:
            written = int(self.summary()["rows"][name])
        except (OSError, ValueError, KeyError, TypeError):
            return
        with (self.path / name).open("rb") as file:
            if (count := sum(1 for line in file if line.strip())) < written:
                raise InputError(worded("rows_lost", path=self.path / name, count=count, written=written))

    def seed(self) -> int | None:
        return seed if isinstance(seed := self.recorded("seed"), int) else None

    @contextmanager
    def replacing(self) -> Iterator["RunFolder"]:
        """Gives a draft folder to write in, whose files replace this folder's only once they are all there."""
        with writing(self.path):
            draft = RunFolder(Path(mkdtemp(prefix=_DRAFT, dir=self.path)))
            try:
                yield draft
                draft.path.rename(self.path / _WHOLE)
                self._move_draft_in()
            finally:
                shutil.rmtree(draft.path, ignore_errors=True)

    def _move_draft_in(self) -> None:
        """Moves a whole draft in. If a kill cuts this short, whoever next opens the folder finishes it."""
        if not (whole := self.path / _WHOLE).is_dir():
            return
        with writing(self.path):
            # The summary says that the run is finished, so it comes last.
            for new in sorted(filter(Path.is_file, whole.rglob("*")), key=lambda path: path.name == SUMMARY):
                target = self.path / new.relative_to(whole)
                target.parent.mkdir(exist_ok=True, parents=True)
                with suppress(FileNotFoundError):  # another process is settling it too
                    new.replace(target)
            shutil.rmtree(whole, ignore_errors=True)

    @contextmanager
    def open(self, name: str) -> Iterator[TextIO]:
        """Opens a file for writing. It appears whole or not at all."""
        target = self.path / name
        partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
        with writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            # Half of a surrogate pair, which a server may send, is written as its JSON escape.
            with partial.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                yield file
            partial.replace(target)

    def write_text(self, name: str, text: str) -> None:
        with self.open(name) as file:
            file.write(text)

    def write_bytes(self, name: str, content: bytes) -> None:
        with self.open(name) as file:
            file.buffer.write(content)

    def write_json(self, name: str, values: Mapping[str, Any]) -> None:
        content = {"format_version": FORMAT_VERSION, **values}
        self.write_text(name, json.dumps(content, ensure_ascii=False, indent=1, allow_nan=False, default=asdict) + "\n")

    def write_rows(self, name: str, rows: Iterable[Mapping[str, Any]]) -> None:
        with self.open(name) as file:
            file.writelines(json.dumps(row, ensure_ascii=False, default=asdict) + "\n" for row in rows)

    def write_judgments(self, judgments: Iterable[Judgment], name: str = JUDGMENTS) -> None:
        self.write_rows(name, _judgment_rows(judgments))


def _judgment_rows(judgments: Iterable[Judgment]) -> Iterator[dict[str, Any]]:
    """Gives the row of each judgment.

    A call that marks several criteria is written out on its first row. Its other rows share that row's `call`.
    """
    for _, run in groupby(judgments, lambda judgment: judgment.call if judgment.criterion else object()):
        first, *others = run
        shared = {"call": _call_id(first.call)} if others else {}
        yield {"format_version": FORMAT_VERSION, **row_values(first), **shared}
        for judgment in others:
            yield {"format_version": FORMAT_VERSION, **row_values(replace(judgment, call=Call())), **shared}


def _call_id(call: Call) -> str:
    prompt = [record_text("Message", message, ("role", "content")) for message in call.prompt]
    material = call.material and record_text("Material", call.material, ("description", "columns", "references"))
    return content_hash([prompt, call.reply, plain_json(call.sent), call.cost_usd, call.escalations, material])


def table_files(paths: Sequence[Path], own_name: str) -> dict[Path, str]:
    """Lists the tables in these files and folders, each once and with a distinct name.

    A run's or a sweep's folder means only its files called `own_name`.
    """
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
        if is_run_file(file) and not file.parent.name.startswith(UNSAVED)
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


def is_run_file(file: Path) -> bool:
    """Whether a run wrote rows to this file."""
    if file.suffix.lower() not in JSON_SUFFIXES or not file.is_file():
        return False
    with file.open("rb") as stream:
        return b'"format_version"' in stream.readline()
