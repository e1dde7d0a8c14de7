"""What the benchmarks share: a stopwatch, a way to ask a model, a line about the hardware, and MT-Bench's data."""

import os
import platform
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import yaml

from judgebench.benchmarks.base import as_benchmark
from judgebench.config.presets import preset_files
from judgebench.models.caller import Caller
from judgebench.models.client import Client, build_backend
from judgebench.models.interface import Reply, Request
from judgebench.models.settings import ModelSettings
from judgebench.models.store import ReplyStore

Result = TypeVar("Result")

MT_BENCH = as_benchmark(yaml.safe_load(preset_files("benchmark")["mt_bench"].read_text("utf-8")))


def timed(name: str, work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - start
    print(f"{name}: {seconds:.2f} s", flush=True)
    return seconds, result


def client(settings: ModelSettings, cache: Path | None = None) -> Client:
    return Client(build_backend(settings), settings, cache and ReplyStore(cache))


def ask_all(model: Client, requests: Sequence[Request]) -> list[Reply]:
    return Caller(show_progress=False).ask_all(model, requests, "")


def print_machine() -> None:
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
