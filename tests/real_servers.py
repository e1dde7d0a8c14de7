"""A real Ollama on loopback, with SmolLM2-135M made from its Hugging Face folder. Nothing is pulled."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from judgebench.models.serving.process import Server


def need(program, advice="see docs/methods/limits.md"):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program} on PATH: {advice}")


@dataclass
class Ollama:
    base_url: str
    gguf: Path
    name: str = "smol"

    def keys(self, role, preset="ollama"):
        return [f"{role}={preset}", f"{role}.name={self.name}", f"{role}.base_url={self.base_url}"]


@pytest.fixture(scope="session")
def ollama(tmp_path_factory):
    """Its window is 1,024 tokens."""
    need("ollama")
    from huggingface_hub import snapshot_download

    home = tmp_path_factory.mktemp("ollama")
    weights = snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        allow_patterns=["model.safetensors", "*config.json", "tokenizer.json", "special_tokens_map.json"],
    )
    # Ollama follows no link out of a model's folder.
    shutil.copytree(weights, home / "weights")
    (home / "Modelfile").write_text("FROM ./weights\nPARAMETER num_thread 1\n")
    own = {"HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_CONTEXT_LENGTH": "1024"}
    server = Server(["env", "OLLAMA_HOST=127.0.0.1:{port}", "ollama", "serve"], own)
    try:
        server.wait_until_ready(60)
        client = {**os.environ, **own, "OLLAMA_HOST": f"127.0.0.1:{server.port}"}
        subprocess.run(["ollama", "create", "smol"], cwd=home, env=client, check=True, capture_output=True)
        gguf = max((home / "models/blobs").iterdir(), key=lambda blob: blob.open("rb").read(4) == b"GGUF")
        yield Ollama(f"http://127.0.0.1:{server.port}/v1", gguf)
    finally:
        server.stop()
