"""Wraps a Hugging Face model in this process. torch and transformers are imported at the first real call."""

from collections.abc import Iterator
from threading import Lock
from typing import Protocol

from judgebench.identity import content_hash, plain_json
from judgebench.messages import worded
from judgebench.models.backends.hf.checkpoint import check_checkpoint, was_run_wrongly, weights_version
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.backlog import RequestQueue
from judgebench.models.formats import chat_format
from judgebench.models.interface import Model, Reply, Request
from judgebench.models.progress import step

# transformers changes global state while it imports and loads, such as the default dtype.
_LOADING = Lock()
_CHANGES_REPLIES = {"stop", "reasoning_tokens", "template_options", "tokenizer", "dtype", "context_length"}
_FORMAT_FIELDS = ("template", "default_system", "system_role", "add_bos", "reply_gap", "newline", "stop")


class Loaded(Protocol):
    """Answers requests with weights that are already in memory."""

    def work_through(self, queue: RequestQueue) -> Iterator[Reply]: ...


class LocalModel(Model):
    """Runs a checkpoint in this process, and loads it at the first real call."""

    def __init__(self, settings: HfOptions) -> None:
        self.settings = settings
        self._format = chat_format(settings.chat_template)
        self._system, self._code = settings.system_text(), settings.users_code()
        self._engine: Loaded | None = None
        self._busy = Lock()

    def fingerprint(self) -> str:
        """Hashes the weights' version and the settings that change replies.

        For a hub model that has never been downloaded, this changes once it has been.
        """
        options = plain_json(self.settings.model_dump(include=_CHANGES_REPLIES))
        layout = {name: getattr(self._format, name) for name in _FORMAT_FIELDS}
        mended = ["mended"] * was_run_wrongly(self.settings)
        return content_hash([weights_version(self.settings), layout, self._system, options, *self._code, *mended])

    def check(self, example: Request) -> None:
        check_checkpoint(self.settings)

    def work_through(self, queue: RequestQueue) -> Iterator[Reply]:
        if waiting := queue.waiting():
            with self._busy:
                yield from self._loaded(waiting[0]).work_through(queue)

    def _loaded(self, example: Request) -> Loaded:
        if self._engine is None:
            self.check(example)
            with _LOADING, step(worded("loading", model=self.settings.display_name)):
                self._engine = self._load()
        return self._engine

    def _load(self) -> Loaded:
        from judgebench.models.backends.hf.engine import Engine

        return Engine(self.settings, self._format, self._system)

    def close(self) -> None:
        if self._engine is not None:
            from judgebench.models.backends.hf.hardware import release_memory

            self._engine = None
            release_memory()
