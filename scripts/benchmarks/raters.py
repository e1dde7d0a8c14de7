"""How task=analyze scales with the number of judges and of people: python scripts/benchmarks/raters.py"""

import json
import os
import random
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

QUESTIONS = 80
PAIRS = list(combinations([f"model-{letter}" for letter in "abcdef"], 2))


def write_votes(path: Path, raters: list[str], items: list[tuple[int, int, tuple[str, str]]]) -> Path:
    rng = random.Random(0)
    with path.open("w") as file:
        for rater in raters:
            for question, turn, (first, second) in items:
                row = {"question_id": question, "turn": turn, "category": f"c{question % 8}", "judge": rater}
                winner = rng.choices(["model_a", "model_b", "tie"], [5, 3, 2])[0]
                print(json.dumps(row | {"model_a": first, "model_b": second, "winner": winner}), file=file)
    return path


def analyse(name: str, folder: Path, source: str) -> float:
    """Prints the CPU time and the peak memory of the whole command."""
    process = subprocess.Popen(
        [sys.executable, "-m", "judgebench", "task=analyze", source],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    print(f"{name}: {usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB", flush=True)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    items = [(question, turn, pair) for question in range(QUESTIONS) for turn in (1, 2) for pair in PAIRS]
    with TemporaryDirectory() as temporary:
        folder, seconds = Path(temporary), {}
        # This one also creates MLflow's store, so that the others need not.
        votes = write_votes(folder / "votes.jsonl", [f"person_{n}" for n in range(400)], items[::30])
        analyse("400 people on the same 80 pairs", folder, f"votes={votes}")
        for count in (3, 30):
            judgments = write_votes(folder / "judgments.jsonl", [f"judge{n}" for n in range(count)], items)
            seconds[count] = analyse(f"{count} judges on {len(items)} pairs", folder, f"judgments={judgments}")
        print(f"30 judges cost {seconds[30] / seconds[3]:.1f} times what 3 do")


if __name__ == "__main__":
    main()
