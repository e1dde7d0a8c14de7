"""Shows how far slow work has got: as bars on a terminal, and as a line now and then in a log."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, SpinnerColumn, Task, TextColumn
from rich.table import Column
from rich.text import Text

from judgebench.credentials import printable
from judgebench.messages import worded

# Takes how much is done, of how much.
Report = Callable[[float, float | None], None]
Display = Callable[[str], AbstractContextManager[Report]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)
_SECONDS_BETWEEN_LINES = 30
# A slow judge finishes too few calls in rich's usual half minute to tell its speed.
_SPEED_OVER_SECONDS = 300
_LEAST_PERCENT_FOR_TIME_LEFT = 5


def is_shown() -> bool:
    return _display.get() is not None


def step(label: str) -> AbstractContextManager[Report]:
    """Shows a line of progress while the block runs, and gives the function that updates it."""
    display = _display.get()
    return display(label) if display else nullcontext(lambda done, total: None)


@contextmanager
def shown_on(display: Display | None) -> Iterator[None]:
    """Sends the progress of the work inside the block to this display."""
    before = _display.set(display)
    try:
        yield
    finally:
        _display.reset(before)


class CallCounts(ExitStack):
    """Shows how many calls of each activity have ended, of those that have been asked for."""

    def __init__(self) -> None:
        super().__init__()
        self._reports: dict[str, Report] = {}
        self._ended, self._asked = Counter[str](), Counter[str]()

    @contextmanager
    def one_more(self, activity: str) -> Iterator[None]:
        if activity not in self._reports:
            self._reports[activity] = self.enter_context(step(activity))
        self._asked[activity] += 1
        self._reports[activity](self._ended[activity], self._asked[activity])
        yield
        self._ended[activity] += 1
        self._reports[activity](self._ended[activity], self._asked[activity])


def _state(task: Task) -> str:
    spent = timedelta(seconds=round(task.elapsed or 0))
    if not task.total:
        return str(spent)
    state = f"{task.completed:,.0f}/{task.total:,.0f}  {spent}"
    # The start, when a model loads and reads its prompts, says little about its speed.
    left = task.time_remaining if task.percentage >= _LEAST_PERCENT_FOR_TIME_LEFT else None
    return worded("time_left", state=state, left=timedelta(seconds=left)) if left else state


class _State(ProgressColumn):
    def render(self, task: Task) -> Text:
        return Text(_state(task))


class Bars(Progress):
    """Shows progress bars, which leave nothing on the screen when they end."""

    def __init__(self) -> None:
        # In a narrow terminal the bar gives way, and the time left stays whole.
        state = _State(Column(no_wrap=True))
        columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(20), state)
        console = Console(stderr=True)
        super().__init__(
            *columns,
            console=console,
            transient=True,
            disable=not console.is_terminal,
            speed_estimate_period=_SPEED_OVER_SECONDS,
        )

    @contextmanager
    def bar(self, label: str) -> Iterator[Report]:
        bar = self.add_task(printable(label), total=None)
        task = next(candidate for candidate in self.tasks if candidate.id == bar)

        logged_at = time.monotonic()

        def report(done: float, total: float | None) -> None:
            nonlocal logged_at
            is_finished = total is not None and done >= total
            self.update(bar, completed=done, total=total, visible=not is_finished)
            if not (is_finished or self.console.is_terminal) and time.monotonic() - logged_at > _SECONDS_BETWEEN_LINES:
                logged_at = time.monotonic()
                self.console.print(Text(f"{task.description}  {_state(task)}"), soft_wrap=True)

        try:
            yield report
        finally:
            self.remove_task(bar)
