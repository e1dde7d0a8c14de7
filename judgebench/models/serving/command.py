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


def as_started(words: Sequence[str], name: str) -> list[str]:
    """With the options that make a known server do as it is asked. They are no part of the model's fingerprint."""
    program = next((Path(word).name for word in words if Path(word).name != "env" and "=" not in word), "")
    given = {word.partition("=")[0].replace("_", "-") for word in words}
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
    added = [(option, value) for option, (value, others) in wanted.items() if not given & {option, *others}]
    return [*words, *(word for pair in added for word in pair)]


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
