"""Defines the expected errors. Each is shown as one or two lines, with no traceback."""


class JudgebenchError(Exception):
    """An error that is expected, and so is no bug, derives from this class."""

    exit_code = 4
    # The language of its message, where the run had not settled on one yet.
    language: str | None = None


class InputError(JudgebenchError):
    """Bad config or input, including a wrong key, an unknown model or an unsupported setting."""

    exit_code = 2


class CallsFailedError(JudgebenchError):
    """Too many calls failed, no more can be made, or a gate cannot decide. Results so far are saved."""

    exit_code = 3


class GateFailedError(JudgebenchError):
    """A fall beyond the margin, a figure under its floor, or a failure of what must pass. Everything is saved."""

    exit_code = 1
