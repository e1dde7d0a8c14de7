"""Judges' prompts: the templates of each language, and the readers of users' own."""
