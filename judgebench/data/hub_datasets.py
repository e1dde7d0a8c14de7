"""Saves a Hugging Face dataset, as a Parquet file that the usual readers take."""

import logging
import os
from pathlib import Path
from typing import Any

from judgebench.data.tables.rows import MAX_FILE_BYTES
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.messages import note, some_of, worded

HUB = "hf:"
# One of these files marks a folder that `save_to_disk` wrote.
_SAVED = ("dataset_dict.json", "state.json")


def is_dataset(source: str) -> bool:
    folder = Path(source).expanduser()
    cloned = (folder / "README.md").is_file() and any(folder.glob("data/*.parquet"))
    return source.startswith(HUB) or cloned or _is_saved(folder)


def _is_saved(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _SAVED) and any(folder.glob("**/dataset_info.json"))


def dataset_file(source: str, split: str | None, cache_dir: Path) -> Path:
    """Saves one split of a dataset in the cache folder as Parquet, and gives its path.

    `source` is a folder, `hf:NAME` or `hf:NAME:CONFIG`. With no `split`, it must have only one.
    """
    name, _, config = source.removeprefix(HUB).partition(":") if source.startswith(HUB) else (source, "", "")
    rows = _with_label_names(_load_split(name, config or None, split))
    if sum(batch.nbytes for batch in rows.with_format("arrow").iter(batch_size=10_000)) > MAX_FILE_BYTES:
        raise InputError(worded("dataset_too_large", name=source, megabytes=MAX_FILE_BYTES // 10**6))
    note("dataset_read", name=source, split=split or rows.split or "-", count=len(rows))
    path = cache_dir / "datasets" / content_hash([source, split]) / f"{Path(name).expanduser().resolve().name}.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    rows.to_parquet(partial := path.with_suffix(f".{os.getpid()}"))
    return partial.replace(path)


def _load_split(name: str, config: str | None, split: str | None) -> Any:
    try:
        import datasets
    except ImportError:
        raise InputError(worded("needs_train_extra", name="datasets")) from None
    datasets.disable_progress_bars()
    for noisy in ("httpx", "httpx2"):
        logging.getLogger(noisy).setLevel(logging.WARNING)
    path = os.path.expanduser(name)  # noqa: PTH111 (it may be a hub id)
    try:
        saved = _is_saved(Path(path))
        splits = datasets.load_from_disk(path) if saved else datasets.load_dataset(path, config, split=split)
    except Exception as error:  # datasets has no common base for what bad input raises
        cause = " ".join(str(error).split())[:300]
        raise InputError(worded("dataset_unreadable", name=name, cause=cause)) from error
    if not isinstance(splits, dict):
        splits = {str(splits.split or split) if saved else split: splits}
    if (split is None and len(splits) > 1) or (split is not None and split not in splits):
        raise InputError(worded("dataset_needs_split", name=name, splits=some_of(splits)))
    return splits[split] if split else next(iter(splits.values()))


def _with_label_names(rows: Any) -> Any:
    """Replaces the numbers in each ClassLabel column with the names that they stand for."""
    for column, feature in rows.features.items():
        if names := getattr(feature, "names", None):
            named = [None if number is None or number < 0 else names[number] for number in rows[column]]
            rows = rows.remove_columns(column).add_column(column, named)
    return rows
