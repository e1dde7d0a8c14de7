"""Results as text: the terminal and Markdown."""
