"""What the benchmarks share: a stopwatch, a line about the hardware, and MT-Bench's data."""

import os
import platform
import time
from collections.abc import Callable
from typing import TypeVar

import yaml

from judgebench.benchmarks.base import as_benchmark
from judgebench.config.presets import preset_files

Result = TypeVar("Result")

MT_BENCH = as_benchmark(yaml.safe_load(preset_files("benchmark")["mt_bench"].read_text("utf-8")))


def timed(name: str, work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - start
    print(f"{name}: {seconds:.2f} s", flush=True)
    return seconds, result


def print_machine() -> None:
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
