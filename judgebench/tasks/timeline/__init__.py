"""The timeline of successive releases, for task=analyze."""
