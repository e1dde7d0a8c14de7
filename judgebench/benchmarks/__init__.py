"""One file for each kind of benchmark: its data, its mode and its own figures."""
