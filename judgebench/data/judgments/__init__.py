"""Reads judges' verdicts and people's labels from rows, in every layout that we know."""
