"""The folders that runs leave."""
