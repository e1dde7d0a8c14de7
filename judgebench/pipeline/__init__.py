"""The steps that tasks are made of, a file each: prepare, answer, judge, estimate, gate and publish.

Each hands the next a typed result: a Plan, answers, Evidence, Measured, a Gate, and at last a RunResult.
"""
