"""Shows the download of a model's weights among the run's own progress."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from typing import Any

from huggingface_hub.utils import tqdm

from judgebench.messages import worded
from judgebench.models.progress import Report, is_shown, step


@contextmanager
def download_progress(model: str) -> Iterator[dict[str, Any]]:
    """Options for `from_pretrained`."""
    # The hub downloads in threads of its own.
    context, reports = copy_context(), list[Report]()

    class Bar(tqdm):
        """The hub's own bars are switched off, and then count nothing."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})
            self._counts_bytes = options.get("unit") == "B"

        def update(self, n: float | None = 1) -> None:
            if self._counts_bytes and n:
                self.n += n
                if not reports:
                    line = context.run(lambda: step(worded("downloading_weights", model=model)))
                    reports.append(shown.enter_context(line))
                reports[0](self.n / 1e6, self.total and self.total / 1e6)

    with ExitStack() as shown:
        yield {"tqdm_class": Bar} if is_shown() else {}
