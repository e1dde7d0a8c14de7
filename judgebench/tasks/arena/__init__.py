"""The voting site: battles, labelling and a leaderboard."""
