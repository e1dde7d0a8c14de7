"""task=explain: groups a run's failures into kinds, and counts them."""

from judgebench.tasks.explain.task import Explain  # noqa: F401
