from contextlib import ExitStack

import pytest

from tests.tasks.arena.sites import running_site


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.delenv("JUDGEBENCH_ARENA_TOKEN", raising=False)
    return tmp_path / "arena.db"


@pytest.fixture
def site(store):
    """Starts a site on the test's store."""
    with ExitStack() as sites:
        yield lambda *models, **options: sites.enter_context(running_site(store, *models, **options))
