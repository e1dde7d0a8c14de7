"""One file for each judge mode."""
