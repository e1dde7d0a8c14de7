"""Bytes to rows, and rows to spreadsheets."""
