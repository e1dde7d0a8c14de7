"""Sweeps through Hydra's launchers, logged to a real MLflow server."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import urlopen

import pytest
from mlflow import MlflowClient

from tests.harness import write_jsonl

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def mlflow_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "mlflow", "server", "--host=127.0.0.1", f"--port={port}", "--workers=1"]
    command += [f"--backend-store-uri=sqlite:///{folder}/mlflow.db", f"--artifacts-destination={folder}/artifacts"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
    server = subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True)
    try:
        for _ in range(600):
            assert server.poll() is None
            with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@pytest.mark.parametrize("launcher", ["ray", "submitit_local"])
def test_launched_jobs_log_to_one_server_and_a_failure_comes_back(judgebench, tmp_path, serve, mlflow_server, launcher):
    model = serve(lambda body: {"strict": "[[4]]", "kind": "[[8]]"}.get(body["model"], "Hello."))
    (tmp_path / "conf/model").mkdir(parents=True)
    for name in ("mine", "strict", "kind", "mute"):
        preset = f"backend: openai\nname: {name}\nbase_url: {model.base_url}\nmax_retries: 0\n"
        (tmp_path / f"conf/model/{name}.yaml").write_text(preset)
    write_jsonl(tmp_path / "questions.jsonl", [{"question_id": 1, "turns": ["Say hello."]}])

    outcome = judgebench(
        *("-m", f"hydra/launcher={launcher}", f"tracking_uri={mlflow_server}", f"experiment_name={launcher}"),
        # The second jury gives no readable verdict.
        *("questions=questions.jsonl", "model=mine", "judge.jury=[strict,kind],[mute,mine]", "output_dir=results"),
    )

    assert outcome.code == 3, outcome.err
    assert "Error: job 1 (judge.jury=[mute,mine]) failed: 1 of 1 item ended in an error in judging" in outcome.err
    assert len(list(tmp_path.glob("results/*/summary.json"))) == 2
    client = MlflowClient(mlflow_server)
    parent, *jobs = client.search_runs([client.get_experiment_by_name(launcher).experiment_id])
    assert [job.data.tags["mlflow.parentRunId"] for job in jobs] == [parent.info.run_id] * 2
    runs = {run.info.status: run for run in jobs}
    assert runs["FINISHED"].data.metrics["score"] == 6
    assert runs["FINISHED"].data.tags["sweep"] == runs["FAILED"].data.tags["sweep"]
    (tmp_path / "fetched").mkdir()
    client.download_artifacts(runs["FINISHED"].info.run_id, "answers.jsonl", str(tmp_path / "fetched"))
    assert "Hello." in (tmp_path / "fetched/answers.jsonl").read_text()
