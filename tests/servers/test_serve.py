import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from judgebench.models.serving.process import Server

STAND_IN = """
import json, os, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

weights = open(sys.argv[1]).read()
if weights == "broken":
    sys.exit("out of memory")
print(os.getpid(), file=open("started", "a"), flush=True)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        if weights == "fatal":
            os.write(2, b"device lost")
            os._exit(1)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": weights}, "finish_reason": "stop"}]}).encode())


HTTPServer(("127.0.0.1", int(sys.argv[2])), Handler).serve_forever()
"""
WEIGHTS = Path("重み (v1) ${x}=a.gguf")


@pytest.fixture
def generate(judgebench):
    Path("stand_in.py").write_text(STAND_IN)
    serve = f"model.serve=[{sys.executable},stand_in.py,{WEIGHTS},{{port}}]"
    keys = ["task=generate", "question=Hi", "model=openai", "model.name=m", "model.retry_wait=0", "local_only=true"]
    return lambda *more: judgebench(*keys, serve, *more)


def started():
    return [int(pid) for pid in Path("started").read_text().split()] if Path("started").exists() else []


def alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_a_server_runs_only_for_uncached_calls_and_new_weights_are_a_new_model(generate):
    WEIGHTS.write_text("one")
    assert (generate("dry_run=true").code, started()) == (0, [])
    assert [generate().rows("answers")[0]["text"] for _ in range(2)] == ["one", "one"]
    assert len(started()) == 1
    WEIGHTS.write_text("other")
    assert generate().rows("answers")[0]["text"] == "other"
    assert [alive(pid) for pid in started()] == [False, False]


@pytest.mark.parametrize(("weights", "log"), [("broken", "out of memory"), ("fatal", "device lost")])
def test_a_server_that_dies_shows_its_log(generate, weights, log):
    WEIGHTS.write_text(weights)
    run = generate()
    assert run.code == 3
    assert log in run.err


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_server_ends_with_the_run(tmp_path, ending):
    command = ["sh", "-c", f"echo $$ > {tmp_path}/pid.new; mv {tmp_path}/pid.new {tmp_path}/pid; exec sleep 60"]
    program = f"from judgebench.models.serving.process import Server; Server({command}).wait_until_ready(60)"
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.DEVNULL) as run:
        while not (tmp_path / "pid").exists() and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(ending)
    pid, deadline = int((tmp_path / "pid").read_text()), time.monotonic() + 10
    while alive(pid) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not alive(pid)


def test_stopping_leaves_no_process_however_the_signals_fall(tmp_path):
    for number in range(15):
        file = tmp_path / str(number)
        server = Server(["sh", "-c", f"echo $$ > {file}.new; mv {file}.new {file}; exec sleep 20"])
        while not file.exists() and server.running:
            time.sleep(0.01)
        server.stop()
        assert not alive(int(file.read_text()))
