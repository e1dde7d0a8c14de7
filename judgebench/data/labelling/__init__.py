"""Draws the items that people label, and keeps the arena's store of their votes and labels."""
