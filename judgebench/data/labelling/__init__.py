"""What people are given to label, and the arena's store."""
