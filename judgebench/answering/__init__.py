"""Plays a model's side of a conversation, and a simulated user's."""
