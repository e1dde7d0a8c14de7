"""Layouts of questions and answers. Each file rewrites the rows that it recognises in our own columns."""
