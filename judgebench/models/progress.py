"""Where slow work says how far it has got. With no display listening, nothing is shown."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

# Takes how much is done, of how much.
Report = Callable[[float, float | None], None]
Display = Callable[[str], AbstractContextManager[Report]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def is_shown() -> bool:
    return _display.get() is not None


def step(label: str) -> AbstractContextManager[Report]:
    display = _display.get()
    return display(label) if display else nullcontext(lambda done, total: None)


@contextmanager
def shown_on(display: Display | None) -> Iterator[None]:
    before = _display.set(display)
    try:
        yield
    finally:
        _display.reset(before)
