"""Opens the MLflow store, and writes and finds runs in it."""

import json
import logging
import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from filelock import FileLock

from judgebench.credentials import bare, masked, printable, secrets_in
from judgebench.data.tables.writing import Sheet
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.report.mlflow.metric_keys import HEADLINE

if TYPE_CHECKING:
    from mlflow import MlflowClient

DEFAULT_URI = "sqlite:///mlruns/mlflow.db"
_SQLITE = "sqlite:///"
_LONGEST_PARAM = 6000
# The most that MLflow gives for one search.
_MOST_JOBS = 50_000
# A wrong address would otherwise be retried for minutes.
MLFLOW_ENVIRONMENT = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2"}


def chosen_uri(configured: str | None) -> str:
    return configured or os.environ.get("MLFLOW_TRACKING_URI") or DEFAULT_URI


@dataclass(frozen=True, kw_only=True)
class TrackedRun:
    name: str
    params: Mapping[str, str]
    tags: Mapping[str, str]
    metrics: Mapping[str, float]
    artifacts: list[Path]
    table: Sheet | None
    started: float
    succeeded: bool
    curves: Mapping[str, Sequence[tuple[int, float]]] = field(default_factory=dict)


class Tracker:
    def __init__(self, uri: str) -> None:
        # MLflow no longer stores runs in a plain folder, so a folder means the database inside it.
        if ("://" not in uri and uri != "databricks") or uri.startswith("file:"):
            uri = f"{_SQLITE}{Path(uri.removeprefix('file:').removeprefix('//')) / 'mlflow.db'}"
        self.database = Path(uri.removeprefix(_SQLITE)).expanduser().resolve() if uri.startswith(_SQLITE) else None
        self.uri = f"{_SQLITE}{self.database}" if self.database else uri

    @contextmanager
    def client(self) -> Iterator["MlflowClient"]:
        """Opens a client. A local store is locked, as two processes that create it or an experiment would crash."""
        for name, value in MLFLOW_ENVIRONMENT.items():
            os.environ.setdefault(name, value)
        from mlflow import MlflowClient
        from mlflow.exceptions import MlflowException
        from sqlalchemy.exc import SQLAlchemyError

        logging.getLogger("mlflow").setLevel(logging.ERROR)
        lock: AbstractContextManager[object] = FileLock(f"{self.database}.lock") if self.database else nullcontext()
        try:
            with lock:
                yield MlflowClient(self.uri)
        except (MlflowException, SQLAlchemyError) as error:
            cause = printable(masked(str(error), secrets_in(self.uri)).partition("\n")[0])
            # No traceback may carry the library's error, which quotes the address.
            raise InputError(worded("tracking_unusable", cause=cause)) from None

    def experiment_id(self, name: str) -> str:
        """Finds or creates an experiment. A deleted one keeps its name, so its successor is numbered."""
        with self.client() as client:
            names = (name if number == 1 else f"{name}-{number}" for number in count(1))
            while experiment := client.get_experiment_by_name(free := next(names)):
                if experiment.lifecycle_stage == "active":
                    return experiment.experiment_id
            artifacts = (self.database.parent / "artifacts").as_uri() if self.database else None
            from mlflow.exceptions import MlflowException

            try:
                return client.create_experiment(free, artifact_location=artifacts)
            except MlflowException:
                # No lock covers a server, where another job of the sweep may just have created it.
                if experiment := client.get_experiment_by_name(free):
                    return experiment.experiment_id
                raise

    def fetch(self, run_id: str, names: Collection[str], folder: Path) -> bool:
        """Copies those of a run's files that are named. False if the store has no such run."""
        if self.database and not self.database.exists():
            return False
        with self.client() as client:
            from mlflow.exceptions import MlflowException

            try:
                client.get_run(run_id)
            except MlflowException as error:
                if error.error_code == "RESOURCE_DOES_NOT_EXIST":
                    return False
                raise
            for artifact in client.list_artifacts(run_id):
                if artifact.path in names:
                    client.download_artifacts(run_id, artifact.path, str(folder))
            return True

    def log_run(self, experiment_id: str, run: TrackedRun) -> str:
        with self.client() as client:
            from mlflow.entities import Metric, Param

            run_id = client.create_run(experiment_id, int(run.started * 1000), dict(run.tags), run.name).info.run_id
            # Until the last line says otherwise, so that a kill leaves nothing at RUNNING.
            client.set_terminated(run_id, "KILLED")
            now = int(time.time() * 1000)
            client.log_batch(
                run_id,
                metrics=[Metric(key, value, now, 0) for key, value in run.metrics.items()],
                params=[Param(key, value[:_LONGEST_PARAM]) for key, value in run.params.items()],
            )
            for key, points in run.curves.items():
                client.log_batch(run_id, metrics=[Metric(key, value, now, step) for step, value in points])
            for path in run.artifacts:
                client.log_artifact(run_id, str(path))
            if run.table:
                _log_table(client, run_id, run.table)
            client.set_terminated(run_id, "FINISHED" if run.succeeded else "FAILED")
            return run_id

    def tags_of_jobs(self, experiment_id: str, sweep: str) -> dict[str, dict[str, str]]:
        """Gives the tags of each of a sweep's jobs, by run id."""
        with self.client() as client:
            runs = client.search_runs([experiment_id], _jobs_of(sweep), max_results=_MOST_JOBS)
            return {run.info.run_id: run.data.tags for run in runs}

    def nest(self, parent: str, names: Mapping[str, str]) -> None:
        """Puts these runs under the parent, with new names."""
        with self.client() as client:
            for run_id, name in names.items():
                client.set_tag(run_id, "mlflow.parentRunId", parent)
                client.set_tag(run_id, "mlflow.runName", name)

    def latest_sweep(self, experiment_id: str) -> str | None:
        with self.client() as client:
            runs = client.search_runs([experiment_id], "tags.sweep != ''", max_results=1)
            return runs[0].data.tags["sweep"] if runs else None


def _log_table(client: "MlflowClient", run_id: str, table: Sheet) -> None:
    """Logs a table as MLflow's log_table does, but without loading pandas or escaping Japanese."""
    name, text = f"{table.title}.json", json.dumps({"columns": table.columns, "data": table.rows}, ensure_ascii=False)
    with TemporaryDirectory() as folder:
        (path := Path(folder) / name).write_text(text, encoding="utf-8", errors="replace")
        client.log_artifact(run_id, str(path))
    client.set_tag(run_id, "mlflow.loggedArtifacts", json.dumps([{"path": name, "type": "table"}]))


def _jobs_of(sweep: str) -> str:
    return f"tags.sweep = '{sweep}'"


def runs_link(server: str, experiment_id: str, sweep: str | None = None) -> str:
    """Makes a link to every run, newest first, or to a sweep's charts, best first.

    MLflow's front page opens on a view that hides runs. In its usual order, by `start_time`, it folds jobs into their
    parent and leaves them out of the charts; `created` is the same order under another name.
    """
    view = {"workflowType": "machine_learning", "orderByKey": "attributes.created", "orderByAsc": "false"}
    if sweep:
        view |= {"orderByKey": f"metrics.`{HEADLINE}`", "searchFilter": _jobs_of(sweep), "compareRunsMode": "CHART"}
    return f"{bare(server).rstrip('/')}/#/experiments/{experiment_id}/runs?{urlencode(view, quote_via=quote)}"
