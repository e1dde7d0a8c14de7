"""Grades every answer against a reference. Where none exists, the judge writes one first."""

from judgebench.judging.modes.single import Single


class Reference(Single):
    references = "required"
    takes_rewards = False
