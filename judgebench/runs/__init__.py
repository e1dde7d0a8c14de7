"""Keeps what outlasts a run, and pairs the cases of stored runs."""
