"""A run that is stopped while a model in its process is computing ends with the usual exit code."""

import signal
import subprocess
import sys
import threading

import pytest

from tests.harness import served, write_jsonl
from tests.loopback_server import refusal

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("cause", "code"), [("ctrl-c", 130), ("refused key", 2)])
def test_a_stop_during_long_prompts_does_not_abort_the_process(tiny, serve, tmp_path, tracking_uri, cause, code):
    folder, _ = tiny(hidden_size=256, intermediate_size=1024, num_hidden_layers=4, max_position_embeddings=4096)
    write_jsonl(tmp_path / "q.jsonl", [{"id": n, "question": f"{n} " + "long " * 700} for n in range(200)])
    judging = threading.Event()

    def respond(body):
        if "long long" not in str(body):
            return "[[5]]"
        judging.set()
        return refusal(401, "bad key") if cause == "refused key" else "[[5]]"

    command = [sys.executable, "-m", "judgebench", "questions=q.jsonl", "model=hf", f"model.path={folder}"]
    command += ["model.chat_template=chatml", "model.batch_size=2", "generation.max_new_tokens=2", "cache_dir=cache"]
    process = subprocess.Popen(
        [*command, *served("judge_model", server := serve(respond)), f"tracking_uri={tracking_uri}"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert judging.wait(120), process.communicate(timeout=10)[1]
    if cause == "ctrl-c":
        process.send_signal(signal.SIGINT)
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == code and "Traceback" not in errors, errors
    # Most prompts were still to be read.
    assert len(server.requests) < 100
