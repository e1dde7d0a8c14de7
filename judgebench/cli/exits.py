"""Shows an exception to the user, and gives it an exit code."""

import sys
import traceback

from judgebench.config.failures import as_judgebench_error
from judgebench.credentials import printable, with_bare_addresses
from judgebench.errors import GateFailedError, JudgebenchError
from judgebench.messages import worded

INTERRUPTED = 130


class JobFailedError(Exception):
    """Carries a job's exit code and its cause back through the launcher, which may keep the job's output in a file."""

    def __init__(self, exit_code: int, message: str) -> None:
        super().__init__(exit_code, message)
        self.exit_code, self.message = exit_code, message


class SweepRefusedError(BaseException):
    """Stops a sweep whose cause has already been shown. It is not an Exception, so that it gets past Hydra."""

    def __init__(self, exit_code: int) -> None:
        self.exit_code = exit_code


def _say(text: str) -> None:
    print(printable(with_bare_addresses(text)), file=sys.stderr)


def show(error: BaseException) -> int:
    """Prints an error and returns its exit code. Only an unexpected error gets a traceback."""
    if isinstance(error, SweepRefusedError):
        return error.exit_code
    if isinstance(error, JobFailedError):
        _say(worded("error_line", message=error.message))
        return error.exit_code
    if isinstance(error, KeyboardInterrupt):
        # A run that was under way has attached this message in its own language.
        print(getattr(error, "__notes__", [worded("interrupted")])[-1], file=sys.stderr)
        return INTERRUPTED
    if isinstance(error, GateFailedError):
        # The results have just said why.
        _say(worded("error_line", message=worded("gate_failed_above")))
        return error.exit_code
    if expected := as_judgebench_error(error):
        _say(worded("error_line", message=expected))
        return expected.exit_code
    _say("".join(traceback.format_exception(error)).rstrip())
    print(worded("report_this_bug"), file=sys.stderr)
    return JudgebenchError.exit_code
