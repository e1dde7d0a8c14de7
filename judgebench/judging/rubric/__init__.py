"""Rubrics: criteria for a judge to mark, and checks that need no judge."""
