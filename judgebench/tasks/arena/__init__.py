"""The voting site: battles, labelling and a leaderboard."""

from judgebench.tasks.arena.task import Arena as Arena
