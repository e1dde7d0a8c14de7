"""Sums up a sweep's jobs as one answer."""
