"""The back end for an app that is a Python function."""

from judgebench.models.backends.python.settings import PythonSettings as PythonSettings
