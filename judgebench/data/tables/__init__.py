"""Reads files into rows, and writes rows as spreadsheets."""
