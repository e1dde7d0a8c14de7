"""What can be known of a checkpoint without loading it or touching the network."""

import re
from pathlib import Path

from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.models.formats import no_template_error
from judgebench.models.hf.settings import HfSettings

_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_MODEL_FILES = {".json", ".safetensors", ".bin", ".model", ".jinja", ".txt", ".py", ".tiktoken"}


def local_folder(settings: HfSettings) -> Path | None:
    folder = Path(settings.path).expanduser()
    return folder if folder.is_dir() else None


def downloaded_commit(settings: HfSettings) -> str | None:
    """The commit that a hub id resolves to in this machine's hub cache."""
    if local_folder(settings) or not _HUB_ID.fullmatch(settings.path):
        return None
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(settings.path, "config.json", revision=settings.revision)
    return Path(config).parent.name if isinstance(config, str) else None


def weights_version(settings: HfSettings) -> str:
    folder = local_folder(settings)
    if folder is None:
        return f"{settings.path}@{downloaded_commit(settings) or settings.revision}"
    files = {file.name: file.stat() for file in folder.iterdir() if file.suffix in _MODEL_FILES and file.is_file()}
    # With the path, since two checkpoints of one architecture may share every name, size and time.
    return content_hash([folder.resolve(), {name: (stat.st_size, stat.st_mtime_ns) for name, stat in files.items()}])


def check_checkpoint(settings: HfSettings) -> None:
    folder = local_folder(settings)
    if folder is None:
        if not _HUB_ID.fullmatch(settings.path):
            raise InputError(f"There is no folder {settings.path}, and it is not a Hugging Face model id. Check .path.")
    elif not any((folder / name).is_file() for name in ("config.json", "adapter_config.json")):
        raise InputError(f"{folder} holds no config.json, so it is not a Hugging Face model. Check .path.")
    elif settings.chat_template is None and not _has_template(folder):
        raise no_template_error(settings.path)


def _has_template(folder: Path) -> bool:
    config = folder / "tokenizer_config.json"
    return any(folder.glob("chat_template.*")) or (config.is_file() and b'"chat_template"' in config.read_bytes())
