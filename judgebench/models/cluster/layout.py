"""Plans a job: how many replicas there are, and the chunks of requests that they take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.interface import Request


@dataclass(frozen=True)
class Layout:
    replicas: int
    gpus: float
    threads: int


def lay_out(settings: RaySettings, nodes: Sequence[Mapping[str, float]], on_cpu: bool = False) -> Layout:
    """`nodes` holds each machine's resources. A replica's GPUs are all on one machine."""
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
    # Prompts that start alike share their prefix's work, and prompts of like length need little padding.
    scored = sorted((r for r in requests if r.symbols), key=lambda r: [message.content for message in r.messages])
    # The longest go first, so that no replica is left with one at the end.
    written = sorted((r for r in requests if not r.symbols), key=_work, reverse=True)
    return [*_split(written, replicas, most), *_split(scored, replicas, most)]


def _work(request: Request) -> tuple[int, int]:
    return request.sampling.max_new_tokens, sum(len(message.content) for message in request.messages)


def _split(requests: list[Request], replicas: int, most: int) -> list[list[Request]]:
    """Into whole rounds of even chunks, so that the replicas finish together."""
    total = len(requests)
    count = min(total, ceil(total / (most * replicas)) * replicas)
    return [requests[total * index // count : total * (index + 1) // count] for index in range(count)]
