"""Runs in-process models as replicas on a Ray cluster. Ray is imported at the first real call."""
