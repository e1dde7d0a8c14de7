"""A cluster of two nodes that `ray start` made, joined by its address."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack

import psutil
import pytest

from judgebench.models.backlog import RequestQueue
from judgebench.models.client import build_backend
from judgebench.models.cluster.connection import disconnect
from judgebench.models.cluster.settings import RaySettings
from tests.models.cluster.test_replicas import REQUESTS, settings_of

pytestmark = pytest.mark.slow

# `ray start`, less the server that asks three clouds' metadata services where it runs.
# Its nodes keep to loopback, which the command alone is not told, as it would refuse a second one.
RAY = """
from types import SimpleNamespace
from ray._private.node import Node
from ray.scripts import scripts
Node.start_api_server = lambda *_, **__: None
scripts.ray_constants = SimpleNamespace(**vars(scripts.ray_constants) | {"ENABLE_RAY_CLUSTER": True})
scripts.main()
"""
# Each node claims a GPU, so that it takes just one replica.
NODE = ["--block", "--num-cpus=1", "--num-gpus=1", "--node-ip-address=127.0.0.1", f"--object-store-memory={2**27}"]
NODE += [f"--resources={json.dumps({'TPU': 0})}", "--disable-usage-stats"]


def stop(node):
    for process in [psutil.Process(node.pid), *psutil.Process(node.pid).children(recursive=True)]:
        process.kill()
    node.communicate()


@pytest.fixture
def address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, ExitStack() as nodes:
        head = ["--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={folder}"]
        for role in (head, [f"--address=127.0.0.1:{port}"]):
            command = [sys.executable, "-u", "-c", RAY, "start", *role, *NODE]
            node = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            nodes.callback(stop, node)
            printed = []
            assert any(printed.append(line) or "Ray runtime started" in line for line in node.stdout), "".join(printed)
        nodes.callback(disconnect)
        yield f"127.0.0.1:{port}"


def test_replicas_on_two_nodes_give_a_single_processs_replies(address, checkpoint):
    import ray

    def texts(model):
        return sorted((reply.id, reply.text, reply.error) for reply in model.work_through(RequestQueue(REQUESTS)))

    spread = build_backend(
        settings_of(checkpoint), ray=RaySettings(address=address, replicas=2, gpus_per_replica=1, chunk_size=3)
    )
    assert texts(spread) == texts(build_backend(settings_of(checkpoint)))
    asked = (
        each.__ray_call__.remote(lambda _: ray.get_runtime_context().get_node_id()) for each in spread._pool._replicas
    )
    assert len(set(ray.get(list(asked)))) == 2
    spread.close()


def test_joining_without_the_clusters_token_names_the_cause(address, checkpoint, tmp_path):
    command = [sys.executable, "-m", "judgebench", "task=generate", "question=Hi", "cache_dir=cache", "model=hf"]
    command += [f"model.path={checkpoint}", "model.chat_template=chatml", "ray.replicas=1", f"ray.address={address}"]
    environment = os.environ | {"HOME": str(tmp_path)}
    del environment["RAY_AUTH_TOKEN"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2 and "token" in done.stderr and "Traceback" not in done.stderr, done.stderr
