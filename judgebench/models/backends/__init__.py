"""Holds the back ends, with a module or a folder for each."""
