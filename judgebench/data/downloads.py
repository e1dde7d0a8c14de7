"""Downloads public files into the data folder on first use, and checks their hashes on every use."""

import hashlib
import logging
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import platformdirs
import yaml
from filelock import FileLock

from judgebench.errors import InputError
from judgebench.messages import inform, worded
from judgebench.settings import Settings

_TIMEOUT_SECONDS = 30


class PublicFile(Settings):
    url: str
    sha256: str | None
    license: str
    credit: str


@cache
def public_files() -> dict[str, PublicFile]:
    """Gives every file that can be downloaded, by its path in the data folder."""
    listed = yaml.safe_load(Path(__file__).with_name("public_files.yaml").read_text("utf-8"))
    return {path: PublicFile(**facts) for path, facts in listed.items()}


class DataFolder:
    """Keeps the downloaded files of benchmarks."""

    def __init__(self, root: Path | None = None, files: Mapping[str, PublicFile] | None = None) -> None:
        default = os.environ.get("JUDGEBENCH_DATA") or platformdirs.user_cache_path("judgebench") / "data"
        self.root = Path(root or default).expanduser()
        self._files = files

    def fetch(self, relative_path: str) -> Path:
        """Gives a file's path, downloading it if it is missing.

        Otherwise nothing is written, so the folder may be read-only.
        """
        path = self.root / relative_path
        source = (public_files() if self._files is None else self._files).get(relative_path)
        if source is None:
            # A user's own benchmark preset may name files of their own.
            if not path.is_file():
                raise InputError(worded("file_not_downloadable", path=path))
            return path
        try:
            if not path.exists():
                _download(source, path)
            with path.open("rb") as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()
        except OSError as error:  # network errors included
            raise InputError(
                worded(
                    "download_failed",
                    relative_path=relative_path,
                    strerror=error.strerror or type(error).__name__,
                    url=source.url,
                    path=path,
                )
            ) from None
        if source.sha256 not in (None, digest):
            raise InputError(worded("not_the_published_file", path=path, url=source.url))
        return path


def _download(source: PublicFile, path: Path) -> None:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        if path.exists():
            return
        inform("downloading", url=source.url, credit=source.credit, license=source.license)
        if "-NC" in source.license:
            inform("non_commercial", credit=source.credit, license=source.license)
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        try:
            # pooch moves the file into place only when it is whole and its hash is right.
            pooch.retrieve(source.url, source.sha256, fname=path.name, path=path.parent, downloader=downloader)
        except ValueError:
            raise InputError(worded("download_has_wrong_hash", url=source.url, path=path)) from None
