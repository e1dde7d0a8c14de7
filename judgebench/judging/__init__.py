"""Turns answers into judgments."""
