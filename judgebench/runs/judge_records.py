"""Keeps what is known of each judge in the cache folder, for later runs: its agreement, and its rubric's audit."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from judgebench.data.run_folder import RunFolder
from judgebench.errors import InputError
from judgebench.records import Estimate

_ESTIMATES = TypeAdapter(list[Estimate])


class JudgeRecord:
    def __init__(self, cache_dir: Path, judge_hash: str) -> None:
        self._folder, self._name = RunFolder(cache_dir / "judges"), f"{judge_hash}.json"

    def read(self) -> list[Estimate]:
        path = self._folder.path / self._name
        return _ESTIMATES.validate_python(json.loads(path.read_bytes())["estimates"]) if path.exists() else []

    def first_time(self, event: str) -> bool:
        """Records an event, and says whether it is new. It says no if the folder cannot be written."""
        try:
            self._folder.path.mkdir(parents=True, exist_ok=True)
            (self._folder.path / self._name).with_suffix(f".{event}").touch(exist_ok=False)
        except OSError:
            return False
        return True

    def offer(self, estimates: Sequence[Estimate]) -> None:
        """Stores these estimates, unless an earlier measurement rests on more votes."""
        if max((e.n for e in estimates), default=0) >= max((e.n for e in self.read()), default=1):
            self._folder.write_json(self._name, {"estimates": estimates})

    def unreliable_criteria(self) -> list[str]:
        """Lists the criteria that the last audit of this judge's rubric found it weak on."""
        path = self._folder.path / f"audit-{self._name}"
        return list(json.loads(path.read_bytes())["unreliable"]) if path.exists() else []

    def save_audit(self, unreliable: Sequence[str]) -> None:
        # A cache that is read-only must not cost the user the audit's own results.
        with suppress(InputError):
            self._folder.write_json(f"audit-{self._name}", {"unreliable": unreliable})
