"""Any run, from Python."""

import re
from typing import Any

from judgebench.api.results import Results
from judgebench.config.overrides import SWEEP_FLAGS
from judgebench.errors import InputError, JudgebenchError
from judgebench.messages import worded
from judgebench.models.cluster.connection import disconnect

_FOR_HYDRA = re.compile(r"[+~]*(-|hydra[/.])")


class SweepResults(list[Results]):
    """Each job's results, and the sweep's own."""

    summary: Results | None = None


def run(*overrides: str, **keys: object) -> Any:
    """What `judgebench key=value ...` does. Gives Results, or with "-m" a list of them.

    A sweep runs every job, and then raises the gravest of their errors.
    """
    # Imported here so that only this function needs Hydra.
    from judgebench.config.failures import own_errors
    from judgebench.tasks.running import jobs_of, shared_by, summarise_sweep

    for override in overrides:
        if not isinstance(override, str) or (override not in SWEEP_FLAGS and _FOR_HYDRA.match(override)):
            raise InputError(worded("run_takes_overrides", argument=override))
    results, errors = SweepResults(), []
    with own_errors():
        jobs = jobs_of(overrides, keys)
        for job in jobs:
            if isinstance(job.checked, Exception):
                raise job.checked
            if job.checked[0].serves_pages:
                raise InputError(worded("task_serves_pages", served=job.checked[0].name))
    try:
        for job in jobs:
            try:
                with own_errors():
                    outcome = job.execute()
                results.append(Results(outcome.result, outcome.folder, None if outcome.folder else []))
            except JudgebenchError as error:
                errors.append(error)
    finally:
        disconnect()
    if sweep := jobs[0].place.sweep:
        with own_errors():
            summary = summarise_sweep(sweep, shared_by(jobs), jobs[0].sweep)
        results.summary = Results(summary.result, summary.folder) if summary else None
    if errors:
        raise max(errors, key=lambda error: error.exit_code)
    return results if sweep else results[0]
