"""A release gate as one line of a pytest test."""

from pathlib import Path

from judgebench.api.results import Results
from judgebench.api.running import run
from judgebench.errors import CallsFailedError, GateFailedError


def assert_gate(sheet: str | Path, *overrides: str, **keys: object) -> Results:
    """Marks a sheet's answers, or with `model` has that answer its questions. By default every case must pass."""
    __tracebackhide__ = True
    given = {*keys, *(override.partition("=")[0].lstrip("+") for override in overrides)}
    groups = {key.partition(".")[0] for key in given}
    defaults: dict[str, object] = {"questions" if "model" in groups else "answers": sheet}
    defaults |= {} if "gate" in groups else {"gate.min_case_pass_rate": 1}
    mode = [] if "judge" in given and not isinstance(keys.get("judge"), dict) else ["judge=rubric"]
    try:
        return run(*mode, *overrides, **defaults, **keys)
    except (GateFailedError, CallsFailedError) as error:
        raise AssertionError("\n".join([str(error), *getattr(error, "__notes__", ())])) from None
