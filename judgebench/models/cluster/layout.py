"""How many replicas a cluster takes, and what each is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.models.cluster.settings import RaySettings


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
