import json
from pathlib import Path

import pytest
import yaml

from judgebench.benchmarks.base import as_benchmark


@pytest.fixture
def write(tmp_path):
    """Saves text, or a list of rows as JSONL."""

    def save(name, content, encoding="utf-8"):
        if not isinstance(content, str):
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding))
        return path

    return save


@pytest.fixture
def benchmark_preset():
    folder = Path(__file__).parents[2] / "conf" / "benchmark"
    return lambda name: as_benchmark(yaml.safe_load((folder / f"{name}.yaml").read_text("utf-8")))
