"""For the full size: ARENA_TEST_VOTES=5000 pytest -s tests/tasks/arena/test_crash.py"""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException

import pytest

from judgebench.data.labelling.vote_store import WINNERS, read_store
from tests.tasks.arena.sites import NAMES, arena_process

pytestmark = pytest.mark.slow

VOTERS, VOTES = 50, int(os.environ.get("ARENA_TEST_VOTES", 200))
CHOICES = list(WINNERS)


def test_fifty_voters_and_a_kill_lose_and_double_no_vote(tmp_path, store, serve):
    models = serve(lambda body: "An answer.")
    (tmp_path / "conf/model").mkdir(parents=True)
    for name in NAMES:
        (tmp_path / f"conf/model/{name}.yaml").write_text(f"backend: openai\nname: {name}\nbase_url: {models.base_url}")
    options = [f"arena.models=[{','.join(NAMES)}]", "arena.prompts_per_minute=99999", "arena.requests_per_minute=99999"]
    battles, acknowledged, halfway = {}, {}, threading.Event()

    def voter(client, first):
        for number in range(first, VOTES, VOTERS):
            if number not in battles:
                end = client.ask(f"Question {number}")[-1]
                assert end["ready"]
                battles[number] = end["battle"]
            # A double click, and after the restart a repeat of every vote so far.
            for _ in range(2):
                acknowledged[battles[number]] = client.post("vote", battle=battles[number], vote=CHOICES[number % 4])
                if len(acknowledged) >= VOTES // 2:
                    halfway.set()

    def until_killed(client, first):
        with suppress(OSError, HTTPException, ValueError):
            voter(client, first)

    def stored():
        return sorted((vote.question_id, vote.model, vote.winner) for vote in read_store(store).votes)

    def expected():
        return sorted((battle, reply["a"], WINNERS[reply["vote"]]) for battle, reply in acknowledged.items())

    with ThreadPoolExecutor(VOTERS) as pool:
        with arena_process(tmp_path, *options) as (process, client):
            voting = [pool.submit(until_killed, client, first) for first in range(VOTERS)]
            assert halfway.wait(500)
            process.kill()
            for each in voting:
                each.result()
        print(f"{len(acknowledged)} votes were acknowledged before the kill, and {len(stored())} stored.")
        assert len(acknowledged) < VOTES and set(expected()) <= set(stored())
        with arena_process(tmp_path, *options) as (process, client):
            list(pool.map(lambda first: voter(client, first), range(VOTERS)))
            process.terminate()
            assert process.wait(30) == 0
    assert not store.with_name("arena.db-wal").exists()
    assert len(stored()) == VOTES and stored() == expected()
    assert all(acknowledged[battle]["vote"] == CHOICES[number % 4] for number, battle in battles.items())
