"""Starts and stops the servers that a run launches itself."""
