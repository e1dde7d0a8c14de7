"""Reads and writes files: users' tables, benchmarks and their downloads, and run folders."""
