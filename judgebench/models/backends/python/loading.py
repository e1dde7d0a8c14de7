"""Imports a user's function, and keeps the working folder that its code chooses apart from ours."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from judgebench.config.plugins import users_object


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


def users_function(typed: str, module: str, name: str) -> Any:
    """`typed` is as in `app/bot.py:reply`, of which `module` is the dotted form."""
    with FOLDERS.of_app(f"{module}:{name}"):
        written = typed.removesuffix(name)[:-1]
        file = FOLDERS.ours / Path(written.removesuffix(".py") + ".py").expanduser()
        if "/" in written and file.is_file():
            # As `python app/bot.py` does, so that it can import its neighbours.
            if (folder := str(file.parent.resolve())) not in sys.path:
                sys.path.insert(0, folder)
            if not all(part.isidentifier() for part in written.removesuffix(".py").split("/")):
                module = file.stem
        return users_object("function", module, name)
