"""A sweep's jobs as one answer."""
