"""The back end for an app behind a URL."""

from judgebench.models.http.settings import HttpSettings as HttpSettings
