"""Computes statistics in pure NumPy and SciPy."""
