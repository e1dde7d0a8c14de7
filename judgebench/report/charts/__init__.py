"""The charts. Each is one matplotlib figure, for the page, for files and for Python."""
