"""Inspects a checkpoint without loading it or touching the network."""

import json
import os
import re
from contextlib import suppress
from glob import glob
from pathlib import Path

from judgebench.errors import InputError
from judgebench.identity import by_number, content_hash
from judgebench.messages import note, some_of, worded
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.formats import no_template_error
from judgebench.records import has_marker

_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_MODEL_FILES = {".json", ".safetensors", ".bin", ".model", ".jinja", ".txt", ".py", ".tiktoken"}
_SCORES = re.compile("SequenceClassification|RewardModel|SEQ_CLS")
_NOT_BATCHABLE = re.compile(r'"model_type":\s*"(falcon_)?mamba2?"|"(rope_)?type":\s*"(dynamic|longrope|su)"')
ADAPTER_CONFIG = "adapter_config.json"
_FULL_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


def local_folder(settings: HfOptions) -> Path | None:
    folder = Path(settings.path).expanduser()
    return folder if folder.is_dir() else None


def local_file(settings: HfOptions, name: str) -> Path | None:
    """Finds a checkpoint's file in its folder or in this machine's hub cache. Gives None if it is not there."""
    if folder := local_folder(settings):
        return folder / name if (folder / name).is_file() else None
    if not _HUB_ID.fullmatch(settings.path):
        return None
    from huggingface_hub import try_to_load_from_cache

    file = try_to_load_from_cache(settings.path, name, revision=settings.revision)
    return Path(file) if isinstance(file, str) else None


def downloaded_commit(settings: HfOptions) -> str | None:
    """Gives the commit that a hub id resolves to in this machine's hub cache."""
    config = local_file(settings, "config.json") or local_file(settings, ADAPTER_CONFIG)
    return config.parent.name if config and not local_folder(settings) else None


def absent_models(settings: HfOptions) -> list[str]:
    """Gives the hub ids of the model and of an adapter's base, where this machine lacks their weights."""
    weights = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json")
    on_the_hub = (model for model in (settings, adapter_base(settings)) if model and not local_folder(model))
    return [
        model.path for model in on_the_hub if not any(local_file(model, name) for name in (*weights, ADAPTER_CONFIG))
    ]


def adapter_base(settings: HfOptions) -> HfOptions | None:
    """Gives the model that an adapter is loaded over. None if this is no adapter."""
    if (file := local_file(settings, ADAPTER_CONFIG)) is None:
        return None
    if any(any(file.parent.glob(pattern)) for pattern in _FULL_WEIGHTS):
        raise InputError(worded("weights_and_adapter", path=settings.path, adapter_config=ADAPTER_CONFIG))
    try:
        config = dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(worded("cannot_read_file", file=file, error=error)) from error
    if config.get("peft_type") != "LORA" or config.get("alora_invocation_tokens"):
        raise InputError(worded("adapter_not_lora", path=settings.path))
    path = str(config.get("base_model_name_or_path") or "")
    base = settings.model_copy(update={"path": path, "revision": config.get("revision")})
    if not path or not (local_folder(base) or _HUB_ID.fullmatch(path)) or local_file(base, ADAPTER_CONFIG):
        raise InputError(worded("adapter_base_absent", path=path, file=file))
    return base


def weights_version(settings: HfOptions) -> str:
    """Gives a text that changes whenever the weights do, or those of an adapter's base."""
    base = adapter_base(settings)
    return _own_version(settings) + (f" over {_own_version(base)}" if base else "")


def _own_version(settings: HfOptions) -> str:
    folder = local_folder(settings)
    if folder is None:
        return f"{settings.path}@{downloaded_commit(settings) or settings.revision}"
    files = {file.name: file.stat() for file in folder.iterdir() if file.suffix in _MODEL_FILES and file.is_file()}
    # With the path, since two checkpoints of one architecture may share every name, size and time.
    return content_hash(
        [str(folder.resolve()), {name: (stat.st_size, stat.st_mtime_ns) for name, stat in files.items()}]
    )


def was_run_wrongly(settings: HfOptions) -> bool:
    """Whether an earlier release could have cached wrong replies of this model.

    It ran Mamba, LongRoPE and dynamic RoPE in a batch, and dropped the markers that tell reasoning from the answer.
    """

    def text_of(*names: str) -> str:
        files = (local_file(source, name) for source in (settings, adapter_base(settings)) if source for name in names)
        return "".join(file.read_text(encoding="utf-8", errors="replace") for file in files if file)

    if settings.gives_rewards:
        return False
    reasons = settings.template_options.get("enable_thinking") is not False and has_marker(
        text_of("tokenizer_config.json", "chat_template.jinja")
    )
    return reasons or _NOT_BATCHABLE.search(text_of("config.json")) is not None


def refuse_score_head(settings: HfOptions) -> None:
    """Raises InputError for a model with a score head.

    With tied embeddings it would load as a language model, without its head and without an error.
    """
    for name, key in (("config.json", "architectures"), (ADAPTER_CONFIG, "task_type")):
        with suppress(OSError, ValueError, AttributeError):
            if (file := local_file(settings, name)) and _SCORES.search(str(json.loads(file.read_bytes()).get(key))):
                raise InputError(worded("reward_model_as_language_model", path=settings.path))


def check_checkpoint(settings: HfOptions) -> None:
    """Raises InputError for what cannot be the kind of model that `settings` take it for."""
    folder = local_folder(settings)
    if not settings.gives_rewards:
        refuse_score_head(settings)
    if folder is None:
        if not _HUB_ID.fullmatch(settings.path):
            raise InputError(worded("no_such_model_folder", path=settings.path))
    elif base := adapter_base(settings):
        if not any(local_file(settings, f"adapter_model.{suffix}") for suffix in ("safetensors", "bin")):
            raise InputError(worded("adapter_lacks_weights", folder=folder, adapter_config=ADAPTER_CONFIG))
        check_checkpoint(base.model_copy(update={"chat_template": "own"}) if _has_template(folder) else base)
    elif not (folder / "config.json").is_file():
        raise InputError(worded("not_a_model_folder", folder=folder))
    elif settings.chat_template is None and not (settings.gives_rewards or _has_template(folder)):
        raise no_template_error(settings.path)


def _has_template(folder: Path) -> bool:
    config = folder / "tokenizer_config.json"
    return any(folder.glob("chat_template.*")) or (config.is_file() and b'"chat_template"' in config.read_bytes())


def matching_checkpoints(pattern: str) -> dict[str, str]:
    """Finds the folders that a pattern names, in the order of their numbers, each with what sets it apart."""
    path = Path(pattern).expanduser()
    if not re.search(r"[*?[]", pattern) or path.is_dir():
        return {}
    matches = sorted(map(Path, glob(str(path), recursive=True)), key=by_number)  # noqa: PTH207 (it may be absolute)
    folders = [match for match in matches if any((match / name).is_file() for name in ("config.json", ADAPTER_CONFIG))]
    if not folders:
        raise InputError(worded("pattern_matches_no_model", pattern=pattern, adapter_config=ADAPTER_CONFIG))
    if others := [match.name for match in matches if match.is_dir() and match not in folders]:
        note("not_checkpoints", pattern=pattern, folders=some_of(others))
    shared = Path(os.path.commonpath([folder.parent for folder in folders]))
    return {str(folder): folder.relative_to(shared).as_posix() for folder in folders}
