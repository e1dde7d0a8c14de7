"""Spreads a model over replicas on Ray: hands each chunk to whichever is free, and replaces those that die."""

import os
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import ray
from ray.exceptions import OutOfMemoryError, RayActorError

from judgebench.errors import CallsFailedError, InputError, JudgebenchError
from judgebench.messages import note, worded
from judgebench.models.backends.hf.backend import LocalModel
from judgebench.models.backends.hf.checkpoint import downloaded_commit, local_folder
from judgebench.models.backends.hf.options import HfOptions
from judgebench.models.backlog import RequestQueue
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.formats import FORMATS, chat_format
from judgebench.models.interface import Reply, Request

ATTEMPTS = 3
_DEATHS = (RayActorError, OutOfMemoryError)


def portable(settings: HfOptions) -> HfOptions:
    """Gives settings that work in another folder or on another machine, which then needs only the weights."""
    folder = local_folder(settings)
    template = settings.chat_template
    return settings.model_copy(
        update={
            "path": str(folder.resolve()) if folder else settings.path,
            # The commit that the driver's cache key names.
            "revision": downloaded_commit(settings) or settings.revision,
            "system_prompt": settings.system_text(),
            "system_prompt_file": None,
            "chat_template": template if template in FORMATS else chat_format(template).template,
        }
    )


class Replica:
    """Runs one copy of a model as a Ray actor."""

    def __init__(self, settings: HfOptions, threads: str) -> None:
        # Read when torch is imported, which is later.
        os.environ["OMP_NUM_THREADS"] = threads
        self._model = LocalModel(settings)

    def ready(self) -> None:
        """Returns once Ray has found this replica its resources."""

    def complete(self, requests: list[Request]) -> list[Reply] | JudgebenchError:
        try:
            return list(self._model.work_through(RequestQueue(requests)))
        except JudgebenchError as error:
            # Raised, it would reach the driver with a traceback for a message.
            return error


@dataclass(frozen=True)
class Layout:
    replicas: int
    gpus: float
    threads: int


def lay_out(settings: RaySettings, nodes: Sequence[Mapping[str, float]], on_cpu: bool = False) -> Layout:
    """Decides how many replicas to run, and the GPUs and threads of each.

    `nodes` holds each machine's resources. A replica's GPUs are all on one machine.
    """
    present = [int(node.get("GPU", 0)) for node in nodes]
    gpus = float(any(present)) if settings.gpus_per_replica is None else settings.gpus_per_replica
    if on_cpu or not gpus:
        gpus, room = 0, sum(1 for node in nodes if node.get("CPU"))
    else:
        room = sum(count // int(gpus) if gpus >= 1 else count * int(1 / gpus) for count in present)
    replicas = settings.replicas if isinstance(settings.replicas, int) else max(room, 1)
    # A cluster that someone else runs may grow to fit, so there the wait is bounded instead.
    if gpus and replicas > room and settings.address is None:
        raise InputError(worded("too_few_gpus", replicas=replicas, gpus=gpus, present=sum(present)))
    cores = [int(node.get("CPU", 0)) for node in nodes]
    return Layout(replicas, gpus, max(1, min(sum(cores) // replicas, max(cores, default=1))))


def chunks(requests: Sequence[Request], replicas: int, most: int) -> list[list[Request]]:
    """Divides requests into chunks of at most `most`, putting similar ones together."""
    # Prompts that start alike share their prefix's work, and prompts of like length need little padding.
    scored = sorted((r for r in requests if r.symbols), key=lambda r: [message.content for message in r.messages])
    # The longest go first, so that no replica is left with one at the end.
    written = sorted((r for r in requests if not r.symbols), key=_work, reverse=True)
    return [*_split(written, replicas, most), *_split(scored, replicas, most)]


def _work(request: Request) -> tuple[int, int]:
    return request.sampling.max_new_tokens, sum(len(message.content) for message in request.messages)


def _split(requests: list[Request], replicas: int, most: int) -> list[list[Request]]:
    """Splits requests into whole rounds of even chunks, so that the replicas finish together."""
    total = len(requests)
    count = min(total, ceil(total / (most * replicas)) * replicas)
    return [requests[total * index // count : total * (index + 1) // count] for index in range(count)]


@dataclass
class _Chunk:
    requests: list[Request]
    deaths: int = 0


class Pool:
    """Starts a model's replicas, and keeps them busy with chunks of requests."""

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
