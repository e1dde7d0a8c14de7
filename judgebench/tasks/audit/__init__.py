"""Probes of a judge's known biases, one to a file, and the report card."""

from judgebench.tasks.audit.task import Audit as Audit
