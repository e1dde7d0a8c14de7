"""Chooses a judge by people's labels."""

from judgebench.tasks.select.task import Select as Select
