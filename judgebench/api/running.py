"""Runs any command from Python, or a release gate as one line of a pytest test."""

import re
from pathlib import Path
from typing import Any

from judgebench.api.results import Results
from judgebench.config.overrides import SWEEP_FLAGS
from judgebench.errors import CallsFailedError, GateFailedError, InputError, JudgebenchError
from judgebench.messages import worded
from judgebench.tasks.note_printer import printed_notes

_FOR_HYDRA = re.compile(r"[+~]*(-|hydra[/.])")


class SweepResults(list[Results]):
    """Each job's results, and the sweep's own."""

    summary: Results | None = None


def run(*overrides: str, **keys: object) -> Any:
    """Runs a command, as `judgebench key=value ...` does. It gives Results, or with "-m" a list of them.

    A sweep runs every job, and then raises the gravest of their errors.
    """
    # Imported here so that only this function needs Hydra.
    from judgebench.config.failures import as_judgebench_error, translated_errors
    from judgebench.tasks.running import jobs_of, run_jobs

    for override in overrides:
        if not isinstance(override, str) or (override not in SWEEP_FLAGS and _FOR_HYDRA.match(override)):
            raise InputError(worded("run_takes_overrides", argument=override))
    errors: list[JudgebenchError] = []

    def keep(error: Exception) -> None:
        if (expected := as_judgebench_error(error)) is None:
            raise error
        errors.append(expected)

    with printed_notes(), translated_errors():
        jobs = jobs_of(overrides, keys)
        for job in jobs:
            if isinstance(job.checked, Exception):
                raise job.checked
            if job.checked[0].serves_pages:
                raise InputError(worded("task_serves_pages", served=job.checked[0].name))
        outcomes, summary = run_jobs(jobs, keep)
    if errors:
        raise max(errors, key=lambda error: error.exit_code)
    results = SweepResults(
        Results(outcome.result, outcome.folder, None if outcome.folder else []) for outcome in outcomes
    )
    results.summary = Results(summary.result, summary.folder) if summary else None
    return results if jobs[0].place.sweep else results[0]


def assert_gate(sheet: str | Path, *overrides: str, **keys: object) -> Results:
    """Raises AssertionError unless a sheet's cases pass the gate.

    By default every case must pass. It marks the sheet's answers or, if `model` is given, that model's answers to the
    sheet's questions.
    """
    __tracebackhide__ = True
    set_keys = {*keys, *(override.partition("=")[0].lstrip("+") for override in overrides)}
    groups = {key.partition(".")[0] for key in set_keys}
    defaults: dict[str, object] = {"questions" if "model" in groups else "answers": sheet}
    defaults |= {} if "gate" in groups else {"gate.min_case_pass_rate": 1}
    mode = [] if "judge" in set_keys and not isinstance(keys.get("judge"), dict) else ["judge=rubric"]
    try:
        return run(*mode, *overrides, **defaults, **keys)
    except (GateFailedError, CallsFailedError) as error:
        raise AssertionError("\n".join([str(error), *getattr(error, "__notes__", ())])) from None
