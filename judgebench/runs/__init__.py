"""Stored runs, and the one way to pair two of them."""
