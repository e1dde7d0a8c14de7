"""`benchmark=alpaca_eval`."""

from judgebench.benchmarks.alpaca_eval.benchmark import AlpacaEval

__all__ = ["AlpacaEval"]
