"""The folder that a run leaves behind."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

from judgebench.errors import InputError
from judgebench.records import FORMAT_VERSION, Judgment, row_values

SUMMARY, ANSWERS, JUDGMENTS, CONFIG = "summary.json", "answers.jsonl", "judgments.jsonl", "config.yaml"
VOTES, PROBES, REPORT = "votes.jsonl", "probes.jsonl", "report.html"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def claim(self, fingerprint: str) -> None:
        """Marks the folder as this run's, before any call. The same run may come back; another may not."""
        summary = self.path / SUMMARY
        if summary.exists():
            try:
                taken = json.loads(summary.read_bytes())["run"]["fingerprint"] != fingerprint
            except (ValueError, KeyError, TypeError):
                taken = True
        else:
            taken = any((self.path / name).exists() for name in (ANSWERS, JUDGMENTS, CONFIG))
        if taken:
            raise InputError(f"{self.path} holds a different run. Choose another output_dir, or remove that one.")
        if not summary.exists():
            self.write_json(SUMMARY, {"run": {"status": "started", "fingerprint": fingerprint}, "estimates": []})

    @contextmanager
    def open(self, name: str) -> Iterator[TextIO]:
        """The file appears whole or not at all."""
        target = self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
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
        version = {"format_version": FORMAT_VERSION}
        self.write_rows(name, (version | row_values(j) for j in judgments))
