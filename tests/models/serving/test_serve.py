import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from judgebench.credentials import bare_command
from judgebench.models.backends.ollama.client import refusal
from judgebench.models.serving.process import Server, with_server_defaults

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


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("env|HF_TOKEN=a b|CUDA_VISIBLE_DEVICES=0|x", "env|HF_TOKEN=<key>|CUDA_VISIBLE_DEVICES=0|x"),
        ("x|--api-key|a|b|--hf-token=c|-hft|d|e", "x|--api-key|<key>|<key>|--hf-token=<key>|-hft|<key>|e"),
        (
            "sh|-c|AWS_SECRET_ACCESS_KEY=a x --api-key 'b' {port}",
            "sh|-c|AWS_SECRET_ACCESS_KEY=<key> x --api-key <key> {port}",
        ),
        ("env|HTTPS_PROXY=http://me:a@localhost:1", "env|HTTPS_PROXY=http://localhost:1"),
        ("x|--tokenizer|t|--max-num-batched-tokens|8|TOKENIZERS_PARALLELISM=1", None),
    ],
)
def test_a_command_is_shown_without_its_keys(words, shown):
    assert "|".join(bare_command(words.split("|"))) == (shown or words)


@pytest.mark.parametrize(
    "how", ["typed", "preset", "broken", *(pytest.param(how, marks=pytest.mark.slow) for how in ("swept", "hydra"))]
)
def test_a_key_in_the_command_reaches_the_server_and_is_written_nowhere(judgebench, tracking_uri, tmp_path, how):
    source = STAND_IN.replace("open(sys.argv[1]).read()", "f'{os.environ[\"HF_TOKEN\"]} {len(sys.argv[4])}'")
    Path("stand_in.py").write_text("import sys; sys.exit(str(sys.argv))" if how == "broken" else source)
    words = ["env", "HF_TOKEN=hf_S3CRET_one", sys.executable, "stand_in.py", "w", "{port}", "--api-key", "S3CRET-two"]
    typed = f"[{','.join(words)}]"
    keys = ["model=openai", "model.name=m", f"model.serve={typed}"]
    if how == "preset":
        Path("conf/model").mkdir(parents=True)
        Path("conf/model/own.yaml").write_text(f"defaults: [openai]\nname: m\nserve: {words}")
        keys = ["model=own"]
    elif how in ("swept", "hydra"):
        keys[-1] += "," + typed.replace(",w,", ",v,")
        keys += ["-m", "hydra.sweep.dir=swept"] if how == "hydra" else ["-m"]
    run = judgebench("task=generate", "question=Hi", *keys)
    assert run.code == (3 if how == "broken" else 0), run.err
    assert how == "broken" or "<key> 10" in next(run.folder.rglob("answers.jsonl")).read_text()
    store = Path(tracking_uri.removeprefix("sqlite:///")).parent
    files = [path for root in (tmp_path, store) for path in root.rglob("*") if path.is_file()]
    assert not [path for path in files if path.name != "own.yaml" and b"S3CRET" in bytes(path) + path.read_bytes()]
    assert "S3CRET" not in run.out + run.err


@pytest.mark.parametrize(
    ("words", "added"),
    [
        ("env A=1 vllm serve p", "--host 127.0.0.1 --generation-config vllm --served-model-name m"),
        ("vllm serve p --host h --generation_config=auto --served-model-name n", ""),
        ("/bin/llama-server --model p", "--parallel 1"),
        ("llama-server -np 4", ""),
        ("other vllm", ""),
    ],
)
def test_a_known_server_gets_the_options_that_the_user_left_out(words, added):
    assert with_server_defaults(words.split(), "m") == [*words.split(), *added.split()]


@pytest.mark.parametrize("text", ["the input length exceeds the context length", "exceeds the available context size"])
def test_each_of_ollamas_wordings_of_a_long_prompt_says_what_to_set(text):
    status, body = refusal(500, text)
    assert status == 400 and ".context_length" in body["error"]["message"]


def test_a_command_that_is_no_list_is_refused_without_its_key(generate):
    run = generate("model.serve=env HF_TOKEN=S3CRET server {port}")
    assert run.code == 2 and "model.serve" in run.err and "S3CRET" not in run.err
