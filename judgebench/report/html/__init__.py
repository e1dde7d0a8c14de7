"""Writes report.html, which shows a run as one page that opens offline."""
