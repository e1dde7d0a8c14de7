"""Hands each chunk to whichever replica is free, and replaces replicas that die."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import OutOfMemoryError, RayActorError

from judgebench.errors import CallsFailedError, InputError, JudgebenchError
from judgebench.messages import note, worded
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.cluster.layout import chunks, lay_out
from judgebench.models.cluster.replica import Replica, portable
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.interface import Reply, Request

ATTEMPTS = 3
_DEATHS = (RayActorError, OutOfMemoryError)


@dataclass
class _Chunk:
    requests: list[Request]
    deaths: int = 0


class Pool:
    def __init__(self, model: HfOptions, settings: RaySettings) -> None:
        self._model, self._settings, self._name = portable(model), settings, model.display_name
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        self._layout = lay_out(settings, nodes, on_cpu="cpu" in (model.device, model.device_map))
        self._replicas: list[Any] = []

    def complete(self, requests: Sequence[Request]) -> Iterator[Reply]:
        waiting = deque(map(_Chunk, chunks(requests, self._layout.replicas, self._settings.chunk_size)))
        while len(self._replicas) < min(self._layout.replicas, len(waiting)):
            self._replicas.append(self._start())
        # A replica gets no chunk until it answers, so none is stuck behind one that was never scheduled.
        calls: dict[Any, tuple[int, _Chunk | None]] = {
            replica.ready.remote(): (index, None) for index, replica in enumerate(self._replicas)
        }
        idle: list[int] = []
        deaths_in_a_row = 0
        while waiting or any(chunk for _, chunk in calls.values()):
            while waiting and idle:
                index, following = idle.pop(), waiting.popleft()
                calls[self._replicas[index].complete.remote(following.requests)] = index, following
            call = self._next_finished(list(calls), working=any(chunk for _, chunk in calls.values()))
            index, chunk = calls.pop(call)
            try:
                outcome = ray.get(call)
            except _DEATHS as error:
                deaths_in_a_row += 1
                if deaths_in_a_row > ATTEMPTS * len(self._replicas):
                    raise CallsFailedError(
                        worded(
                            "replicas_keep_dying",
                            name=self._name,
                            deaths_in_a_row=deaths_in_a_row,
                            splitlines=str(error).strip().splitlines()[-1],
                        )
                    ) from error
                note("replica_replaced", model=self._name)
                ray.kill(self._replicas[index])
                self._replicas[index] = self._start()
                calls[self._replicas[index].ready.remote()] = index, None
                if chunk:
                    yield from _retry_or_fail(chunk, waiting)
                continue
            if isinstance(outcome, JudgebenchError):
                raise outcome
            idle.append(index)
            if chunk:
                deaths_in_a_row = 0
                yield from outcome

    def close(self) -> None:
        # Ray gives a GPU to the next model's replica only once this one has let go of it.
        while self._replicas and ray.is_initialized():
            ray.kill(self._replicas.pop())

    def _start(self) -> Any:
        # No CPU is reserved: the jobs of a sweep may hold them all, and would wait for each other for ever.
        gpus = self._layout.gpus
        actor = ray.remote(num_cpus=0, num_gpus=gpus, scheduling_strategy="DEFAULT" if gpus else "SPREAD")(Replica)
        return actor.remote(self._model, os.environ.get("OMP_NUM_THREADS") or str(self._layout.threads))

    def _next_finished(self, calls: list[Any], working: bool) -> Any:
        timeout = self._settings.start_timeout
        finished, _ = ray.wait(calls, timeout=None if working else timeout)
        if not finished:
            raise InputError(
                worded(
                    "no_replica_started",
                    name=self._name,
                    timeout=timeout,
                    gpus=self._layout.gpus,
                    available_resources=ray.available_resources().get("GPU", 0),
                )
            )
        return finished[0]


def _retry_or_fail(chunk: _Chunk, waiting: deque[_Chunk]) -> Iterator[Reply]:
    chunk.deaths += 1
    if chunk.deaths < ATTEMPTS:
        waiting.appendleft(chunk)
    else:
        yield from (Reply(id=request.id, error=worded("replica_died", attempts=ATTEMPTS)) for request in chunk.requests)
