"""One server process on a free loopback port."""

import http.client
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from judgebench.credentials import command_secrets, masked, printable
from judgebench.errors import CallsFailedError
from judgebench.messages import worded

HOST = "127.0.0.1"
_LOG_BYTES, _LOG_LINES = 8000, 20
_NO_REPORTS = {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "OLLAMA_NO_CLOUD": "1"}


class Server:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str] | None = None) -> None:
        with socket.create_server((HOST, 0)) as free:
            self.port: int = free.getsockname()[1]
        self._program = Path(command[0]).name
        self.secrets = command_secrets(command)
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (closed by stop)
        words = [word.replace("{port}", str(self.port)) for word in command]
        self._keeper = subprocess.Popen(
            [sys.executable, "-I", str(Path(__file__).with_name("keeper.py")), *words],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            env={**os.environ, **_NO_REPORTS, **(environment or {})},
            start_new_session=True,
        )

    @property
    def running(self) -> bool:
        return self._keeper.poll() is None

    def wait_until_ready(self, seconds: float, path: str = "/v1") -> None:
        deadline = time.monotonic() + seconds
        while not self._answers(f"{path}/models"):
            self.raise_if_dead(within=0.1)
            if time.monotonic() > deadline:
                raise self._error(worded("server_not_ready", seconds=seconds))

    def raise_if_dead(self, within: float) -> None:
        try:
            code = self._keeper.wait(within)
        except subprocess.TimeoutExpired:
            return
        raise self._error(worded("server_ended", code=code))

    def stop(self) -> None:
        assert self._keeper.stdin
        self._keeper.stdin.close()
        # A forked process may still hold the pipe open.
        self._keeper.terminate()
        self._keeper.wait()
        self._log.close()

    def _answers(self, path: str) -> bool:
        try:
            with closing(http.client.HTTPConnection(HOST, self.port, timeout=2)) as connection:
                connection.request("GET", path)
                # llama.cpp answers 503 while it loads.
                return connection.getresponse().status not in (500, 502, 503)
        except (OSError, http.client.HTTPException):
            return False

    def _error(self, what: str) -> CallsFailedError:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LOG_BYTES))
        lines = masked(self._log.read().decode(errors="replace"), self.secrets).splitlines()[-_LOG_LINES:]
        return CallsFailedError(
            "\n  ".join([worded("server_failed", program=self._program, what=what), *map(printable, lines)])
        )
