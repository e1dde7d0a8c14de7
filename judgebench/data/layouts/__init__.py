"""Recognises the layouts of questions and answers, and rewrites their rows in our own columns."""
