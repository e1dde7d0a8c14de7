"""How an exception is shown, and which exit code it gets."""

import difflib
import errno
import re
import sys
import traceback

from hydra.errors import HydraException, MissingConfigException
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from judgebench.config.overrides import unseal
from judgebench.config.presets import preset_names
from judgebench.credentials import printable, with_bare_addresses
from judgebench.errors import InputError, JudgebenchError
from judgebench.messages import worded

INTERRUPTED = 130


class JobFailedError(Exception):
    """Carries a job's exit code and its cause back through the launcher, which may keep the job's output in a file."""

    def __init__(self, exit_code: int, message: str) -> None:
        super().__init__(exit_code, message)
        self.exit_code, self.message = exit_code, message


class SweepRefusedError(BaseException):
    """Its cause has been shown. Not an Exception, so that it gets past Hydra."""

    def __init__(self, exit_code: int) -> None:
        self.exit_code = exit_code


def _say(text: str) -> None:
    print(printable(with_bare_addresses(text)), file=sys.stderr)


def cause_of(error: BaseException) -> str:
    return printable(with_bare_addresses(str(as_expected(error) or repr(error))))


def show(error: BaseException) -> int:
    if isinstance(error, SweepRefusedError):
        return error.exit_code
    if isinstance(error, JobFailedError):
        _say(worded("error_line", message=error.message))
        return error.exit_code
    if isinstance(error, KeyboardInterrupt):
        print(worded("interrupted"), file=sys.stderr)
        return INTERRUPTED
    if expected := as_expected(error):
        _say(worded("error_line", message=expected))
        return expected.exit_code
    _say("".join(traceback.format_exception(error)).rstrip())
    print(worded("report_this_bug"), file=sys.stderr)
    return JudgebenchError.exit_code


def as_expected(error: BaseException) -> JudgebenchError | None:
    if isinstance(error, JudgebenchError):
        return error
    if isinstance(error, MissingConfigException) and "/" in (error.missing_cfg_file or ""):
        group, _, name = (error.missing_cfg_file or "").partition("/")
        close = difflib.get_close_matches(name, preset_names(group), n=1)
        hint = (
            worded("preset_hint", close=close[0]) if close else worded("hub_model_hint", name=name) * (group == "model")
        )
        return InputError(
            worded("no_such_preset", group=group, name=name, hint=hint, group2=", ".join(preset_names(group)))
        )
    if isinstance(error, HydraException | OmegaConfBaseException | YAMLError):
        lines = f"{error} {error.__cause__ or ''}".splitlines()
        text = " ".join(line.strip() for line in lines[:4] if not re.search(r"hydra\.cc|object_type", line))
        return InputError(with_bare_addresses(unseal(text)).replace("++", ""))
    if isinstance(error, OSError) and error.filename:
        return InputError(f"{error.filename}: {error.strerror}.")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return InputError(worded("disk_full", strerror=error.strerror))
    return None
