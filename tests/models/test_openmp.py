import os
import sys
from pathlib import Path
from queue import SimpleQueue

import pytest
import torch

from judgebench.models.budget import Budget, MeteredModel
from judgebench.models.cache import CachedModel
from judgebench.models.session import Session
from tests.models.asking import ask
from tests.models.test_local import local


def threads():
    return set(Path("/proc/self/task").iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="only GNU OpenMP slows down beside idle workers")
def test_a_models_thread_does_not_share_the_cores_with_its_callers_idle_workers(tiny):
    backend, arrivals = local(tiny()[0]).backend, SimpleQueue()
    session = Session(CachedModel(MeteredModel(backend, backend.settings, Budget()), None), arrivals)
    usual = torch.get_num_threads()
    # More than any earlier test has started.
    torch.set_num_threads(os.cpu_count() + 2)
    try:
        before = threads()
        torch.ones(2**22).sum()
        workers = threads() - before
    finally:
        torch.set_num_threads(usual)
    session.ask(ask(max_new_tokens=1), lambda reply: None)
    session.send()
    _, reply = arrivals.get(timeout=60)
    left = workers & threads()
    session.end()
    assert reply.error is None and workers and not left
    assert torch.ones(2**22).sum() == 2**22
