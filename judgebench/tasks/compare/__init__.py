"""task=compare: sets two runs against each other, to see whether the later one got worse."""

from judgebench.tasks.compare.task import Compare as Compare
