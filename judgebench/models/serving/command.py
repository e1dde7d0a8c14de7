"""A `serve` command: the words that are run, and the local weights that they name."""

import os
from collections.abc import Sequence
from pathlib import Path

_WEIGHTS = {".gguf", ".safetensors", ".bin", ".pt", ".json", ".model", ".jinja", ".tiktoken", ".yaml", ".py", ".sh"}


def command_line(serve: Sequence[str], name: str) -> list[str]:
    words = [os.path.expanduser(word.replace("{name}", name)) for word in serve]  # noqa: PTH111 (not all are paths)
    # Left alone, vLLM listens on every interface.
    if Path(words[0]).name == "vllm" and not any(word.partition("=")[0] == "--host" for word in words):
        words += ["--host", "127.0.0.1"]
    return words


def named_files(words: Sequence[str]) -> dict[str, tuple[int, int]]:
    """The size and time of each model file that an argument names, alone, by its folder or after an "="."""
    files: list[Path] = []
    for text in filter(None, {text for word in words[1:] for text in (word, word.rpartition("=")[2])}):
        # Unlike Path's, these two take a word that is too long to be a file's name.
        if os.path.isdir(text):  # noqa: PTH112
            inside = [file for file in Path(text).iterdir() if file.suffix in _WEIGHTS and file.is_file()]
            files += inside
        elif os.path.isfile(text) and Path(text).suffix not in (".log", ".txt"):  # noqa: PTH113
            files.append(Path(text))
    return {str(file.absolute()): (file.stat().st_size, file.stat().st_mtime_ns) for file in files}
