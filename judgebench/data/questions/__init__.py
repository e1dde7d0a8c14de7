"""Reads questions, references and answers from rows."""
