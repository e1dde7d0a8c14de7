"""Whole commands with every reply cached: MT-Bench against importing MLflow, and 100,000 judgments against 10,000."""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import print_machine

from judgebench.cli.main import run
from judgebench.models.backends.openai.backend import ApiModel
from judgebench.models.interface import Reply, Request

# Nothing listens there, so a call that missed the cache would fail the run.
MODELS = [
    f"{role}{rest}"
    for role in ("model", "judge_model")
    for rest in ("=openai", f".name={role}", ".base_url=http://127.0.0.1:9/v1")
]
WORDS = ["the", "answer", "follows", "from", "these", "steps", "and", "each", "one", "is", "explained", "below"]


async def made_up_reply(self: ApiModel, request: Request) -> Reply:
    rng = random.Random(str(request.messages))
    return Reply(id=request.id, text=f"{' '.join(rng.choices(WORDS, k=80))} [[{rng.randint(1, 10)}]]")


def fill_cache(arguments: list[str]) -> None:
    """In a process of its own, whose memory is then not counted in the timed ones."""
    subprocess.run([sys.executable, __file__, "--fill", *arguments], check=True, capture_output=True)


def measure(*arguments: str, checkout: Path | None = None) -> tuple[float, float]:
    """Seconds and peak gigabytes of a Python process."""
    start = time.perf_counter()
    environment = os.environ | ({"PYTHONPATH": str(checkout)} if checkout else {})
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *arguments], env=environment, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{arguments} failed"
    return time.perf_counter() - start, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def mt_bench(release: Path | None) -> None:
    arguments = [*MODELS, "cache_dir=cache"]
    fill_cache(arguments)
    commands = {"--help": ["-m", "judgebench", "--help"], "cached MT-Bench": ["-m", "judgebench", *arguments]}
    for name, command in {"import mlflow": ["-c", "import mlflow"], **commands}.items():
        checkouts = [None, release] if release and name in commands else [None]
        rounds = [[measure(*command, checkout=checkout)[0] for checkout in checkouts] for _ in range(7)]
        ours, *earlier = map(statistics.median, zip(*rounds, strict=True))
        print(f"{name}: {ours:.2f} s", *(f"; {ours / its:.2f} of the release's {its:.2f} s" for its in earlier), sep="")


def seconds_to_open(report: Path) -> float | None:
    if not (chromium := shutil.which("chromium")):
        return None
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        start = time.perf_counter()
        page.goto(report.resolve().as_uri())
        return time.perf_counter() - start


def scale(sizes: list[int]) -> None:
    """Five models' answers of about 700 characters, graded."""
    rng, times = random.Random(0), []
    for size in sizes:
        with Path(f"{size}.jsonl").open("w") as file:
            for number in range(size):
                row = {
                    "question": f"Question {number // 5}?",
                    "category": f"c{number // 5 % 8}",
                    "model": f"m{number % 5}",
                }
                print(json.dumps(row | {"answer": " ".join(rng.choices(WORDS, k=130))}), file=file)
        arguments = [*MODELS, f"answers={size}.jsonl", "cache_dir=cache", f"output_dir={size}"]
        fill_cache(arguments)
        seconds, memory = measure("-m", "judgebench", *arguments)
        report = Path(f"{size}/report.html")
        opened = f", opens in {opening:.2f} s" if (opening := seconds_to_open(report)) else ""
        print(
            f"{size:,} rows: {seconds:.1f} s, {memory:.2f} GB; report {report.stat().st_size / 1e6:.1f} MB{opened}",
            flush=True,
        )
        times.append(seconds)
    print(f"{times[-1] / times[0]:.1f} times the time")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--fill"]:
        # Without `serve`, every call goes through `complete`.
        ApiModel.reply = made_up_reply
        sys.exit(run(sys.argv[2:]))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="*", type=int, default=[10_000, 100_000])
    parser.add_argument("--release", type=Path, help="a checkout of an earlier release, to time too")
    options = parser.parse_args()
    release = options.release and options.release.resolve()
    print_machine()
    if data := os.environ.get("JUDGEBENCH_DATA"):
        os.environ["JUDGEBENCH_DATA"] = str(Path(data).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        mt_bench(release)
        if options.sizes:
            scale(options.sizes)
