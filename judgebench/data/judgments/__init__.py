"""Judges' verdicts and people's labels from rows, one file for each layout."""
