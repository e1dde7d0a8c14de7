"""Arena-Hard v0.1 and v2.0: hard prompts, each judged on five levels against one baseline, in both orders."""

from judgebench.benchmarks.arena_hard.benchmark import ArenaHardBenchmark

__all__ = ["ArenaHardBenchmark"]
