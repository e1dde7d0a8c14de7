"""Runs a `serve` command as one server process on a free loopback port."""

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
_WEIGHTS = {".gguf", ".safetensors", ".bin", ".pt", ".json", ".model", ".jinja", ".tiktoken", ".yaml", ".py", ".sh"}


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


def command_line(serve: Sequence[str], name: str) -> list[str]:
    """Gives the `serve` command with `{name}` and `~` filled in, and keeps vLLM on loopback unless it names a host."""
    words = [os.path.expanduser(word.replace("{name}", name)) for word in serve]  # noqa: PTH111 (not all are paths)
    # Left alone, vLLM listens on every interface.
    if Path(words[0]).name == "vllm" and not any(word.partition("=")[0] == "--host" for word in words):
        words += ["--host", "127.0.0.1"]
    return words


def with_server_defaults(words: Sequence[str], name: str) -> list[str]:
    """Adds the options that make a known server do as it is asked. They are no part of the model's fingerprint."""
    program = next((Path(word).name for word in words if Path(word).name != "env" and "=" not in word), "")
    present = {word.partition("=")[0].replace("_", "-") for word in words}
    # Each option's value, and the options by which a user decides otherwise.
    wanted: dict[str, tuple[str, set[str]]] = {}
    if program == "vllm":
        wanted["--host"] = "127.0.0.1", set()
        # Otherwise the checkpoint's max_new_tokens caps every reply.
        wanted["--generation-config"] = "vllm", {"--config"}
        # Otherwise the model goes by the path that it was given.
        wanted["--served-model-name"] = name, {"--config"}
    elif program == "llama-server":
        # Its default slots share one context, and all fail when they fill it together.
        wanted["--parallel"] = "1", {"-np", "LLAMA-ARG-N-PARALLEL"}
    added = [(option, value) for option, (value, others) in wanted.items() if not present & {option, *others}]
    return [*words, *(word for pair in added for word in pair)]


def named_files(words: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Gives the size and time of each model file that an argument names, alone, by its folder or after an "="."""
    files: list[Path] = []
    for text in filter(None, {text for word in words[1:] for text in (word, word.rpartition("=")[2])}):
        # Unlike Path's, these two take a word that is too long to be a file's name.
        if os.path.isdir(text):  # noqa: PTH112
            inside = [file for file in Path(text).iterdir() if file.suffix in _WEIGHTS and file.is_file()]
            files += inside
        elif os.path.isfile(text) and Path(text).suffix not in (".log", ".txt"):  # noqa: PTH113
            files.append(Path(text))
    return {str(file.absolute()): (file.stat().st_size, file.stat().st_mtime_ns) for file in files}
