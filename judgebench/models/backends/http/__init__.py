"""Calls an app behind a URL."""

from judgebench.models.backends.http.settings import HttpSettings as HttpSettings
