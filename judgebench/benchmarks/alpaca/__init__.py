"""The parts of benchmark=alpaca_eval."""
