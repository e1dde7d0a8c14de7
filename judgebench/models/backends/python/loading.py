"""Imports a user's function, and keeps the working folder that its code chooses apart from ours."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from judgebench.config.plugins import users_function


class _Folders:
    """A process has one working folder, so it is the app's only while the app's code runs."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self.ours = Path()
        self._chosen: dict[tuple[Path, str], Path] = {}

    @contextmanager
    def of_app(self, name: str) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self.ours = Path.cwd()
                with suppress(KeyError, OSError):
                    os.chdir(self._chosen[self.ours, name])
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    with suppress(OSError):  # It may have gone into a folder, and deleted that.
                        self._chosen[self.ours, name] = Path.cwd()
                    os.chdir(self.ours)


FOLDERS = _Folders()


def app_function(typed: str, module: str, name: str) -> Any:
    """Imports an app's function, which is typed as `app/bot.py:reply`. `module` is the dotted form."""
    with FOLDERS.of_app(f"{module}:{name}"):
        return users_function("function", typed, FOLDERS.ours)
