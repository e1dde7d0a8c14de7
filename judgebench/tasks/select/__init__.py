"""Chooses a judge by people's labels."""
