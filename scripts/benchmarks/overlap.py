"""Whole commands with a model and a judge behind two loopback servers: two turns, and replies of uneven latency.

Times run from the servers' first request to their last reply, so they leave out starting and writing the report.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from timing import print_machine

QUESTIONS, CONCURRENCY = 80, 8


class SlowServer(ThreadingHTTPServer):
    """A reply's latency is log-normal, and the same whenever that request comes."""

    request_queue_size = 64

    def __init__(self, median: float) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.median, self.calls = median, list[tuple[float, float]]()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def keys(self, role: str) -> list[str]:
        url = f"http://127.0.0.1:{self.server_port}/v1"
        return [f"{role}=openai", f"{role}.name={role}", f"{role}.base_url={url}", f"{role}.concurrency={CONCURRENCY}"]


class Handler(BaseHTTPRequestHandler):
    server: SlowServer

    def do_POST(self) -> None:
        start, body = time.perf_counter(), json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        time.sleep(self.server.median * random.Random(str(body["messages"])).lognormvariate(0, 0.6))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        # Each reply differs, so that no two calls are the same.
        message = {"content": f"{zlib.crc32(str(body['messages']).encode())} [[7]]"}
        self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())
        self.server.calls.append((start, time.perf_counter()))

    def log_message(self, *_: object) -> None:
        """Stays quiet."""


def span(calls: list[tuple[float, float]]) -> float:
    return max(end for _, end in calls) - min(start for start, _ in calls)


def measure(model: SlowServer, judge: SlowServer, *more: str, checkout: Path | None = None) -> list[float]:
    """The seconds of answering, of judging, and of both."""
    model.calls, judge.calls = [], []
    rows = [{"turns": [f"Question {number}?", f"And after {number}?"]} for number in range(QUESTIONS)]
    if "user_model=openai" in more:
        rows = [{"goal": f"Ask about {number}."} for number in range(QUESTIONS)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
        keys = ["questions=q.jsonl", "cache_dir=cache", *model.keys("model"), *judge.keys("judge_model"), *more]
        environment = os.environ | ({"PYTHONPATH": str(checkout.resolve())} if checkout else {})
        command = [sys.executable, "-m", "judgebench", *keys]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return [span(model.calls), span(judge.calls), span(model.calls + judge.calls)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, help="a checkout of an earlier release, to time too")
    release = parser.parse_args().release
    print_machine()
    for medians in ((0.6, 0.4), (0.6, 0.6), (0.4, 0.8), (0.6, 0.6, 0.4)):
        model, judge, *user = map(SlowServer, medians)
        simulated = [*user[0].keys("user_model"), "max_turns=2"] if user else []
        *stages, in_turn = measure(model, judge, *simulated, "overlap=false")
        print(f"median latencies {medians}: answering takes {stages[0]:.1f} s, and judging {stages[1]:.1f} s")
        wholes = {"overlapped": measure(model, judge, *simulated)[2], "overlap=false": in_turn}
        wholes |= {"the release": measure(model, judge, *simulated, checkout=release)[2]} if release else {}
        for name, whole in wholes.items():
            print(f"  {name}: {whole:.1f} s, {whole / max(stages):.2f} times the longer stage", flush=True)
