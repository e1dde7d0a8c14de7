"""Runs tutorials with their real models, and puts what they print into their pages.

python -m scripts.manual.outputs docs/tutorials/*.md docs/ja/*.md
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
# A block of commands, and the block of output that may follow it at once.
_STEP = re.compile(r"```sh\n(?P<commands>[^`]*)```\n(?:\n```text\n(?P<output>.*?)```\n)?", re.S)
_EXIT = re.compile(r"# .*?(\d)")


@dataclass(frozen=True)
class Command:
    # Its folder in examples/.
    folder: str
    arguments: list[str]
    # As a comment at the end of the line gives it.
    exit_code: int
    # Where the page shows its output, if it does.
    shown: slice | None


def commands_in(page: str) -> Iterator[Command]:
    folder = ""
    for step in _STEP.finditer(page):
        for line in step["commands"].replace("\\\n", " ").splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                folder = Path(arguments[0]).name
            elif program == "judgebench":
                code = _EXIT.search(line)
                shown = None if step["output"] is None else slice(*step.span("output"))
                yield Command(folder, arguments, int(code[1]) if code else 0, shown)


def as_shown(printed: str, folder: Path) -> str:
    lines = re.sub(r"\b[0-9a-f]{32}\b", "…", printed.replace(str(folder.resolve()), "…")).splitlines()
    return "".join(f"{line.rstrip()}\n" for line in lines)


def refresh(path: Path) -> None:
    """Commands whose output is not shown are not run, so no later step may need them."""
    page, outputs = path.read_text("utf-8"), []
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(EXAMPLES, copy, dirs_exist_ok=True)
        for command in commands_in(page):
            if command.shown:
                folder, words = Path(copy, command.folder), [sys.executable, "-m", "judgebench", *command.arguments]
                done = subprocess.run(
                    words, cwd=folder, stdout=subprocess.PIPE, text=True, env=os.environ | {"LC_ALL": "C.UTF-8"}
                )
                if done.returncode != command.exit_code:
                    sys.exit(f"{path}: {shlex.join(command.arguments)} exited with {done.returncode}")
                outputs.append((command.shown, as_shown(done.stdout, folder)))
    for place, output in reversed(outputs):
        page = page[: place.start] + output + page[place.stop :]
    path.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        refresh(Path(name))
