"""LLM-as-a-judge experiments that also say whether the judge can be trusted."""

__version__ = "0.2.0"
