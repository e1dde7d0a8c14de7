"""One copy of a model, in a Ray worker."""

import os

from judgebench.errors import JudgebenchError
from judgebench.models.backends.hf.backend import LocalModel
from judgebench.models.backends.hf.checkpoint import downloaded_commit, local_folder
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.backlog import RequestQueue
from judgebench.models.formats import FORMATS, chat_format
from judgebench.models.interface import Reply, Request


def portable(settings: HfOptions) -> HfOptions:
    """The same model for a process in another folder or on another machine, which needs only the weights."""
    folder = local_folder(settings)
    template = settings.chat_template
    return settings.model_copy(
        update={
            "path": str(folder.resolve()) if folder else settings.path,
            # The commit that the driver's cache key names.
            "revision": downloaded_commit(settings) or settings.revision,
            "system_prompt": settings.system_text(),
            "system_prompt_file": None,
            "chat_template": template if template in FORMATS else chat_format(template).template,
        }
    )


class Replica:
    def __init__(self, settings: HfOptions, threads: str) -> None:
        # Read when torch is imported, which is later.
        os.environ["OMP_NUM_THREADS"] = threads
        self._model = LocalModel(settings)

    def ready(self) -> None:
        """Returns once Ray has found this replica its resources."""

    def complete(self, requests: list[Request]) -> list[Reply] | JudgebenchError:
        try:
            return list(self._model.work_through(RequestQueue(requests)))
        except JudgebenchError as error:
            # Raised, it would reach the driver with a traceback for a message.
            return error
