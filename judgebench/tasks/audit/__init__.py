"""task=audit: probes of a judge's known biases, and the report card."""

from judgebench.tasks.audit.task import Audit as Audit
