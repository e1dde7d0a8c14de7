"""Makes calls through OpenAI's Batch API."""
