"""task=train."""

from judgebench.tasks.train.task import Train as Train
