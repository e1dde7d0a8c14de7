"""Serves the voting site, with its battles, labelling and a leaderboard."""

from judgebench.tasks.arena.task import Arena as Arena
