"""Runs a command line: its jobs directly, or through Hydra where that has more to do than compose them.

Whatever is slow to import is imported where it is needed, so that --help is quick."""

import gc
import io
import os
import sys
import textwrap
from collections.abc import Sequence

import yaml

from judgebench.config import presets
from judgebench.messages import languages, notes_in
from judgebench.models.overruns import end_despite_overruns
from judgebench.tasks.note_printer import printed_notes

HELP_FLAGS = ("--help", "-h")
_WIDTH = 110


def help_text() -> str:
    template = yaml.safe_load((presets.BUILTIN / "hydra/help/judgebench.yaml").read_bytes())["template"]
    groups = [
        textwrap.fill(
            f"{group}: {', '.join(presets.preset_names(group))}", _WIDTH, subsequent_indent="  ", break_on_hyphens=False
        )
        for group in presets.groups()
    ]
    return str(template.replace("$APP_CONFIG_GROUPS", "\n".join([*groups, ""])).replace("$CONFIG", presets.top_keys()))


def _first_language(arguments: Sequence[str]) -> str:
    """Picks the language of messages until a run has read its questions: the one asked for, else the locale's."""
    overrides = dict(argument.partition("=")[::2] for argument in arguments)
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return next(
        (code for code in (overrides.get("ui_language"), overrides.get("language"), locale[:2]) if code in languages()),
        "en",
    )


def run(arguments: Sequence[str]) -> int:
    """Runs a command line and returns its exit code."""
    if len(arguments) == 1 and arguments[0] in HELP_FLAGS:
        # In one write, which a reader such as `head` cannot close halfway.
        sys.stdout.write(f"{help_text()}\n")
        return 0
    from judgebench.cli import exits
    from judgebench.models.cluster.connection import disconnect

    with notes_in(_first_language(arguments)), printed_notes() as printer:
        try:
            if not _needs_hydra(arguments):
                return _run_directly(arguments)
            from judgebench.cli.hydra_jobs import through_hydra

            return through_hydra(arguments)
        except SystemExit as stop:
            return 2 if stop.code else 0
        except (Exception, KeyboardInterrupt, exits.SweepRefusedError) as error:
            printer.print_waiting()
            return exits.show(error)
        finally:
            disconnect()


def _needs_hydra(arguments: Sequence[str]) -> bool:
    """Whether the command needs Hydra's own runner, which is slower."""
    from judgebench.config.overrides import SWEEP_FLAGS

    if any("hydra" in argument or (argument.startswith("-") and argument not in SWEEP_FLAGS) for argument in arguments):
        return True
    folder = presets.user_folder()
    return any(b"hydra" in path.read_bytes() for path in (folder.rglob("*.yaml") if folder else ()))


def _run_directly(arguments: Sequence[str]) -> int:
    from judgebench.cli import exits
    from judgebench.tasks.running import jobs_of, run_jobs

    codes = [0]
    run_jobs(jobs_of(arguments, {}), lambda error: codes.append(exits.show(error)))
    return max(codes)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Importing makes a million objects that live to the end, and the collector would walk them again and again.
    gc.set_threshold(500_000)
    code = run(sys.argv[1:])
    end_despite_overruns(code)
    # It would also walk them all on the way out.
    gc.freeze()
    sys.exit(code)
