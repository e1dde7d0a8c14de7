import json
import shutil
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.batch_server import BatchServer
from tests.releases.stand_in import PORT, respond


@pytest.fixture
def provider(monkeypatch):
    """Takes the calls to the recorded address. It has a free port of its own, so that tests can run side by side."""
    connect = socket.socket.connect
    with BatchServer(respond) as server:
        moved = {("127.0.0.1", PORT): ("127.0.0.1", urlsplit(server.base_url).port)}
        monkeypatch.setattr(socket.socket, "connect", lambda self, address: connect(self, moved.get(address, address)))
        yield server


@pytest.fixture
def opened(judgebench, provider, tmp_path, monkeypatch, release):
    """A copy of the release's files in the working folder. Gives its commands."""
    shutil.copytree(release, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(sys, "path", list(sys.path))
    # The manual's tests load today's plug-ins under the same names.
    plugins = [path.stem for path in release.glob("*.py")]
    forget(plugins)
    yield json.loads(Path("commands.json").read_text(encoding="utf-8"))
    forget(plugins)


def forget(modules):
    for name in modules:
        sys.modules.pop(name, None)
