"""`benchmark=judgebench`."""

from judgebench.benchmarks.judgebench_pairs.benchmark import JudgeBenchPairs

__all__ = ["JudgeBenchPairs"]
