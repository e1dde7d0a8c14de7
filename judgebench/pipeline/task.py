"""A task: what `task=NAME` runs. It owns its keys, the order of its steps and its part of the report."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any, ClassVar

from judgebench.config.plugins import plugin_class
from judgebench.pipeline.run import Run
from judgebench.report.result import ChartMaker, RunResult
from judgebench.settings import Settings

LIVE_KEYS = ("model", "baseline", "judge.rubric", "judge.prompts")


class Task(ABC):
    # In results, and the group of its keys. By default the class's, in lower case.
    name: ClassVar[str]
    Options: ClassVar[type[Settings]] = Settings
    # Its own charts, by name. They are drawn from stored results alone, so that a saved run has them too.
    charts: ClassVar[Mapping[str, ChartMaker]] = {}
    # Whether it applies `gate.*`, and whether it serves pages until it is stopped.
    gated: ClassVar[bool] = False
    serves_pages: ClassVar[bool] = False
    # Whether it takes `user_model`.
    simulates_users: ClassVar[bool] = False
    # The exports that it has beyond those of every task.
    exports: ClassVar[Collection[str]] = ()
    # Which of the keys `models`, `early_stop` and `detect` it takes.
    takes: ClassVar[Collection[str]] = ()
    # Which of the keys `model`, `baseline`, `judge.rubric`, `judge.prompts`, `layout` and `votes` it never reads.
    ignores: ClassVar[Collection[str]] = ()

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name") or cls.__name__.lower()

    @classmethod
    def adapt(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Lets the task change a job's values before they are checked."""
        return values

    @abstractmethod
    def execute(self, run: Run) -> RunResult | None: ...


def task_class(name: str) -> type[Task]:
    """Finds a task's class: one of `judgebench.tasks`, or the user's `module.Class`."""
    return plugin_class("task", name, Task, "judgebench.tasks")
