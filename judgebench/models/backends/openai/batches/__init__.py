"""Calls through OpenAI's Batch API."""
