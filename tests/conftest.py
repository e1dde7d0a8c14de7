import gc
import logging
import os
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import pytest

from judgebench.cli.main import run
from tests.harness import Outcome, one_token_a_byte
from tests.loopback_server import LoopbackServer
from tests.offline import sitecustomize
from tests.real_servers import ollama  # noqa: F401 (a fixture)

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(Path(sitecustomize.__file__).parent), os.getenv("PYTHONPATH")])
)
_PUBLIC_DATA = Path(folder).resolve() if (folder := os.environ.get("JUDGEBENCH_DATA")) else None


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests that are marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_collection_finish():
    # Otherwise every full collection walks all of torch and MLflow again.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def data_dir():
    if _PUBLIC_DATA is None or not (_PUBLIC_DATA / "mt_bench").is_dir():
        if _PUBLIC_DATA and os.environ.get("CI"):
            pytest.fail(f"JUDGEBENCH_DATA names {_PUBLIC_DATA}, which does not hold the public data")
        pytest.skip("needs the public data: set JUDGEBENCH_DATA to a folder that holds it")
    return _PUBLIC_DATA


@pytest.fixture(scope="session")
def connection_log(tmp_path_factory):
    os.environ[sitecustomize.LOG] = str(log := tmp_path_factory.mktemp("connections") / "hosts.txt")
    return log


@pytest.fixture(autouse=True)
def no_outside_services(monkeypatch, connection_log):
    """Hides a developer's own keys and servers, and fails a test that tries to reach another machine."""
    connection_log.write_text("")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "AZURE_OPENAI_", "ANTHROPIC_", "MLFLOW_TRACKING_")):
            monkeypatch.delenv(name)
    yield
    # The product may have caught the refusal, so the log decides.
    assert connection_log.read_text().split() == [], "the test tried to connect to another machine"


@pytest.fixture(scope="session")
def tracking_uri(tmp_path_factory):
    """Shared, because a new store takes seconds."""
    return f"sqlite:///{tmp_path_factory.mktemp('mlruns')}/mlflow.db"


@pytest.fixture
def judgebench(tmp_path, monkeypatch, capsys, tracking_uri):
    """The command line, run in an empty folder with a cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUDGEBENCH_DATA", str(_PUBLIC_DATA or tmp_path / "data"))
    logger = logging.getLogger("judgebench")
    monkeypatch.setattr(logger, "handlers", [])
    monkeypatch.setattr(logger, "propagate", True)
    numbers = count()

    def call(*arguments, out=None):
        folder = tmp_path / (out or f"run{next(numbers)}")
        places = [f"output_dir={folder}", f"cache_dir={tmp_path / 'cache'}", f"tracking_uri={tracking_uri}"]
        code = run([*places, *map(str, arguments)])
        return Outcome(code, *capsys.readouterr(), folder)

    return call


@pytest.fixture
def serve():
    """Starts a loopback model that replies with `respond(request body)`."""
    with ExitStack() as servers:
        yield lambda respond: servers.enter_context(LoopbackServer(respond))


@pytest.fixture(scope="session")
def byte_tokenizer():
    return one_token_a_byte()
