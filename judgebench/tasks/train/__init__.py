"""task=train: trains a reward model as a judge."""

from judgebench.tasks.train.task import Train as Train
