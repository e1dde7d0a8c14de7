"""What only real processes show: signals, sharing, and an installed wheel."""

import os
import signal
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest
from mlflow import MlflowClient

from tests.harness import prompt_of, served

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def start(folder, server, *arguments, **options):
    command = [sys.executable, "-m", "judgebench", "task=generate", "benchmark=starter", "cache_dir=cache", *arguments]
    return subprocess.Popen(
        [*command, *served("model", server)], cwd=folder, stderr=subprocess.PIPE, text=True, **options
    )


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_after_an_interruption_only_the_missing_calls_are_made(judgebench, tmp_path, serve, tracking_uri, stop, code):
    reached, resume = threading.Event(), threading.Event()

    def respond(body):
        if len(server.requests) == 11:
            reached.set()
            resume.wait(60)
        return prompt_of(body)

    server = serve(respond)
    first = start(
        tmp_path,
        server,
        "model.concurrency=1",
        f"tracking_uri={tracking_uri}",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert reached.wait(120)
    first.send_signal(stop)
    assert "Traceback" not in first.communicate(timeout=60)[1]
    assert first.returncode == code
    resume.set()
    usage = judgebench("task=generate", "benchmark=starter", *served("model", server)).summary["run"]["usage"]
    assert (usage["cached_calls"], usage["calls"]) == (10, 22)


def test_two_runs_from_a_wheel_share_a_new_cache_and_store(tmp_path, serve):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    assert (tmp_path / "site/judgebench/conf/config.yaml").exists()
    server = serve(prompt_of)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    runs = [start(tmp_path, server, f"seed={seed}", env=environment) for seed in (1, 2)]
    errors = [run.communicate(timeout=180)[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], errors
    client = MlflowClient(f"sqlite:///{tmp_path}/mlruns/mlflow.db")
    assert len(client.search_runs([client.get_experiment_by_name("judgebench").experiment_id])) == 2
