"""Writes results as files for other programs."""
