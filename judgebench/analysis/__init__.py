"""Computes estimates, with their intervals, from judgments."""
