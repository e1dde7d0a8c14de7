import os
import secrets

import pytest

from judgebench.models.cluster.connection import connect, disconnect
from tests.models.conftest import tiny  # noqa: F401

# Set before Ray is imported, and apart from the product's own, so that no test depends on those to stay on loopback.
os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
# `ray start` needs a token, and would otherwise look for one in the home folder.
os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex()


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.fixture
def cluster():
    connect(None, num_cpus=1, num_gpus=0)
    yield
    disconnect()


@pytest.fixture(scope="session")
def checkpoint(tiny):  # noqa: F811
    return tiny(max_position_embeddings=4096)[0]
