"""task=ui: MLflow's pages for this store."""

import os
import socket
import sys

from pydantic import Field

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.pipeline.run import Run
from judgebench.pipeline.task import LIVE_KEYS, Task
from judgebench.report.mlflow.store import Tracker, runs_link
from judgebench.settings import Settings


class UiSettings(Settings):
    port: int = Field(default=5000, ge=1, le=65535)


class Ui(Task):
    Options = UiSettings
    serves_pages = True
    ignores = (*LIVE_KEYS, "layout")

    def execute(self, run: Run) -> None:
        _serve(run, run.options(UiSettings).port)


def _serve(run: Run, port: int) -> None:
    tracker = run.tracker
    experiment = tracker.experiment_id(run.settings.experiment_name)
    if tracker.uri.startswith(("http://", "https://")):
        print(worded("runs_are_at", tracker=_links(tracker, tracker.uri, experiment)))
        return
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise InputError(worded("port_taken", port=port)) from error
    links = _links(tracker, f"http://127.0.0.1:{port}", experiment)
    print(worded("mlflow_starting", links=links), flush=True)
    # The address may hold a password, so it stays off the command line.
    environment = os.environ | {"MLFLOW_BACKEND_STORE_URI": tracker.uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    # Else the server fetches a list of models from the internet.
    environment.setdefault("MLFLOW_MODEL_CATALOG_URI", "")
    options = ["--host", "127.0.0.1", "--port", str(port), "--workers", "1", "--uvicorn-opts", "--log-level warning"]
    os.execve(sys.executable, [sys.executable, "-m", "mlflow", "server", *options], environment)


def _links(tracker: Tracker, server: str, experiment: str) -> str:
    runs = runs_link(server, experiment)
    if sweep := tracker.latest_sweep(experiment):
        return worded("sweep_charts_at", runs=runs, server=runs_link(server, experiment, sweep))
    return runs
